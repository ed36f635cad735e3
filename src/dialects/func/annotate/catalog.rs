//! The attributes that LLVM 22 knows, and the values that a cell can give each.

use crate::dialects::llvm::enums;

/// What a row asks of an attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Absent,
    Present,
    Number(u64),
    Text(String),
}

/// What one of LLVM's own attributes may be on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Function,
    Argument,
    PointerArgument,
    IntegerArgument,
    FunctionOrPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Takes {
    Nothing,
    /// A power of two, up to this one.
    Alignment(u64),
    Bytes,
    UnwindTable,
    Memory,
    /// A file can remove it, but not set it, for this reason.
    Refused(&'static str),
}

const CHANGES_CALLS: Takes = Takes::Refused("it changes how an argument is passed, so every call would have to change");
const NOT_IN_A_CELL: Takes = Takes::Refused("its value has a structure that a cell cannot hold");

/// Each row of names has spaces between them.
const OWN: &[(Target, Takes, &str)] = &[
    (
        Target::Function,
        Takes::Nothing,
        "alwaysinline cold convergent coro_elide_safe coro_only_destroy_when_complete disable_sanitizer_instrumentation \
         fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize mustprogress naked nobuiltin nocallback \
         nocf_check nocreateundeforpoison nodivergencesource noduplicate noimplicitfloat noinline nomerge nonlazybind \
         noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind \
         null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine returns_twice safestack \
         sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
         sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
         shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp willreturn",
    ),
    (Target::Function, Takes::Alignment(256), "alignstack"),
    (Target::Function, Takes::UnwindTable, "uwtable"),
    (Target::Function, Takes::Memory, "memory"),
    (Target::Function, NOT_IN_A_CELL, "allockind allocsize vscale_range"),
    (Target::Function, Takes::Refused("it belongs on calls"), "builtin"),
    (Target::FunctionOrPointer, Takes::Nothing, "nofree"),
    (Target::FunctionOrPointer, Takes::Alignment(1 << 32), "align"),
    (Target::Argument, Takes::Nothing, "noundef returned"),
    (
        Target::Argument,
        CHANGES_CALLS,
        "byref byval inalloca inreg nest preallocated sret swiftasync swifterror swiftself",
    ),
    (Target::Argument, NOT_IN_A_CELL, "captures initializes nofpclass range"),
    (Target::Argument, Takes::Refused("it belongs on intrinsics"), "elementtype immarg"),
    (
        Target::PointerArgument,
        Takes::Nothing,
        "allocptr dead_on_return dead_on_unwind noalias nocapture nonnull readnone readonly writable writeonly",
    ),
    (Target::PointerArgument, Takes::Bytes, "dereferenceable dereferenceable_or_null"),
    (Target::IntegerArgument, Takes::Nothing, "allocalign noext signext zeroext"),
];

/// The string attributes whose value LLVM requires to be `true` or `false`.
const BOOLEAN_STRINGS: &str = "allow_direct_access_in_hot_patch_function less-precise-fpmad loader-replaceable \
    marked_for_windows_hot_patching no-infs-fp-math no-inline-line-tables no-jump-tables no-nans-fp-math \
    no-signed-zeros-fp-math profile-sample-accurate use-sample-profile";

/// Those whose value it requires to be a number.
const NUMERIC_STRINGS: &str = "patchable-function-entry patchable-function-prefix warn-stack-size";

/// Those whose value it requires to be one of some words.
const CHOICES: &[(&str, &str)] = &[
    ("frame-pointer", "none non-leaf non-leaf-no-reserve reserved all"),
    ("sign-return-address", "none non-leaf all"),
    ("sign-return-address-key", "a_key b_key"),
];

/// The others that LLVM reads.
const FREE_STRINGS: &str = "target-cpu tune-cpu target-features target-abi denormal-fp-math denormal-fp-math-f32 \
    prefer-vector-width min-legal-vector-width no-trapping-math use-soft-float no-builtins stack-protector-buffer-size \
    probe-stack stack-probe-size no-stack-arg-probe stackrealign no-realign-stack split-stack disable-tail-calls \
    function-inline-threshold function-inline-cost function-instrument xray-instruction-threshold fentry-call \
    instrument-function-entry instrument-function-exit instrument-function-entry-inlined zero-call-used-regs \
    instrument-function-exit-inlined branch-target-enforcement reciprocal-estimates alloc-family dontcall-error \
    dontcall-warn trap-func-name patchable-function interrupt thunk uniform-work-group-size opt-level";

/// The families of them that belong to a target.
const TARGET_PREFIXES: &str = "amdgpu- nvvm. aarch64_ wasm-";

const DENORMAL_MODES: &str = "ieee preserve-sign positive-zero dynamic";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn own() -> impl Iterator<Item = (&'static str, Target, Takes)> {
    OWN.iter().flat_map(|&(target, takes, names)| names.split(' ').map(move |name| (name, target, takes)))
}

/// LLVM's spelling of a string attribute that it reads, for a name such as `Target CPU`.
fn string_that_llvm_reads(name: &str) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    let lists = [BOOLEAN_STRINGS, NUMERIC_STRINGS, FREE_STRINGS].into_iter().chain(CHOICES.iter().map(|row| row.0));
    let is_same = |known: &&str| *known == lower || *known == lower.replace(' ', "-");
    let known = lists.flat_map(|names| names.split(' ')).find(is_same).map(str::to_owned);
    known.or_else(|| TARGET_PREFIXES.split(' ').any(|prefix| lower.starts_with(prefix)).then_some(lower))
}

