//! The sizes, alignments and offsets of types on a target.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::target::{self, LAYOUT, TRIPLE};
use super::{Attr, Context, Module, Type, TypeData};

#[derive(Clone, Copy, Debug)]
struct PointerSpec {
    space: u32,
    width: u32,
    alignment: u64,
    index_width: u32,
}

/// The size of a value in bits, and its ABI alignment in bytes.
#[derive(Clone, Copy, Debug)]
struct Extent {
    bits: u64,
    alignment: u64,
}

impl Extent {
    fn stride(self) -> Option<u64> {
        self.bits.div_ceil(8).checked_next_multiple_of(self.alignment)
    }
}

#[derive(Debug)]
struct StructLayout {
    extent: Extent,
    offsets: Vec<u64>,
}

/// A module's data layout. A module that states none has that of its triple, or else the host's.
///
/// Sizes, alignments and offsets are in bytes. They are `None` for a type whose size is not fixed or not known.
#[derive(Debug)]
pub struct DataLayout {
    cx: Context,
    big_endian: bool,
    /// Each list of `(width, alignment)` is sorted.
    ints: Vec<(u64, u64)>,
    floats: Vec<(u64, u64)>,
    vectors: Vec<(u64, u64)>,
    /// Address space 0 comes first.
    pointers: Vec<PointerSpec>,
    aggregate_alignment: u64,
    non_integral_spaces: Vec<u32>,
    /// Structs share their fields' types, so without this a few lines of them take exponential time.
    structs: RwLock<FxHashMap<Type, Option<Arc<StructLayout>>>>,
}

impl DataLayout {
    /// The layout of a module.
    pub fn of(module: &Module) -> Self {
        let (cx, mut attrs) = (module.context(), module.attrs);
        let is_silent = [LAYOUT, TRIPLE].iter().all(|name| target::statement(cx, attrs, name).is_none());
        if let Some(triple) = is_silent.then(|| module.implied_triple()).flatten() {
            attrs = cx.with_entry(attrs, TRIPLE, Some(cx.string_attr(triple)));
        }
        Self::stated_in(cx, attrs).unwrap_or_else(|| Self::parse(cx, target::host_layout()))
    }

    /// The layout that the attributes of a module state or imply, if they say anything of one.
    pub(crate) fn stated_in(cx: &Context, attrs: Attr) -> Option<Self> {
        if let Some(text) = target::statement(cx, attrs, LAYOUT) {
            return Some(Self::parse(cx, &text));
        }
        let implied = target::statement(cx, attrs, TRIPLE).map(|triple| target::layout_of_triple(&triple));
        let Some(spec) = cx.layout_spec(attrs) else { return implied.map(|text| Self::parse(cx, text)) };
        // A `#dlti.dl_spec` often has only a few entries. The target supplies the rest, unless they contradict it.
        let mut layout = Self::parse(cx, implied.unwrap_or_else(target::host_layout));
        let basics = |layout: &Self| (layout.big_endian, layout.pointer_width(0));
        let expected = basics(&layout);
        spec.split('-').for_each(|part| layout.read_part(part));
        Some(if basics(&layout) == expected { layout } else { Self::parse(cx, &spec) })
    }

