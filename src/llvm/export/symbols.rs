//! Variables, aliases, ifuncs, constructors and the headers of functions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{convention, refuse_untranslated};
use super::expressions::Constants;
use super::function::FunctionExporter;
use super::{Exporter, Made};
use crate::Diagnostic;
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, AttrData, Body, Key, OpRef, Opcode, Str, Type, TypeData};
use crate::llvm::sys::{self, Bytes, Slice, SymbolKind, SymbolOperands, TypeKind, ValueKind};
use crate::llvm::tables::{self, HOLDER, STRUCTORS};

const EXTERNAL: u8 = 0;
const APPENDING: u8 = 6;
const EXTERN_WEAK: u8 = 9;
const DLL_IMPORT: u8 = 1;
const HIDDEN: u8 = 1;

#[derive(Clone, Copy)]
pub(super) struct Symbol<'c> {
    /// That of its body.
    pub position: usize,
    /// Whether LLVM wants a debug location on each call of it, for the sake of its inliner.
    pub needs_location: bool,
    pub meaning: Meaning<'c>,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'c> {
    Address(sys::Value<'c>),
    /// One with `rt.on_use`, which nothing has referred to yet.
    Unused,
    /// A global that only holds a constant, which nothing has asked for yet.
    Holder,
    /// The same while its constant is being made.
    OpenHolder,
    Held(sys::Value<'c>),
}

impl<'c> Symbol<'c> {
    fn new(position: usize, root: OpRef<'_>, meaning: Meaning<'c>) -> Self {
        Self { position, needs_location: is_inlinable_with_debug_info(root), meaning }
    }
}

/// Whether a function has debug info and code that is sure to be the one that runs.
fn is_inlinable_with_debug_info(function: OpRef<'_>) -> bool {
    let linkage = enums::LINKAGE.keyword(enums::LINKAGE.of(function, key::LINKAGE));
    function.context().attachment_in(function.attrs(), "dbg").is_some()
        && function.opcode() == Opcode::Func
        && function.blocks().next().is_some()
        && !matches!(linkage, Some("weak" | "linkonce"))
}

/// The selection kind of each comdat, by the two names of its path.
type Comdats = FxHashMap<[Str; 2], u8>;

/// LLVM's number for the word in an attribute, or zero if that is absent.
fn word_number(op: OpRef<'_>, name: Key, words: &[&str]) -> Made<u8> {
    op.attr(name).map_or(Ok(0), |word| position(op, name, word, words))
}

fn position(op: OpRef<'_>, name: Key, word: Attr, words: &[&str]) -> Made<u8> {
    let found =
        words.iter().position(|known| !known.is_empty() && Some(known.as_bytes()) == op.context().as_bytes(word));
    found.map(|at| at as u8).ok_or_else(|| {
        let words: Vec<_> = words.iter().copied().filter(|word| !word.is_empty()).collect();
        format!("'{name}' must be one of: {}", words.join(", "))
    })
}

/// Zero if the op states none.
pub(super) fn alignment(op: OpRef<'_>) -> Made<u64> {
    match op.int_attr(key::ALIGNMENT).unwrap_or(0) as u64 {
        bytes if bytes == 0 || (bytes.is_power_of_two() && bytes <= 1 << 32) => Ok(bytes),
        bytes => Err(format!("its alignment, {bytes}, is not a power of two up to 2^32")),
    }
}

fn address_space(op: OpRef<'_>, name: Key) -> Made<Option<u32>> {
    match op.int_attr(name) {
        space @ (None | Some(0..0x100_0000)) => Ok(space.map(|space| space as u32)),
        _ => Err("its address space does not fit in 24 bits".into()),
    }
}

/// The value that a global's or an alias's region returns.
fn returned(body: &Body) -> Option<crate::ir::Value> {
    body.op(body.last_op(body.root().blocks().next()?)?).operands().first().copied()
}

impl<'c> Exporter<'c> {
    pub(super) fn export_symbols(&mut self) -> Result<(), Diagnostic> {
        let (comdats, count) = (self.comdats()?, self.bodies.len());
        let (mut declared, mut structors) = (Vec::with_capacity(count), Vec::new());
        self.symbols.reserve(count);
        // mlir-translate puts constructors after every other variable.
        let is_last = |root: OpRef<'_>| !self.is_imported && STRUCTORS.iter().any(|row| row.0 == root.opcode());
        let is_last: Vec<_> = self.bodies.roots().map(is_last).collect();
        let (last, first): (Vec<_>, Vec<_>) = (0..count).partition(|&position| is_last[position]);
        for position in first.into_iter().chain(last) {
            let body = self.bodies.unexported(position);
            let root = body.root();
            let value = match root.opcode() {
                Opcode::Comdat => continue,
                _ if let Some(name) = root.symbol_name().filter(|_| root.has_attr(key::RT_ON_USE)) => {
                    self.symbols.insert(name, Symbol::new(position, root, Meaning::Unused));
                    continue;
                }
                opcode @ (Opcode::GlobalCtors | Opcode::GlobalDtors) if structors.contains(&opcode) => continue,
                opcode @ (Opcode::GlobalCtors | Opcode::GlobalDtors) => {
                    structors.push(opcode);
                    self.declare_structors(opcode).map(Some)
                }
                _ => self.declare(position, &comdats),
            };
            declared.extend(self.placed(root, value)?.map(|value| (position, value)));
        }
        // What the constructors bring in comes before what the code does.
        declared.sort_by_key(|&(position, _)| !is_last[position]);
        for symbol in declared {
            self.pending.push_back(symbol);
            while let Some((position, value)) = self.pending.pop_front() {
                self.export_body(position, value)?;
            }
        }
        Ok(())
    }

    fn export_body(&mut self, position: usize, symbol: sys::Value<'c>) -> Result<(), Diagnostic> {
        let body = self.bodies.with_code(position)?;
        let defined = self.define(&body, symbol);
        self.placed(body.root(), defined)?;
        if body.root().opcode() == Opcode::Func && body.root().blocks().next().is_some() {
            // A later body may ask for the address of a tagged block.
            let is_needed_later = body.stored_ops().any(|op| op.opcode() == Opcode::BlockTag);
            self.function = Some(position);
            FunctionExporter::new(self, &body, symbol).run()?;
            self.function = None;
            if !is_needed_later {
                self.bodies.free(position);
            }
        }
        Ok(())
    }

    fn comdats(&self) -> Result<Comdats, Diagnostic> {
        let (mut comdats, mut names) = (Comdats::default(), FxHashSet::default());
        for holder in self.bodies.roots().filter(|root| root.opcode() == Opcode::Comdat) {
            for selector in holder.walk().skip(1) {
                let path = [holder, selector].map(|op| op.symbol_name().unwrap_or(Str::EMPTY));
                // `mlir-opt --llvm-add-comdats` states again the comdats that imported functions already have.
                if !names.insert(path[1]) && !self.is_imported {
                    let message = "comdat selection symbols must be unique even in different comdat regions";
                    return Err(Diagnostic::error(message).at(selector));
                }
                comdats.insert(path, enums::COMDAT.of(selector, key::COMDAT) as u8);
            }
        }
        Ok(comdats)
    }

    /// Makes a symbol that refers to nothing yet. A holder makes none.
    fn declare(&mut self, position: usize, comdats: &Comdats) -> Made<Option<sys::Value<'c>>> {
        let body = self.bodies.unexported(position);
        let root = body.root();
        refuse_untranslated(self.cx, root.attrs())?;
        let (kind, type_name) = match root.opcode() {
            Opcode::Func => (SymbolKind::Function, key::FUNCTION_TYPE),
            Opcode::Global => (SymbolKind::Variable, key::GLOBAL_TYPE),
            Opcode::Alias => (SymbolKind::Alias, key::ALIAS_TYPE),
            Opcode::IFunc => (SymbolKind::IFunc, key::I_FUNC_TYPE),
            _ => return Err("LLVM has no place for it outside a function".into()),
        };
        let name = root.symbol_name().ok_or("it has no name")?;
        if self.is_imported
            && matches!(kind, SymbolKind::Variable | SymbolKind::Alias)
            && self.cx.bytes(name).starts_with(HOLDER.as_bytes())
        {
            self.symbols.insert(name, Symbol::new(position, root, Meaning::Holder));
            return Ok(None);
        }
        let mut symbol = sys::Symbol {
            kind,
            name: Bytes::new(self.llvm_name(self.cx.bytes(name))),
            value_type: Some(self.ty(root.type_attr(type_name).unwrap_or(Type::VOID))?),
            ..common_parts(root)?
        };
        self.add_comdat(root, comdats, &mut symbol)?;
        self.add_own_parts(&body, &mut symbol)?;
        let value = self.target.add_symbol(&symbol).ok_or("LLVM has no such symbol of its type")?;
        self.symbols.insert(name, Symbol::new(position, root, Meaning::Address(value)));
        Ok(Some(value))
    }

    fn add_comdat<'a>(&self, root: OpRef<'a>, comdats: &Comdats, symbol: &mut sys::Symbol<'a>) -> Made<()>
    where
        'c: 'a,
    {
        let Some(reference) = root.attr(key::COMDAT).or_else(|| root.attr(key::RT_COMDAT)) else { return Ok(()) };
        let path = match self.cx.attr_data(reference) {
            AttrData::Symbol(path) => <[Str; 2]>::try_from(&path[..]).ok(),
            _ => None,
        };
        let (path, &selection) =
            path.and_then(|path| comdats.get_key_value(&path)).ok_or("its comdat is not defined")?;
        symbol.comdat = Bytes::new(self.llvm_name(self.cx.bytes(path[1])));
        (symbol.has_comdat, symbol.comdat_selection) = (true, selection);
        Ok(())
    }

    /// The parts that only one kind of symbol has.
    fn add_own_parts<'a>(&mut self, body: &'a Body, symbol: &mut sys::Symbol<'a>) -> Made<()>
    where
        'c: 'a,
    {
        let root = body.root();
        symbol.address_space = match symbol.kind {
            SymbolKind::Function => {
                symbol.function_attributes = self.attribute_list(root, None)?;
                symbol.convention = convention(root)?.into();
                if let Some(collector) = root.bytes_attr(key::GARBAGE_COLLECTOR) {
                    (symbol.has_collector, symbol.collector) = (true, Bytes::new(collector));
                }
                let by_default = if self.is_imported { 0 } else { self.target.program_address_space() };
                address_space(root, key::RT_ADDR_SPACE)?.unwrap_or(by_default)
            }
            SymbolKind::Variable => {
                symbol.variable_attributes = self.own_attributes(root)?;
                symbol.constant = root.has_attr(key::CONSTANT);
                symbol.externally_initialized = root.has_attr(key::EXTERNALLY_INITIALIZED);
                symbol.code_model = word_number(root, key::RT_CODE_MODEL, tables::CODE_MODELS)?;
                address_space(root, key::ADDR_SPACE)?.unwrap_or(0)
            }
            SymbolKind::Alias => match returned(body).map(|aliasee| self.cx.type_data(body.value_type(aliasee))) {
                Some(&TypeData::Ptr(space)) => space,
                _ => return Err("its region must return a pointer".into()),
            },
            SymbolKind::IFunc => address_space(root, key::ADDRESS_SPACE)?.unwrap_or(0),
        };
        Ok(())
    }

    /// Gives a symbol its attachments and whatever it refers to, apart from a function's code.
    fn define(&mut self, body: &Body, symbol: sys::Value<'c>) -> Made<()> {
        let root = body.root();
        let mut constant = |name| root.attr(name).map(|attr| self.constant_attr(attr)).transpose();
        let mut operands = SymbolOperands::default();
        match root.opcode() {
            Opcode::Func => {
                operands.personality = constant(key::PERSONALITY)?.or(constant(key::RT_PERSONALITY)?);
                (operands.prefix, operands.prologue) = (constant(key::RT_PREFIX)?, constant(key::RT_PROLOGUE)?);
            }
            Opcode::IFunc => operands.definition = constant(key::RESOLVER)?,
            Opcode::Alias => operands.definition = self.initializer(body)?,
            Opcode::Global => {
                operands.definition = match (enums::LINKAGE.of(root, key::LINKAGE) as u8, self.initializer(body)?) {
                    (EXTERN_WEAK, _) | (EXTERNAL, None) => None,
                    (_, None) => symbol.value_type().and_then(|ty| ty.filler(ValueKind::Undef)),
                    (_, initializer) => initializer,
                }
            }
            opcode => operands.definition = Some(self.structors(opcode, symbol)?),
        }
        let has_operands = operands.definition.is_some() || root.opcode() == Opcode::Func;
        if has_operands && !symbol.set_symbol_operands(&operands) {
            return Err("its definition does not have its type".into());
        }
        let attachments = self.general_attachments(root.attr(key::RT_MD))?;
        self.attach(symbol, &attachments)
    }

    fn initializer(&mut self, body: &Body) -> Made<Option<sys::Value<'c>>> {
        let root = body.root();
        match (root.attr(key::VALUE).zip(root.type_attr(key::GLOBAL_TYPE)), returned(body)) {
            (Some((value, ty)), _) => self.literal(value, ty).map(Some),
            (_, Some(value)) => Constants::new(body).get(self, value).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn symbol(&self, name: Str) -> Made<Symbol<'c>> {
        self.symbols
            .get(&name)
            .copied()
            .ok_or_else(|| format!("the module has no function or global @{}", self.cx.text(name)))
    }

    fn declare_on_use(&mut self, position: usize) -> Made<sys::Value<'c>> {
        let value =
            self.declare(position, &Comdats::default())?.ok_or("a global that holds a constant has no address")?;
        self.pending.push_back((position, value));
        Ok(value)
    }

    /// The address of the symbol in `@name`.
    pub(super) fn address(&mut self, reference: Option<Attr>) -> Made<sys::Value<'c>> {
        let name = reference.and_then(|reference| self.cx.as_symbol(reference)).ok_or("it names no symbol")?;
        let symbol = self.symbol(name)?;
        match symbol.meaning {
            Meaning::Address(address) => Ok(address),
            Meaning::Unused => self.declare_on_use(symbol.position),
            _ => Err(format!("@{} only holds a constant, and has no address", self.cx.text(name))),
        }
    }

    /// The address of a symbol, or the constant in a holder.
    pub(super) fn symbol_constant(&mut self, name: Str) -> Made<sys::Value<'c>> {
        let symbol = self.symbol(name)?;
        match symbol.meaning {
            Meaning::Address(constant) | Meaning::Held(constant) => Ok(constant),
            Meaning::Unused => self.declare_on_use(symbol.position),
            Meaning::OpenHolder => Err(format!("the constant in @{} contains itself", self.cx.text(name))),
            Meaning::Holder => {
                self.symbols.insert(name, Symbol { meaning: Meaning::OpenHolder, ..symbol });
                let body = self.bodies.unexported(symbol.position);
                let constant = crate::llvm::with_stack(|| self.initializer(&body))?;
                let constant = constant.ok_or_else(|| format!("@{} holds no constant", self.cx.text(name)))?;
                self.symbols.insert(name, Symbol { meaning: Meaning::Held(constant), ..symbol });
                Ok(constant)
            }
        }
    }

    /// The priority, function and data of each constructor or destructor, from all the ops that list them.
    fn structor_entries(&self, opcode: Opcode) -> Vec<[Attr; 3]> {
        let property = STRUCTORS.iter().find(|row| row.0 == opcode).map_or(key::CTORS, |row| row.1);
        let lists = self.bodies.roots().filter(|root| root.opcode() == opcode);
        let entries = lists.flat_map(|list| {
            list.items_attr(key::PRIORITIES).iter().zip(list.items_attr(property)).zip(list.items_attr(key::DATA))
        });
        entries.map(|((&priority, &function), &data)| [priority, function, data]).collect()
    }

    fn declare_structors(&mut self, opcode: Opcode) -> Made<sys::Value<'c>> {
        let space = if self.is_imported { 0 } else { self.target.program_address_space() };
        let entry = self.ty(self.cx.struct_type(&[Type::I32, self.cx.ty(TypeData::Ptr(space)), Type::PTR]))?;
        let symbol = sys::Symbol {
            name: Bytes::new(STRUCTORS.iter().find(|row| row.0 == opcode).map_or(&[], |row| row.2.as_bytes())),
            value_type: self.context.ty(TypeKind::Array(self.structor_entries(opcode).len() as u64, entry)),
            linkage: APPENDING,
            ..Default::default()
        };
        Ok(self.target.add_symbol(&symbol).ok_or("LLVM has no such variable")?)
    }

    fn structors(&mut self, opcode: Opcode, variable: sys::Value<'c>) -> Made<sys::Value<'c>> {
        const UNFIT: &str = "an entry is in the wrong address space";
        let Some((list, TypeKind::Array(_, entry))) = variable.value_type().map(|list| (list, list.kind())) else {
            return Err(UNFIT.into());
        };
        let mut entries = Vec::new();
        for [priority, function, data] in self.structor_entries(opcode) {
            let fields =
                [self.literal(priority, Type::I32)?, self.address(Some(function))?, self.literal(data, Type::PTR)?];
            entries.push(entry.aggregate(Slice::new(&fields)).ok_or(UNFIT)?);
        }
        Ok(list.aggregate(Slice::new(&entries)).ok_or(UNFIT)?)
    }
}

