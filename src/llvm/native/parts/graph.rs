//! A module's symbols, and which refers to which. It holds nothing of LLVM's.

/// A symbol's place in the module: functions come first, then variables, aliases and ifuncs.
pub(super) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Function,
    Variable,
    /// An alias or an ifunc.
    Alias,
}

/// What a linkage allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Linkage {
    /// There is no definition.
    Declared,
    /// Seen only in this module.
    Local,
    /// Any object may have an equal definition, and none needs one that it does not use.
    Repeatable,
    /// The definition is here, and it or an equal one is used.
    Exported,
    /// The linker may choose a definition that differs.
    Replaceable,
}

#[derive(Debug)]
pub(super) struct Symbol {
    pub kind: Kind,
    pub linkage: Linkage,
    /// For a function, about how many instructions are left once it is simplified. For a variable, its bytes.
    pub size: u64,
    /// One entry for each direct call.
    pub calls: Vec<Id>,
    /// Those of the calls that pass a constant, which may leave little of the callee.
    pub constant_calls: Vec<Id>,
    /// What else it refers to.
    pub mentions: Vec<Id>,
    /// Whether knowing the definition can help elsewhere, and a second copy of its text does no harm.
    pub may_be_copied: bool,
    pub is_always_inlined: bool,
    /// Whether nothing tells it from a copy at another address.
    pub has_no_identity: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    pub symbols: Vec<Symbol>,
    /// Symbols that must be in one object.
    pub ties: Vec<(Id, Id)>,
    /// Symbols that must be in the first object, which has the module's assembly, constructors and large data.
    pub pinned: Vec<Id>,
}

impl Symbol {
    pub(super) fn references(&self) -> impl Iterator<Item = Id> {
        self.calls.iter().chain(&self.mentions).copied()
    }
}

impl Graph {
    /// Every symbol, each after those that it calls unless they call it too.
    pub(super) fn callees_first(&self) -> Vec<Id> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.symbols.len()]);
        for root in 0..self.symbols.len() {
            if std::mem::replace(&mut is_seen[root], true) {
                continue;
            }
            let mut path = vec![(root, self.symbols[root].calls.iter())];
            while let Some((caller, callees)) = path.last_mut() {
                if let Some(&callee) = callees.find(|&&callee| !is_seen[callee]) {
                    is_seen[callee] = true;
                    path.push((callee, self.symbols[callee].calls.iter()));
                } else {
                    order.push(*caller);
                    path.pop();
                }
            }
        }
        order
    }
}
