//! Checks a module against MLIR's rules, in MLIR's words where users' tests may expect them.
//!
//! Each body is one walk in source order that stops at its first error. An op is checked against its table entry
//! first, so its [`Verify`] hook, and all code that runs on a verified module, may index its operands and rely on its
//! required properties. Other bodies may still be malformed while one is checked.

mod debug;
mod functions;
mod hooks;
mod metadata;
#[cfg(feature = "llvm")]
mod outline;
mod report;
mod rules;
mod symbols;
mod table;
mod types;
mod walk;

use std::cell::RefCell;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::functions::{Place, first_mismatch};
pub use self::hooks::{
    ParameterAttribute, Rule, Verify, VerifyAfterRegions, VerifyAttribute, VerifyMember, VerifyParameter,
};
#[cfg(feature = "llvm")]
pub(crate) use self::outline::OutlineVerifier;
pub use self::report::{Check, Verdict, noting, op_error};
pub use self::rules::{branch_weights, single_block, switch_cases};
use self::symbols::Symbols;
pub(crate) use self::table::{has_kind, of_kind};
use self::types::Classes;
pub(crate) use self::types::TargetUse;
use self::walk::{Extent, Frame};
use crate::ir::{Attr, Body, Context, Loc, Module, OpRef, Opcode, Type};
use crate::threads::Spares;
#[doc(inline)]
pub use crate::{__ensure as ensure, __ensure_plain as ensure_plain, __fail as fail, __require as require};
use crate::{Diagnostic, Result, Severity};

/// Below this many ops, starting threads costs more than it saves.
const PARALLEL_OPS: usize = 20_000;

/// Checks a module, and returns its warnings.
///
/// # Errors
///
/// The first error of each function or global, in source order.
pub fn verify(module: &Module) -> Result<Vec<Diagnostic>> {
    crate::threads::ensure();
    let symbols = Symbols::new(module.bodies.iter().map(Body::root));
    let found = findings(module, &symbols, |_| Extent::Whole);
    if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(module.error(found));
    }
    Ok(found.into_iter().map(|warning| module.locate(warning)).collect())
}

/// `extent` says how much to check of the body at each position.
fn findings<'m>(
    module: &'m Module,
    symbols: &'m Symbols<'m>,
    extent: impl Fn(usize) -> Extent + Sync,
) -> Vec<Diagnostic> {
    let new = || Verifier::new(module, symbols);
    let check =
        |verifier: &mut Verifier<'m>, position: usize| verifier.body(&module.bodies[position], extent(position));
    let (mut found, positions): (Vec<_>, _) = (new().module().err().into_iter().collect(), 0..module.bodies.len());
    if is_large(module) {
        let verifiers = Spares::new();
        let bodies = positions.into_par_iter().map_init(|| verifiers.lend(new), |verifier, at| check(verifier, at));
        found.par_extend(bodies.flatten_iter());
    } else {
        let mut verifier = new();
        found.extend(positions.flat_map(|at| check(&mut verifier, at)));
    }
    found
}

fn is_large(module: &Module) -> bool {
    module.bodies.iter().map(Body::op_count).sum::<usize>() >= PARALLEL_OPS
}

/// A question about interned data, whose answer holds wherever it comes up again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Attributes(Opcode, Attr),
    Parameter(Attr, Option<Type>, Place),
    Constant(Attr, Type),
    Location(Loc),
    Node(crate::ir::metadata::Node),
    Record(Attr),
}

/// What a rule can ask about the module around its op. Each thread has one, whose tables serve body after body.
pub struct Verifier<'m> {
    pub(crate) module: &'m Module,
    pub(crate) cx: &'m Context,
    /// Imported text may have the types that LLVM allows and MLIR does not.
    pub(crate) is_imported: bool,
    module_symbols: &'m Symbols<'m>,
    /// The symbols of the nested modules around the current op.
    nested_symbols: Vec<Symbols<'m>>,
    classes: Classes<'m>,
    passed: RefCell<FxHashSet<Question>>,
    /// Those of the ops that have met their table entries.
    profiles: FxHashSet<table::Profile>,
    /// The regions around the current op.
    frames: Vec<Frame<'m>>,
    /// For each value of the body, whether the walk has passed its definition.
    defined: Vec<bool>,
    /// The op that is being checked, unless it is a block as a whole.
    current: Option<OpRef<'m>>,
    function: Option<OpRef<'m>>,
    scopes: debug::Scopes,
    /// See [`Verifier::first_in_function`].
    firsts: RefCell<FxHashMap<Attr, OpRef<'m>>>,
    warnings: RefCell<Vec<Diagnostic>>,
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module, module_symbols: &'m Symbols<'m>) -> Self {
        Self {
            module,
            cx: module.context(),
            is_imported: module.is_imported(),
            module_symbols,
            nested_symbols: Vec::new(),
            classes: Classes::new(module),
            passed: RefCell::default(),
            profiles: FxHashSet::default(),
            frames: Vec::new(),
            defined: Vec::new(),
            current: None,
            function: None,
            scopes: debug::Scopes::default(),
            firsts: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    /// The module's types, attributes and strings.
    pub fn context(&self) -> &'m Context {
        self.cx
    }

    /// The innermost function around the current op.
    pub fn function(&self) -> Option<OpRef<'m>> {
        self.function
    }

    /// The first op of that function for which this was called with `token`, which may be `op` itself.
    pub fn first_in_function(&self, token: Attr, op: OpRef<'m>) -> OpRef<'m> {
        *self.firsts.borrow_mut().entry(token).or_insert(op)
    }

    /// Reports something that does not stop the work.
    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(Diagnostic { severity: Severity::Warning, ..warning });
    }

    fn module(&self) -> Check {
        let verdict = self.discardable_attributes(self.module.attrs).and_then(|()| self.metadata_table());
        verdict.map_err(|message| self.module.own_error(format!("'builtin.module' op {message}")))?;
        self.subprograms()
    }

    /// A body's warnings, then its first error.
    fn body(&mut self, body: &'m Body, extent: Extent) -> Vec<Diagnostic> {
        let error = self.walk(body, extent).err().map(|error| self.placed(body, error));
        self.warnings.get_mut().drain(..).chain(error).collect()
    }

    /// Runs `check` unless the question has passed before.
    pub(crate) fn once<E>(&self, question: Question, check: impl FnOnce(&Self) -> Result<(), E>) -> Result<(), E> {
        if !self.passed.borrow().contains(&question) {
            check(self)?;
            self.passed.borrow_mut().insert(question);
        }
        Ok(())
    }
}
