//! Guesses what LLVM's inliner will do, and so what is worth copying from one part to another.

use super::graph::{Graph, Id, Kind, Linkage, Symbol};

/// Up to this size, with all that is inlined into it, a function is nearly always inlined itself.
const INLINED_SIZE: u64 = 40;
/// Up to this size it may be, and up to the next if a call passes a constant.
const BORROWED_SIZE: u64 = 120;
const SPECIALIZED_SIZE: u64 = 250;
/// The bytes of the largest constant that is worth a copy.
const FOLDED_SIZE: u64 = 1024;
/// Sizes stop here, since a tree of inlined calls can double at each level.
const LARGEST_SIZE: u64 = 1 << 15;

/// What is done to each part.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// LLVM's passes and its back end.
    Optimize,
    /// The back end. Only `alwaysinline` calls may be inlined, and unused code stays.
    Generate,
    /// The same at `-O0`.
    GenerateQuickly,
}

impl Effort {
    /// How many times as much code makes a part that takes as long.
    pub(super) fn discount(self) -> u64 {
        match self {
            Self::Optimize => 1,
            Self::Generate => 2,
            Self::GenerateQuickly => 8,
        }
    }
}

/// What a part other than a symbol's home gets if it uses the symbol.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    Declaration,
    /// A copy for the optimiser, if a call passes a constant.
    LoanForConstants,
    /// A copy for the optimiser.
    Loan,
    /// A definition of its own, which is dropped once it is inlined everywhere.
    Definition,
}

/// What the inliner is likely to do with each symbol.
pub(super) struct Forecast {
    pub sharing: Vec<Sharing>,
    /// The work at its home.
    pub sizes: Vec<u64>,
    /// Each call that is the only use of a local function, callees first.
    pub only_calls: Vec<(Id, Id)>,
}

/// How each symbol is used.
#[derive(Clone, Copy, Default)]
struct Uses {
    calls: u32,
    is_mentioned: bool,
    is_tied: bool,
}

fn uses(graph: &Graph) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); graph.symbols.len()];
    for symbol in &graph.symbols {
        for &callee in &symbol.calls {
            uses[callee].calls += 1;
        }
        for &other in &symbol.mentions {
            uses[other].is_mentioned = true;
        }
    }
    for &(first, second) in &graph.ties {
        (uses[first].is_tied, uses[second].is_tied) = (true, true);
    }
    uses
}

/// What other parts get of a symbol. `size` is a variable's bytes, or a function's size after inlining.
fn sharing(symbol: &Symbol, uses: Uses, size: u64, effort: Effort) -> Sharing {
    let is_function = symbol.kind == Kind::Function;
    let is_wanted = symbol.is_always_inlined || effort == Effort::Optimize;
    if !is_wanted || !symbol.may_be_copied || matches!(symbol.linkage, Linkage::Declared | Linkage::Replaceable) {
        return Sharing::Declaration;
    }
    let vanishes = is_function && (size <= INLINED_SIZE || symbol.is_always_inlined);
    let is_plain_data = !is_function && symbol.mentions.is_empty() && symbol.has_no_identity && size <= FOLDED_SIZE;
    let may_be_repeated = match symbol.linkage {
        Linkage::Repeatable => vanishes || is_plain_data,
        Linkage::Local => (vanishes && !uses.is_mentioned) || is_plain_data,
        _ => false,
    };
    if may_be_repeated && !uses.is_tied {
        Sharing::Definition
    } else if vanishes || size <= if is_function { BORROWED_SIZE } else { FOLDED_SIZE } {
        Sharing::Loan
    } else if is_function && size <= SPECIALIZED_SIZE {
        Sharing::LoanForConstants
    } else {
        Sharing::Declaration
    }
}

impl Forecast {
    pub(super) fn new(graph: &Graph, effort: Effort) -> Self {
        let (count, uses) = (graph.symbols.len(), uses(graph));
        let mut forecast =
            Self { sharing: vec![Sharing::Declaration; count], sizes: vec![0; count], only_calls: Vec::new() };
        let mut inlined_sizes = vec![0; count];
        for id in graph.callees_first() {
            let symbol = &graph.symbols[id];
            // A function that is inlined at its only call is work where it lives, and so counts only for the second.
            let (mut work, mut inlined_size) = (symbol.size, symbol.size);
            for &callee in symbol.calls.iter().filter(|&&callee| graph.symbols[callee].kind == Kind::Function) {
                let Symbol { linkage, is_always_inlined, .. } = graph.symbols[callee];
                let is_small = inlined_sizes[callee] <= INLINED_SIZE || is_always_inlined;
                if is_small && forecast.sharing[callee] != Sharing::Declaration {
                    // The call itself goes.
                    let growth = u64::saturating_sub(inlined_sizes[callee], 1);
                    (work, inlined_size) = (work + growth, inlined_size + growth);
                } else if linkage == Linkage::Local && uses[callee].calls == 1 && !uses[callee].is_mentioned {
                    forecast.only_calls.push((id, callee));
                    inlined_size += inlined_sizes[callee];
                }
            }
            inlined_sizes[id] = inlined_size.min(LARGEST_SIZE);
            forecast.sharing[id] = sharing(symbol, uses[id], inlined_size, effort);
            let has_code = symbol.kind == Kind::Function && symbol.linkage != Linkage::Declared;
            if has_code && forecast.sharing[id] != Sharing::Definition {
                forecast.sizes[id] = work + 1;
            }
        }
        forecast
    }
}