/// The parts that every kind of symbol may have.
fn common_parts(root: OpRef<'_>) -> Made<sys::Symbol<'_>> {
    let text = |name| Bytes::new(root.bytes_attr(name).unwrap_or_default());
    let sanitizers = root
        .items_attr(key::RT_SANITIZER)
        .iter()
        .map(|&word| position(root, key::RT_SANITIZER, word, tables::SANITIZERS));
    let tls_model = word_number(root, key::RT_TLS_MODEL, tables::TLS_MODELS)?;
    let dll_storage = word_number(root, key::RT_DLL, tables::DLL_STORAGE)?;
    // MLIR cannot see that a symbol crosses a DLL's border, where a default visibility does not apply.
    let visibility = match (dll_storage, enums::VISIBILITY.of(root, key::VISIBILITY) as u8) {
        (DLL_IMPORT, _) | (1.., HIDDEN) => 0,
        (_, stated) => stated,
    };
    Ok(sys::Symbol {
        section: text(key::SECTION),
        partition: text(key::RT_PARTITION),
        alignment: alignment(root)?,
        linkage: enums::LINKAGE.of(root, key::LINKAGE) as u8,
        visibility,
        unnamed_addr: enums::UNNAMED_ADDR.of(root, key::UNNAMED_ADDR) as u8,
        dll_storage,
        tls_model: if root.has_attr(key::THREAD_LOCAL) { tls_model.max(1) } else { 0 },
        sanitizers: sanitizers.into_iter().try_fold(0, |bits, bit| bit.map(|bit| bits | 1 << bit))?,
        dso_local: root.has_attr(key::DSO_LOCAL),
        ..Default::default()
    })
}
