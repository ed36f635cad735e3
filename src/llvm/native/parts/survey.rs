//! Reads the [`Graph`] of one of LLVM's modules.

use std::ffi::c_char;
use std::hash::{Hash, Hasher};
use std::iter::successors;

use inkwell::module::Module;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage, LLVMOpcode, LLVMUnnamedAddr, LLVMValueKind};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::assembly;
use super::graph::{Graph, Id, Kind, Linkage, Symbol};

/// Data from this many bytes on is never written out for the other parts to read.
pub(super) const LARGE_DATA: u64 = 64 << 10;

/// These make one table for the whole object, or join functions by labels.
const WHOLE_OBJECT_INTRINSICS: [&str; 4] =
    ["llvm.localescape", "llvm.experimental.stackmap", "llvm.experimental.patchpoint", "llvm.experimental.gc."];

/// A symbol of a module that is alive. Every function of this folder that takes one relies on that.
#[derive(Clone, Copy)]
pub(super) struct Global {
    pub raw: LLVMValueRef,
    pub kind: Kind,
}

type Next = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;

/// # Safety
///
/// `first` is null or alive, and `next` fits it.
unsafe fn chain(first: LLVMValueRef, next: Next) -> impl Iterator<Item = LLVMValueRef> {
    let present = |value: LLVMValueRef| (!value.is_null()).then_some(value);
    // SAFETY: the caller's promise covers each value of the list.
    successors(present(first), move |&value| present(unsafe { next(value) }))
}

/// The symbols in the order of their ids, which bitcode keeps.
pub(super) fn globals(module: &Module<'_>) -> Vec<Global> {
    let module = module.as_mut_ptr();
    // SAFETY: the module is alive, and each list has its own function.
    unsafe {
        let lists: [(Kind, LLVMValueRef, Next); 4] = [
            (Kind::Function, LLVMGetFirstFunction(module), LLVMGetNextFunction),
            (Kind::Variable, LLVMGetFirstGlobal(module), LLVMGetNextGlobal),
            (Kind::Alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias),
            (Kind::Alias, LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, first, next)| chain(first, next).map(move |raw| Global { raw, kind }))
            .collect()
    }
}

/// # Safety
///
/// `get` returns a pointer to as many live bytes as it says.
unsafe fn bytes(get: impl FnOnce(*mut usize) -> *const c_char) -> Vec<u8> {
    let mut size = 0;
    let data = get(&raw mut size);
    // SAFETY: the caller's promise.
    if size == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(data.cast(), size) }.to_vec() }
}

impl Global {
    pub(super) fn name(self) -> Vec<u8> {
        // SAFETY: the symbol is alive.
        unsafe { bytes(|size| LLVMGetValueName2(self.raw, size)) }
    }

    pub(super) fn linkage(self) -> LLVMLinkage {
        // SAFETY: the symbol is alive.
        unsafe { LLVMGetLinkage(self.raw) }
    }