    /// Reads LLVM's spelling. Refusing a malformed one is the verifier's job.
    pub(crate) fn parse(cx: &Context, text: &str) -> Self {
        let mut layout = Self {
            cx: cx.clone(),
            big_endian: false,
            ints: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)],
            floats: vec![(16, 2), (32, 4), (64, 8), (128, 16)],
            vectors: vec![(64, 8), (128, 16)],
            pointers: vec![PointerSpec { space: 0, width: 64, alignment: 8, index_width: 64 }],
            aggregate_alignment: 1,
            non_integral_spaces: Vec::new(),
            structs: RwLock::default(),
        };
        text.split('-').for_each(|part| layout.read_part(part));
        layout
    }

    fn read_part(&mut self, part: &str) {
        let (kind, rest) = part.split_at(part.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(part.len()));
        let numbers: Vec<u32> = rest.split(':').map(|number| number.parse().unwrap_or(0)).collect();
        let bytes = |bits: u32| u64::from(bits / 8).max(1);
        match (kind, &numbers[..]) {
            ("e" | "E", _) => self.big_endian = kind == "E",
            ("i", &[width, abi, ..]) => set_alignment(&mut self.ints, width, bytes(abi)),
            ("f", &[width, abi, ..]) => set_alignment(&mut self.floats, width, bytes(abi)),
            ("v", &[width, abi, ..]) => set_alignment(&mut self.vectors, width, bytes(abi)),
            ("a", &[_, abi, ..]) => self.aggregate_alignment = bytes(abi),
            ("ni", [_, spaces @ ..]) => self.non_integral_spaces.extend(spaces),
            (_, &[space, width @ 1..=u32::MAX, abi, ..]) if kind.starts_with('p') => {
                let index_width = numbers.get(4).copied().filter(|&bits| bits != 0).unwrap_or(width);
                self.pointers.retain(|known| known.space != space);
                self.pointers.push(PointerSpec { space, width, alignment: bytes(abi), index_width });
                self.pointers.sort_by_key(|known| known.space);
                // `pu` and `pe` mark pointers whose bits are not all there is to them.
                self.non_integral_spaces.extend((kind != "p").then_some(space));
            }
            _ => {}
        }
    }

    /// Whether the most significant byte of a number comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The number of bits in a pointer into an address space.
    pub fn pointer_width(&self, space: u32) -> u32 {
        self.pointer(space).width
    }

    /// The number of bits in an offset from a pointer into an address space.
    pub(crate) fn offset_width(&self, space: u32) -> u32 {
        self.pointer(space).index_width
    }

    /// The number of bits in an `index`.
    pub(crate) fn index_width(&self) -> u32 {
        self.offset_width(0)
    }

    /// Whether a pointer into an address space survives a trip through an integer.
    pub(crate) fn is_integral(&self, space: u32) -> bool {
        !self.non_integral_spaces.contains(&space)
    }

    fn pointer(&self, space: u32) -> PointerSpec {
        *self.pointers.iter().find(|known| known.space == space).unwrap_or(&self.pointers[0])
    }

    /// The number of bits in a value.
    pub(crate) fn bits(&self, ty: Type) -> Option<u64> {
        Some(self.extent(ty)?.bits)
    }

    /// How many bytes a load or store of the type touches.
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        Some(self.bits(ty)?.div_ceil(8))
    }

    /// The distance between elements of an array of the type: C's `sizeof`.
    pub fn size(&self, ty: Type) -> Option<u64> {
        self.extent(ty)?.stride()
    }

    /// The alignment that the ABI requires.
    pub fn alignment(&self, ty: Type) -> Option<u64> {
        Some(self.extent(ty)?.alignment)
    }

    /// Where a field of a struct, or an element of an array, starts.
    pub fn offset(&self, aggregate: Type, position: u64) -> Option<u64> {
        match *self.cx.type_data(aggregate) {
            TypeData::Array { element, .. } => self.size(element)?.checked_mul(position),
            _ => self.struct_layout(aggregate)?.offsets.get(usize::try_from(position).ok()?).copied(),
        }
    }

    /// The member of a struct or array that starts last at or before `offset`, and the offset from there.
    pub(crate) fn member_at(&self, aggregate: Type, offset: u64) -> Option<(Type, u64)> {
        if let TypeData::Array { element, .. } = *self.cx.type_data(aggregate) {
            return Some((element, offset.checked_rem(self.size(element)?)?));
        }
        let offsets = &self.struct_layout(aggregate)?.offsets;
        let position = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
        Some((self.cx.member_type(aggregate, position as i64)?, offset - offsets[position]))
    }

    fn extent(&self, ty: Type) -> Option<Extent> {
        let listed_or_natural = |table: &[(u64, u64)], bits: u64| {
            let listed = table.iter().find(|row| row.0 == bits).map(|row| row.1);
            Some(Extent { bits, alignment: listed.or(bits.div_ceil(8).checked_next_power_of_two())? })
        };
        match *self.cx.type_data(ty) {
            TypeData::Int(width, _) => self.int_extent(width.into()),
            TypeData::Index => self.int_extent(self.index_width().into()),
            TypeData::Float(kind) => listed_or_natural(&self.floats, kind.width().into()),
            TypeData::Ptr(space) => {
                let spec = self.pointer(space);
                Some(Extent { bits: spec.width.into(), alignment: spec.alignment })
            }
            TypeData::Vector { ref shape, element } => match **shape {
                [(len, false)] => listed_or_natural(&self.vectors, self.bits(element)?.checked_mul(len)?),
                _ => None,
            },
            TypeData::Array { len, element } => {
                let extent = self.extent(element)?;
                Some(Extent { bits: extent.stride()?.checked_mul(len)?.checked_mul(8)?, ..extent })
            }
            _ => Some(self.struct_layout(ty)?.extent),
        }
    }

    fn int_extent(&self, bits: u64) -> Option<Extent> {
        let row = self.ints.iter().find(|row| row.0 >= bits).or(self.ints.last())?;
        Some(Extent { bits, alignment: row.1 })
    }

    fn struct_layout(&self, ty: Type) -> Option<Arc<StructLayout>> {
        let TypeData::Struct { fields: Some(fields), packed, .. } = self.cx.type_data(ty) else { return None };
        if let Some(known) = self.structs.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
            return known.clone();
        }
        let lay_out = || {
            let (mut end, mut alignment, mut offsets) = (0u64, 1, Vec::with_capacity(fields.len()));
            for &field in fields {
                let extent = self.extent(field)?;
                let field_alignment = if *packed { 1 } else { extent.alignment };
                let start = end.checked_next_multiple_of(field_alignment)?;
                offsets.push(start);
                (end, alignment) = (start.checked_add(extent.stride()?)?, alignment.max(field_alignment));
            }
            let bits = end.checked_next_multiple_of(alignment)?.checked_mul(8)?;
            let alignment = if *packed { 1 } else { alignment.max(self.aggregate_alignment) };
            Some(Arc::new(StructLayout { extent: Extent { bits, alignment }, offsets }))
        };
        let layout = lay_out();
        self.structs.write().unwrap_or_else(PoisonError::into_inner).insert(ty, layout.clone());
        layout
    }
}

