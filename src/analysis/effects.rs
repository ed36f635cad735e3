//! What an op does besides defining its results.

use cranelift_entity::SecondaryMap;

use super::Branch;
use crate::ir::def::Traits;
use crate::ir::{Body, Op, OpRef, Value};

bitflags::bitflags! {
    /// Kinds of effect.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effect: u8 {
        /// Its results depend on memory.
        const READ = 1 << 0;
        /// It changes memory.
        const WRITE = 1 << 1;
        /// It ends the life of some memory.
        const FREE = 1 << 2;
        /// Its results are new memory.
        const ALLOCATE = 1 << 3;
        /// It has to stay for another reason: it may trap, never end, or be seen from outside.
        const OTHER = 1 << 4;
    }
}

impl Effect {
    /// All that an op may do, with the ops in its regions. For many ops of a body, an [`EffectTable`] is faster.
    pub fn of(op: OpRef<'_>) -> Self {
        let own = Effects::of(op);
        if own.includes_regions { op.walk().map(|inner| Effects::of(inner).kinds).collect() } else { own.kinds }
    }

    /// Whether an op with these effects can go once nothing uses its results.
    pub fn is_removable(self) -> bool {
        (Self::READ | Self::ALLOCATE).contains(self)
    }

    /// Whether a read before an op with these effects may differ from one after it.
    pub fn changes_memory(self) -> bool {
        self.intersects(Self::WRITE | Self::FREE)
    }
}

/// In a set of operand groups, the bit for memory that no operand names.
const ANYWHERE: u32 = 1 << 31;

/// The hook that states an op's effects, and the memory that each is on.
///
/// An op with no such hook has no effects if it is [`PURE`](Traits::PURE), apart from those of its regions. Any other
/// may do anything. Groups of operands go by their number in the op's signature.
///
/// ```
/// use rtranslate::analysis::Effects;
/// use rtranslate::ir::def::{OpDef, op};
///
/// const COPY: OpDef = op("from=memref, to=memref ->").on(&Effects::NONE.reading(0).writing(1));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Effects {
    kinds: Effect,
    /// The groups that are read, written and freed.
    groups: [u32; 3],
    includes_regions: bool,
    is_on_stack: bool,
    compute: Option<fn(OpRef<'_>) -> Self>,
}

/// Stating effects.
impl Effects {
    /// No effect at all.
    pub const NONE: Self =
        Self { kinds: Effect::empty(), groups: [0; 3], includes_regions: false, is_on_stack: false, compute: None };
    /// Whatever a call of an unknown function may do.
    pub const UNKNOWN: Self = Self { kinds: Effect::all(), groups: [ANYWHERE; 3], ..Self::NONE };

    /// Effects that depend on the op's attributes, such as those of a load that may be volatile.
    pub const fn computed(compute: fn(OpRef<'_>) -> Self) -> Self {
        Self { compute: Some(compute), ..Self::UNKNOWN }
    }

    const fn with(mut self, kind: Effect, groups: u32) -> Self {
        self.kinds = self.kinds.union(kind);
        if groups != 0 {
            self.groups[kind.bits().trailing_zeros() as usize] |= groups;
        }
        self
    }

    /// It also reads the memory that a group of operands refers to.
    pub const fn reading(self, group: u32) -> Self {
        self.with(Effect::READ, 1 << group)
    }

    /// It also changes the memory that a group of operands refers to.
    pub const fn writing(self, group: u32) -> Self {
        self.with(Effect::WRITE, 1 << group)
    }

    /// It also frees the memory that a group of operands refers to.
    pub const fn freeing(self, group: u32) -> Self {
        self.with(Effect::FREE, 1 << group)
    }

    /// It also reads memory, or other state, that no operand names.
    pub const fn reading_anything(self) -> Self {
        self.with(Effect::READ, ANYWHERE)
    }

    /// It also changes memory that no operand names.
    pub const fn writing_anything(self) -> Self {
        self.with(Effect::WRITE, ANYWHERE)
    }

    /// Its results are new memory. If nothing reads that, the op goes, with all that only writes or frees it.
    pub const fn allocating(self) -> Self {
        self.with(Effect::ALLOCATE, 0)
    }

    /// The same for memory that lasts until its function returns.
    pub const fn allocating_on_stack(self) -> Self {
        Self { is_on_stack: true, ..self.allocating() }
    }

    /// It also has to stay; see [`Effect::OTHER`].
    pub const fn staying(self) -> Self {
        self.with(Effect::OTHER, 0)
    }

    /// It also has the effects of the ops in its regions.
    pub const fn with_regions(self) -> Self {
        Self { includes_regions: true, ..self }
    }
}

/// Asking about effects.
impl Effects {
    /// The effects of an op itself, without those in its regions.
    pub fn of(op: OpRef<'_>) -> Self {
        match op.opcode().hook::<Self>() {
            Some(stated) => stated.compute.map_or(*stated, |compute| compute(op)),
            None => Self::implied(op),
        }
    }