    fn has_attribute(self, name: &str) -> bool {
        // SAFETY: the symbol is alive, and only a function is asked.
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            self.kind == Kind::Function
                && !LLVMGetEnumAttributeAtIndex(self.raw, LLVMAttributeFunctionIndex, kind).is_null()
        }
    }

    /// The symbol, without what it refers to.
    fn describe(self) -> Symbol {
        use LLVMLinkage::*;
        // SAFETY: the symbol is alive, and each question fits its kind.
        unsafe {
            let linkage = match self.linkage() {
                _ if LLVMIsDeclaration(self.raw) != 0 => Linkage::Declared,
                LLVMInternalLinkage | LLVMPrivateLinkage => Linkage::Local,
                LLVMLinkOnceODRLinkage | LLVMAvailableExternallyLinkage => Linkage::Repeatable,
                LLVMExternalLinkage | LLVMWeakODRLinkage => Linkage::Exported,
                _ => Linkage::Replaceable,
            };
            let is_defined_data = self.kind == Kind::Variable && linkage != Linkage::Declared;
            let layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(self.raw));
            let may_be_copied = match self.kind {
                Kind::Function => {
                    !["noinline", "naked", "presplitcoroutine"].iter().any(|name| self.has_attribute(name))
                }
                Kind::Variable => LLVMIsGlobalConstant(self.raw) != 0,
                Kind::Alias => false,
            };
            let section = LLVMGetSection(self.raw);
            Symbol {
                kind: self.kind,
                linkage,
                size: if is_defined_data { LLVMABISizeOfType(layout, LLVMGlobalGetValueType(self.raw)) } else { 0 },
                calls: Vec::new(),
                constant_calls: Vec::new(),
                mentions: Vec::new(),
                may_be_copied: may_be_copied && (section.is_null() || *section == 0),
                is_always_inlined: self.has_attribute("alwaysinline"),
                has_no_identity: LLVMGetUnnamedAddress(self.raw) == LLVMUnnamedAddr::LLVMGlobalUnnamedAddr,
            }
        }
    }

    /// Whether it has metadata that ties its section to another symbol's, or frames that a collector must find.
    fn needs_whole_object(self) -> bool {
        // SAFETY: the symbol is alive, each question fits its kind, and the entries are ours to free.
        unsafe {
            if self.kind == Kind::Alias {
                return false;
            }
            if self.kind == Kind::Function && LLVMIsDeclaration(self.raw) != 0 {
                let name = self.name();
                return WHOLE_OBJECT_INTRINSICS.iter().any(|known| name.starts_with(known.as_bytes()));
            }
            let (context, name, mut count) = (LLVMGetTypeContext(LLVMTypeOf(self.raw)), "associated", 0);
            let associated = LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32);
            let entries = LLVMGlobalCopyAllMetadata(self.raw, &raw mut count);
            let is_associated = (0..count).any(|at| LLVMValueMetadataEntriesGetKind(entries, at as u32) == associated);
            LLVMDisposeValueMetadataEntries(entries);
            is_associated || (self.kind == Kind::Function && !LLVMGetGC(self.raw).is_null())
        }
    }
}

struct Surveyor {
    graph: Graph,
    ids: FxHashMap<LLVMValueRef, Id>,
    /// The constants that the current symbol is known to use.
    seen: FxHashSet<(LLVMValueRef, bool)>,
    /// Whether it subtracts another symbol's address, which takes both ends to be in one section.
    measures_distances: bool,
    /// Each function's inline assembly.
    assembly: Vec<(Id, Vec<u8>)>,
}

impl Surveyor {
    /// # Safety
    ///
    /// The value is null or alive.
    unsafe fn note_operand(&mut self, user: Id, value: LLVMValueRef) {
        // SAFETY: the operands of what is alive are too, and each question fits the kind of value.
        unsafe {
            if value.is_null() || LLVMIsAConstant(value).is_null() {
                return;
            }
            let mut constants = smallvec::SmallVec::<[_; 8]>::from_elem((value, false), 1);
            while let Some((constant, is_subtracted)) = constants.pop() {
                let operands = (0..LLVMGetNumOperands(constant) as u32).map(|at| LLVMGetOperand(constant, at));
                if let Some(&id) = self.ids.get(&constant) {
                    self.graph.symbols[user].mentions.push(id);
                    self.measures_distances |= is_subtracted && id != user;
                } else if !LLVMIsABlockAddress(constant).is_null() {
                    let function = self.ids[&LLVMGetBlockAddressFunction(constant)];
                    self.tie(user, function);
                } else if operands.len() > 0 && self.seen.insert((constant, is_subtracted)) {
                    let subtracts =
                        !LLVMIsAConstantExpr(constant).is_null() && LLVMGetConstOpcode(constant) == LLVMOpcode::LLVMSub;
                    constants
                        .extend(operands.enumerate().map(|(at, it)| (it, is_subtracted || (subtracts && at == 1))));
                }
            }
        }
    }