/// A whole number, also as a spreadsheet writes one in a column of reals.
pub(super) fn whole_number(cell: &str) -> Option<u64> {
    let (digits, fraction) = cell.split_once('.').unwrap_or((cell, ""));
    digits.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

fn yes_or_no(cell: &str) -> Option<bool> {
    match cell.to_ascii_lowercase().as_str() {
        "yes" | "true" | "x" => Some(true),
        "no" | "false" => Some(false),
        _ => whole_number(cell).filter(|&number| number < 2).map(|number| number == 1),
    }
}

/// The access to each kind of memory in `read` or `read, argmem: readwrite`, under the names that MLIR gives the kinds.
pub(super) fn memory_accesses(text: &str) -> Option<[(&'static str, &'static str); 6]> {
    const KINDS: [&str; 6] = ["other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"];
    let mut accesses = KINDS.map(|kind| (kind, "none"));
    for (at, part) in text.split(',').enumerate() {
        let (kind, access) = part.split_once(':').map_or((None, part), |(kind, access)| (Some(kind.trim()), access));
        let access = enums::MOD_REF.keyword(enums::MOD_REF.value(access.trim().as_bytes())?)?;
        match kind {
            None if at == 0 => accesses = KINDS.map(|kind| (kind, access)),
            _ => {
                accesses[1..]
                    .iter_mut()
                    .find(|known| Some(known.0.to_ascii_lowercase()) == kind.map(|kind| kind.replace('_', "")))?
                    .1 = access
            }
        }
    }
    Some(accesses)
}

pub(super) struct Attribute {
    pub name: String,
    /// `None` for a string attribute.
    own: Option<(Target, Takes)>,
}

impl Attribute {
    /// LLVM's own attribute of this name, or else the string attribute. Those that LLVM reads match in any letter case.
    pub(super) fn named(name: &str) -> Self {
        match own().find(|row| row.0.eq_ignore_ascii_case(name)) {
            Some((name, target, takes)) => Self { name: name.to_owned(), own: Some((target, takes)) },
            None => Self { name: string_that_llvm_reads(name).unwrap_or_else(|| name.to_owned()), own: None },
        }
    }

    /// `None` for a string attribute, which can be on anything.
    pub(super) fn target(&self) -> Option<Target> {
        self.own.map(|(target, _)| target)
    }

    /// For a string attribute, the one of LLVM's own that is a slip of the hand away.
    pub(super) fn likely_meant(&self) -> Option<&'static str> {
        let name = self.name.to_ascii_lowercase();
        let bare = name.trim_start_matches("llvm.").trim_start_matches("func.");
        let is_near = |known: &&str| {
            known.len() > 5 && known.len().abs_diff(bare.len()) < 2 && strsim::osa_distance(known, bare) < 2
        };
        own().map(|row| row.0).find(is_near).filter(|_| self.own.is_none())
    }

    /// The cell that naming the attribute alone stands for.
    pub(super) fn implied_cell(&self) -> &'static str {
        if self.own.is_some() { "yes" } else { "" }
    }

    /// The value in a cell, or what is wrong with it.
    pub(super) fn read(&self, cell: &str) -> Result<Value, String> {
        let expected = |what: &str| format!("'{}' must be {what}, not '{cell}'", self.name);
        let Some((_, takes)) = self.own else {
            return self.read_text(cell).map(Value::Text).map_err(|what| expected(&what));
        };
        let lower = || cell.to_ascii_lowercase();
        match (takes, yes_or_no(cell)) {
            (_, Some(false)) => Ok(Value::Absent),
            (Takes::Nothing, Some(true)) => Ok(Value::Present),
            (Takes::Nothing, None) => Err(expected("yes, true, 1 or x, or else no, false or 0")),
            (Takes::Alignment(most), _) => {
                let alignment = whole_number(cell).filter(|&number| number.is_power_of_two() && number <= most);
                alignment.map(Value::Number).ok_or_else(|| expected(&format!("a power of two up to {most}")))
            }
            (Takes::Bytes, _) => whole_number(cell).map(Value::Number).ok_or_else(|| expected("a number of bytes")),
            (Takes::UnwindTable, Some(true)) => Ok(Value::Text("async".into())),
            (Takes::UnwindTable, None) if is_among("sync async", &lower()) => Ok(Value::Text(lower())),
            (Takes::UnwindTable, None) => Err(expected("yes, no, sync or async")),
            (Takes::Memory, _) if memory_accesses(&lower()).is_some() => Ok(Value::Text(lower())),
            (Takes::Memory, _) => Err(expected("accesses such as 'none', 'read' or 'read, argmem: readwrite'")),
            (Takes::Refused(reason), _) => Err(format!("a file cannot set '{}': {reason}", self.name)),
        }
    }

    /// The value of a string attribute, or what LLVM requires of it.
    fn read_text(&self, cell: &str) -> Result<String, String> {
        let name = self.name.as_str();
        let (words, parts) = match CHOICES.iter().find(|row| row.0 == name) {
            Some(&(_, words)) => (words, 1),
            None if matches!(name, "denormal-fp-math" | "denormal-fp-math-f32") => (DENORMAL_MODES, 2),
            None if is_among(BOOLEAN_STRINGS, name) && !cell.is_empty() => {
                return yes_or_no(cell).map(|value| value.to_string()).ok_or_else(|| "true or false".into());
            }
            None if is_among(NUMERIC_STRINGS, name) => {
                let number = whole_number(cell).and_then(|number| u32::try_from(number).ok());
                return number.map(|number| number.to_string()).ok_or_else(|| "a number".into());
            }
            None if name == "target-features" => {
                let features: Vec<_> = cell.split(',').map(str::trim).filter(|feature| !feature.is_empty()).collect();
                let have_signs = features.iter().all(|feature| feature.starts_with(['+', '-']));
                return have_signs.then(|| features.join(",")).ok_or_else(|| "a list such as '+avx2,-fma'".into());
            }
            None => return Ok(cell.to_owned()),
        };
        let is_valid = cell.splitn(parts, ',').all(|word| is_among(words, word));
        if is_valid { Ok(cell.to_owned()) } else { Err(format!("one of {}", words.replace(' ', ", "))) }
    }
}