    /// The effects that an op has if no hook states them.
    pub fn implied(op: OpRef<'_>) -> Self {
        if op.is(Traits::PURE) || op.is(Traits::DEBUG) {
            Self::NONE.with_regions()
        } else if op.is(Traits::TERMINATOR) && op.opcode().hook::<Branch>().is_some() {
            Self::NONE.staying()
        } else {
            Self::UNKNOWN
        }
    }

    /// The kinds among them.
    pub fn kinds(self) -> Effect {
        self.kinds
    }

    /// Whether they include an [allocation on the stack](Self::allocating_on_stack).
    pub fn is_on_stack(self) -> bool {
        self.is_on_stack
    }

    /// The operands of `op` whose memory gets one of these kinds of effect. `None` if other memory may get one too.
    pub fn targets(self, op: OpRef<'_>, kinds: Effect) -> Option<impl Iterator<Item = Value>> {
        let chosen = (0..3).filter(|kind| kinds.bits() >> kind & 1 == 1).fold(0, |all, kind| all | self.groups[kind]);
        let groups = (0..(u32::BITS - chosen.leading_zeros()) as usize).filter(move |group| chosen >> group & 1 == 1);
        (chosen & ANYWHERE == 0).then(|| groups.flat_map(move |group| op.group(group)).copied())
    }
}

/// [`Effect::of`] each op in a body, worked out in one walk. It is a snapshot, and knows nothing of later ops.
#[derive(Clone, Debug)]
pub struct EffectTable(SecondaryMap<Op, Effect>);

impl EffectTable {
    /// Analyses a body.
    pub fn new(body: &Body) -> Self {
        let mut table = SecondaryMap::with_default(Effect::all());
        let mut holders = Vec::new();
        for op in body.walk() {
            let effects = Effects::of(op);
            table[op.id()] = effects.kinds;
            if effects.includes_regions && !op.regions().is_empty() {
                holders.push(op);
            }
        }
        for holder in holders.into_iter().rev() {
            let blocks = holder.regions().iter().flat_map(|&region| body.blocks(region));
            let inner: Effect = blocks.flat_map(|block| body.ops(block)).map(|op| table[op.id()]).collect();
            table[holder.id()] |= inner;
        }
        Self(table)
    }

    /// All that an op may do.
    pub fn get(&self, op: Op) -> Effect {
        self.0[op]
    }
}

/// The hook that says whether an op without effects is defined for all operands, as a division is not. Such an op may
/// run where it otherwise would not. With no hook, only constants may.
#[derive(Clone, Copy, Debug)]
pub struct Speculate(pub fn(OpRef<'_>) -> bool);

impl Speculate {
    /// For an op, or a whole dialect, that is always defined.
    pub const ALWAYS: Self = Self(|_| true);
    /// For an exception in such a dialect.
    pub const NEVER: Self = Self(|_| false);

    /// Whether it is harmless to run an op, with all that is in its regions, where the program did not.
    pub fn allows(op: OpRef<'_>) -> bool {
        let is_defined = |op: OpRef<'_>| {
            op.is(Traits::CONSTANT) || op.opcode().hook::<Self>().is_some_and(|is_defined| is_defined.0(op))
        };
        let is_harmless =
            |op: OpRef<'_>| (op.is(Traits::TERMINATOR) || is_defined(op)) && Effects::of(op).kinds.is_empty();
        !op.is(Traits::TERMINATOR) && op.walk().all(is_harmless)
    }
}