    /// # Safety
    ///
    /// The instruction is alive. Returns whether it is likely to outlast simplification.
    unsafe fn note_instruction(&mut self, function: Id, instruction: LLVMValueRef) -> bool {
        use LLVMOpcode::*;
        // SAFETY: the instruction and its operands are alive, and each question fits its opcode.
        unsafe {
            let (opcode, mut count) = (LLVMGetInstructionOpcode(instruction), LLVMGetNumOperands(instruction) as u32);
            let is_slot = |at| !LLVMIsAAllocaInst(LLVMGetOperand(instruction, at)).is_null();
            let lasts = match opcode {
                LLVMAlloca | LLVMPHI | LLVMUnreachable => false,
                LLVMGetElementPtr => count > 1 && LLVMIsAConstant(LLVMGetOperand(instruction, count - 1)).is_null(),
                LLVMLoad => !is_slot(0),
                LLVMStore => !is_slot(1),
                LLVMBr => count > 1,
                LLVMRet | LLVMZExt | LLVMTrunc => false,
                LLVMCall | LLVMInvoke | LLVMCallBr => {
                    let callee = LLVMGetCalledValue(instruction);
                    if LLVMGetValueKind(callee) == LLVMValueKind::LLVMInlineAsmValueKind {
                        self.assembly.push((function, bytes(|size| LLVMGetInlineAsmAsmString(callee, size))));
                    } else if let Some(&id) = self.ids.get(&callee) {
                        self.graph.symbols[function].calls.push(id);
                        count -= 1;
                        if (0..count).any(|at| !LLVMIsAConstant(LLVMGetOperand(instruction, at)).is_null()) {
                            self.graph.symbols[function].constant_calls.push(id);
                        }
                    }
                    // This leaves out the markers of a slot's lifetime.
                    !(count == 1 && is_slot(0))
                }
                _ => true,
            };
            for at in 0..count {
                self.note_operand(function, LLVMGetOperand(instruction, at));
            }
            lasts
        }
    }

    fn note_definition(&mut self, id: Id, global: Global) {
        self.seen.clear();
        // SAFETY: the symbol and all within it are alive, and only a function is asked for blocks.
        unsafe {
            for at in 0..LLVMGetNumOperands(global.raw) as u32 {
                self.note_operand(id, LLVMGetOperand(global.raw, at));
            }
            let mut block =
                if global.kind == Kind::Function { LLVMGetFirstBasicBlock(global.raw) } else { std::ptr::null_mut() };
            while !block.is_null() {
                for instruction in chain(LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
                    self.graph.symbols[id].size += u64::from(self.note_instruction(id, instruction));
                }
                block = LLVMGetNextBasicBlock(block);
            }
        }
        let mentions = &mut self.graph.symbols[id].mentions;
        mentions.sort_unstable();
        mentions.dedup();
        if std::mem::take(&mut self.measures_distances) {
            for other in mentions.clone() {
                self.tie(id, other);
            }
        }
    }

    /// Keeps two symbols together, and each in one place.
    fn tie(&mut self, first: Id, second: Id) {
        self.graph.ties.push((first, second));
        self.graph.symbols[first].may_be_copied = false;
        self.graph.symbols[second].may_be_copied = false;
    }

    fn pin(&mut self, id: Id) {
        self.graph.pinned.push(id);
        self.graph.symbols[id].may_be_copied = false;
    }

