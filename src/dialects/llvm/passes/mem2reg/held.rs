//! Choosing the type of the value that stands for a slot.
//!
//! In memory each byte is poison or not by itself, but in a value a whole *cell* is: a scalar, or a lane of a vector.
//! A cell of the chosen type loses nothing if each write covers it whole, and if either each write gives all its bytes
//! the same fate or each read takes them all together.

use super::Promoter;
use crate::dialects::llvm::key;
use crate::dialects::llvm::passes::slots::{self, Kind, Slot};
use crate::ir::{FloatKind, Type, TypeData, limits};

/// LLVM makes poor code of a longer vector.
const MAX_LANES: u32 = 64;

pub(super) fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Slot {
    fn has(&self, kind: Kind) -> bool {
        self.accesses.iter().any(|access| access.kind == kind)
    }

    /// Whether bytes of which nothing is known are copied in and out again.
    pub(super) fn relays_bytes(&self) -> bool {
        self.has(Kind::CopyIn) && self.has(Kind::CopyOut)
    }

    fn accessed_types(&self) -> impl Iterator<Item = Type> + Clone {
        self.accesses.iter().filter_map(|access| access.kind.value_type())
    }
}

impl Promoter<'_> {
    /// The width of a type whose cells can be read as integers of whole bytes.
    pub(super) fn plain_bits(&self, ty: Type) -> Option<u32> {
        let cx = self.body.context();
        let is_plain = match *cx.type_data(cx.scalar_type(ty)) {
            TypeData::Int(width, _) => width.is_multiple_of(8),
            // The two doubles of this type are not in the order of an integer's halves.
            TypeData::Float(kind) => kind != FloatKind::PpcF128 && kind.width().is_multiple_of(8),
            TypeData::Ptr(space) => {
                self.layout.is_integral(space) && self.layout.pointer_width(space).is_multiple_of(8)
            }
            _ => false,
        };
        let bits = u32::try_from(self.layout.bits(ty).filter(|_| is_plain)?).ok()?;
        (1..=limits::INTEGER_WIDTH).contains(&bits).then_some(bits)
    }

    /// The type of a slot's value, which is as wide as its first element. `None` if the slot has to stay in memory.
    pub(super) fn held_type(&self, slot: &Slot) -> Option<Type> {
        let is_simple = |op| !self.body.op(op).has_attr(key::VOLATILE);
        if !slot.accesses.iter().all(|access| access.offset == 0 && is_simple(access.op)) {
            return None;
        }
        let mut transfers = slot.accesses.iter().filter(|access| access.kind.value_type().is_none()).peekable();
        let is_as_declared = slot.accessed_types().all(|ty| ty == slot.element);
        if is_as_declared && transfers.peek().is_none() {
            return Some(slot.element);
        }
        let held = match self.plain_bits(slot.element) {
            Some(whole) => self.plain_type(slot, whole)?,
            None if slot.relays_bytes() => self.byte_vector(slot)?,
            None if is_as_declared => slot.element,
            None => return None,
        };
        transfers.all(|access| self.can_lower(access, slot.element)).then_some(held)
    }

    /// The bytes of an aggregate that is only copied.
    fn byte_vector(&self, slot: &Slot) -> Option<Type> {
        let cx = self.body.context();
        let members = slots::leaves(cx, slot.element, self.layout)?;
        let is_plain = members.iter().all(|member| self.plain_bits(member.ty).is_some());
        let len = self.layout.store_size(slot.element).filter(|len| (1..=MAX_LANES.into()).contains(len))?;
        (is_plain && slot.accessed_types().next().is_none()).then(|| cx.vector_type(len, Type::I8))
    }

    fn plain_type(&self, slot: &Slot, whole: u32) -> Option<Type> {
        let cx = self.body.context();
        let cell = self.cell_type(slot, self.cell_width(slot, whole)?)?;
        let is_fit = |&ty: &Type| cx.scalar_type(ty) == cell && self.plain_bits(ty) == Some(whole);
        slot.accessed_types().find(is_fit).or_else(|| match whole / self.plain_bits(cell)? {
            1 => Some(cell),
            count => (count <= MAX_LANES).then(|| cx.vector_type(count.into(), cell)),
        })
    }

    /// The width of the widest cell that loses nothing.
    fn cell_width(&self, slot: &Slot, whole: u32) -> Option<u32> {
        // Each divides all of its kind: the widths of writes, of the cells written, and of the cells read.
        let (mut extent, mut written, mut read) = (whole, whole, whole);
        for access in &slot.accesses {
            let cell = |ty| self.plain_bits(self.body.context().scalar_type(ty));
            let width = |ty| self.plain_bits(ty).filter(|&width| width <= whole);
            match access.kind {
                Kind::Store(ty) => (extent, written) = (gcd(extent, width(ty)?), gcd(written, cell(ty)?)),
                Kind::Load(ty) => read = gcd(read, width(ty).and(cell(ty))?),
                Kind::CopyIn => written = 8,
                Kind::CopyOut => read = 8,
                Kind::Fill => {}
            }
        }
        Some(written.max(gcd(read, extent)))
    }

    fn cell_type(&self, slot: &Slot, width: u32) -> Option<Type> {
        let cx = self.body.context();
        let mut scalars = slot.accessed_types().map(|ty| cx.scalar_type(ty));
        let fits = |ty| self.plain_bits(ty) == Some(width);
        // A pointer that is copied as an integer would lose track of its object.
        if let Some(pointer) = scalars.clone().find(|&ty| cx.is_pointer(ty)) {
            if fits(pointer) {
                return Some(pointer);
            } else if slot.has(Kind::CopyIn) || slot.has(Kind::CopyOut) {
                return None;
            }
        }
        // Some targets change a NaN as they move it, so a float holds only what the program itself treats as one.
        let relays_fill = slot.has(Kind::Fill) && slot.has(Kind::CopyOut);
        let only = scalars.next().filter(|&first| fits(first) && !relays_fill && scalars.all(|ty| ty == first));
        Some(only.unwrap_or_else(|| cx.int_type(width)))
    }
}