/// Comparing layouts.
impl DataLayout {
    /// A way in which the module's memory would look different under `other`, if there is one.
    #[cfg_attr(not(feature = "llvm"), allow(dead_code))]
    pub(crate) fn conflict(&self, other: &Self, module: &Module) -> Option<String> {
        if self.big_endian != other.big_endian {
            return Some("the byte order differs".into());
        }
        let cx = &self.cx;
        let (mut seen, mut pending) = (FxHashSet::default(), vec![Type::PTR]);
        for body in &module.bodies {
            for op in body.walk() {
                let values = op.operands().iter().chain(op.results()).map(|&value| body.value_type(value));
                let attrs = cx.entries(op.attrs()).iter().filter_map(|&(_, value)| cx.as_type(value));
                pending.extend(values.chain(attrs).filter(|&ty| seen.insert(ty)));
            }
        }
        while let Some(ty) = pending.pop() {
            let members: &[Type] = match cx.type_data(ty) {
                TypeData::Struct { fields: Some(fields), .. } => fields,
                TypeData::Array { element, .. } => std::slice::from_ref(element),
                _ => &[],
            };
            let moves = |position| self.offset(ty, position) != other.offset(ty, position);
            if self.size(ty) != other.size(ty) || (0..members.len() as u64).any(moves) {
                return Some(format!("'{}' is laid out differently", cx.type_text(ty)));
            }
            pending.extend(members.iter().filter(|&&member| seen.insert(member)));
        }
        None
    }
}

fn set_alignment(table: &mut Vec<(u64, u64)>, width: u32, alignment: u64) {
    table.retain(|row| row.0 != u64::from(width));
    table.push((width.into(), alignment));
    table.sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_decides_sizes_and_offsets() {
        let cx = Context::new();
        let record = cx.struct_type(&[Type::I8, Type::I64, Type::PTR, cx.int_type(24)]);
        let measure = |text| {
            let layout = DataLayout::parse(&cx, text);
            (
                (0..5).map_while(|field| layout.offset(record, field)).collect::<Vec<_>>(),
                layout.size(cx.array_type(2, record)),
            )
        };
        assert_eq!(measure(""), (vec![0, 4, 16, 24], Some(64)));
        assert_eq!(measure("e-m:e-p270:32:32-i64:64-n8:16:32:64-S128"), (vec![0, 8, 16, 24], Some(64)));
        assert_eq!(measure("E-p:32:32"), (vec![0, 4, 12, 16], Some(40)));
    }
}