    /// Assembly refers to symbols by name, and may use or define labels and macros that LLVM knows nothing of.
    /// Returns the symbols that it names.
    fn note_assembly(&mut self, module: &Module<'_>, globals: &[Global]) -> Vec<Id> {
        // SAFETY: the module is alive.
        let of_module = unsafe { bytes(|size| LLVMGetModuleInlineAsm(module.as_mut_ptr(), size)) };
        let inline = std::mem::take(&mut self.assembly);
        let texts = inline.iter().map(|(id, text)| (Some(*id), text)).chain([(None, &of_module)]);
        let texts: Vec<_> = texts.filter(|(_, text)| !text.is_empty()).collect();
        if texts.is_empty() {
            return Vec::new();
        }
        // A first byte of 1 keeps LLVM from changing a name.
        let plain = |name: Vec<u8>| name.strip_prefix(b"\x01").map_or_else(|| name.clone(), <[u8]>::to_vec);
        let names: FxHashMap<_, _> = globals.iter().map(|global| plain(global.name())).zip(0..).collect();
        let shares_state = texts.iter().any(|(_, text)| assembly::leaves_state(text));
        let mut named = Vec::new();
        for (function, text) in texts {
            let before = named.len();
            named.extend(assembly::names(text).filter_map(|word| names.get(word).copied()));
            if let Some(function) = function.filter(|_| shares_state || named.len() > before) {
                self.pin(function);
            }
        }
        named
    }
}

/// A hash of the module's file name and symbols, which keeps its exposed locals apart from those of other modules.
pub(super) fn fingerprint(module: &Module<'_>, graph: &Graph) -> u64 {
    let mut hasher = FxHasher::default();
    module.get_source_file_name().hash(&mut hasher);
    for (global, symbol) in globals(module).into_iter().zip(&graph.symbols) {
        (global.name(), symbol.linkage as u8, symbol.size, &symbol.calls, &symbol.mentions).hash(&mut hasher);
    }
    hasher.finish()
}

/// `None` if the module must stay in one piece.
pub(super) fn survey(module: &Module<'_>) -> Option<Graph> {
    let globals = globals(module);
    if globals.iter().any(|global| global.needs_whole_object()) {
        return None;
    }
    let mut surveyor = Surveyor {
        graph: Graph { symbols: globals.iter().map(|global| global.describe()).collect(), ..Graph::default() },
        ids: globals.iter().map(|global| global.raw).zip(0..).collect(),
        seen: FxHashSet::default(),
        measures_distances: false,
        assembly: Vec::new(),
    };
    for (id, &global) in globals.iter().enumerate() {
        surveyor.note_definition(id, global);
    }

    // These cannot be given a name that another object may use, so their users go where they go.
    let mut is_bound = vec![false; globals.len()];
    for id in surveyor.note_assembly(module, &globals) {
        surveyor.pin(id);
        is_bound[id] |= matches!(surveyor.graph.symbols[id].linkage, Linkage::Local | Linkage::Declared);
    }
    let mut comdats = FxHashMap::default();
    for (id, global) in globals.iter().enumerate() {
        let symbol = &surveyor.graph.symbols[id];
        let (is_local, mentions) = (symbol.linkage == Linkage::Local, symbol.mentions.clone());
        if global.linkage() == LLVMLinkage::LLVMAppendingLinkage {
            surveyor.pin(id);
            mentions.into_iter().for_each(|listed| surveyor.pin(listed));
        } else if global.kind == Kind::Variable && symbol.size >= LARGE_DATA && mentions.is_empty() {
            surveyor.pin(id);
        } else if global.kind == Kind::Alias {
            surveyor.graph.ties.extend(mentions.into_iter().map(|target| (id, target)));
        }
        // SAFETY: the symbol is alive, and an alias is not asked.
        let comdat = (global.kind != Kind::Alias).then(|| unsafe { llvm_sys::comdat::LLVMGetComdat(global.raw) });
        if let Some(comdat) = comdat.filter(|comdat| !comdat.is_null()) {
            let first = *comdats.entry(comdat).or_insert(id);
            surveyor.graph.ties.extend((first != id).then_some((first, id)));
            // The linker may take another object's copy of the group, which has no such name.
            is_bound[id] |= is_local;
        }
    }
    for user in 0..globals.len() {
        let bound: Vec<_> = surveyor.graph.symbols[user].references().filter(|&id| is_bound[id]).collect();
        bound.into_iter().for_each(|id| surveyor.tie(user, id));
    }
    Some(surveyor.graph)
}
