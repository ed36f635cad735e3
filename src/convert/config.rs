//! The choices that decide the ABI, and the LLVM types that follow from them.

use std::sync::Arc;

use super::hints::{self, show};
use super::{AddressSpace, Attempt, Configure, LowerType};
use crate::Diagnostic;
use crate::ir::target::{TRIPLE, statement};
use crate::ir::{Attr, AttrData, Context, DataLayout, Int, Module, OpRef, Type, TypeData, limits};

/// The target and the options of one symbol table.
#[derive(Clone, Debug)]
pub struct Config {
    /// The module's types, attributes and strings.
    pub cx: Context,
    /// The sizes and alignments of types.
    pub layout: Arc<DataLayout>,
    /// The target, or `None` for the host.
    pub triple: Option<String>,
    /// What `index` becomes.
    pub index: Type,
    /// The attributes of the op that holds the symbols.
    pub module_attrs: Attr,
    /// An option has chosen `index`, so no module can.
    is_index_fixed: bool,
    pub(super) switches: Vec<&'static str>,
    pub(super) numbers: Vec<(&'static str, u32)>,
}

/// The width that `dlti.dl_spec` gives `index`.
fn stated_index_width(cx: &Context, module_attrs: Attr) -> Option<u32> {
    let mut entries = cx.layout_entries(cx.entry(module_attrs, super::nesting::LAYOUT_SPEC)?);
    let (_, width) = entries.find(|&(key, _)| cx.as_type(key) == Some(Type::INDEX))?;
    u32::try_from(cx.as_u64(width)?).ok().filter(|width| (1..=limits::INTEGER_WIDTH).contains(width))
}

impl Config {
    /// The width of `index` is `fixed_width`, the module's own, `default_width` or the layout's, in this order.
    pub(super) fn new(module: &Module, fixed_width: Option<u32>, default_width: Option<u32>) -> Self {
        let (cx, layout) = (module.context().clone(), Arc::new(DataLayout::of(module)));
        let width = fixed_width.or_else(|| stated_index_width(&cx, module.attrs)).or(default_width);
        Self {
            index: cx.int_type(width.unwrap_or_else(|| layout.index_width())),
            cx,
            layout,
            triple: module.triple(),
            module_attrs: module.attrs,
            is_index_fixed: fixed_width.is_some(),
            switches: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// The choices inside a nested symbol table, which may state its own layout and target.
    pub(super) fn nested(&self, table: OpRef<'_>) -> Self {
        let (cx, attrs) = (&self.cx, table.attrs());
        let layout = DataLayout::stated_in(cx, attrs).map(Arc::new);
        let width = stated_index_width(cx, attrs).or(layout.as_ref().map(|layout| layout.index_width()));
        let mut inner = Self {
            index: width.filter(|_| !self.is_index_fixed).map_or(self.index, |width| cx.int_type(width)),
            layout: layout.unwrap_or_else(|| self.layout.clone()),
            triple: statement(cx, attrs, TRIPLE).or_else(|| self.triple.clone()),
            module_attrs: attrs,
            ..self.clone()
        };
        if let Some(Configure(configure)) = table.opcode().hook() {
            configure(&mut inner, table);
        }
        inner
    }

    /// Whether the pass has a boolean option switched on.
    pub fn is_on(&self, option: &str) -> bool {
        self.switches.contains(&option)
    }

    /// The value of an option that is a number, if it was given.
    pub fn number(&self, option: &str) -> Option<u32> {
        self.numbers.iter().find(|given| given.0 == option).map(|given| given.1)
    }

    /// The first part of the triple, such as `x86_64` or `nvptx64`.
    pub fn architecture(&self) -> &str {
        self.triple.as_deref().map_or(std::env::consts::ARCH, |triple| triple.split('-').next().unwrap_or(triple))
    }

    /// C's `size_t`.
    pub fn size_type(&self) -> Type {
        self.cx.int_type(self.layout.offset_width(0))
    }

    /// The address space that a memref's memory space stands for.
    pub fn address_space(&self, memory_space: Attr) -> Option<u32> {
        if let Some(number) = self.cx.as_u64(memory_space) {
            return u32::try_from(number).ok().filter(|&space| space < 1 << 24);
        }
        let dialect = self.cx.registry().dialect_of(self.cx.dialect_attr_name(memory_space)?.as_bytes())?;
        (dialect.hook::<AddressSpace>()?.0)(self, memory_space)
    }

    /// The LLVM type that stands for a type. A float that LLVM lacks becomes an integer of its width, and a vector of
    /// several dimensions becomes nested arrays of vectors.
    pub fn lower_type(&self, ty: Type) -> Attempt<Type> {
        let cx = &self.cx;
        Ok(match *cx.type_data(ty) {
            TypeData::Int(width, _) => cx.int_type(width),
            TypeData::Index => self.index,
            TypeData::Float(kind) if !kind.is_llvm() => cx.int_type(kind.width()),
            TypeData::Vector { ref shape, element } => {
                let (&last, outer) = shape.split_last().unwrap_or((&(1, false), &[]));
                if outer.len() > limits::NESTING || outer.iter().any(|&(_, scalable)| scalable) {
                    return Err(hints::unknown_type(cx, ty));
                }
                let row = cx.ty(TypeData::Vector { shape: [last].into(), element: self.lower_type(element)? });
                outer.iter().rfold(row, |inner, &(len, _)| cx.array_type(len, inner))
            }
            TypeData::Complex(part) => cx.struct_type(&[self.lower_type(part)?; 2]),
            TypeData::Function { .. } => Type::PTR,
            TypeData::MemRef { .. }
            | TypeData::Dialect { .. }
            | TypeData::Tensor { .. }
            | TypeData::Tuple(_)
            | TypeData::None
            | TypeData::Foreign(_) => {
                let mut hooks = cx.registry().dialects().filter_map(|dialect| dialect.hook::<LowerType>());
                return hooks.find_map(|hook| hook.0(self, ty)).unwrap_or_else(|| Err(hints::unknown_type(cx, ty)));
            }
            _ => ty,
        })
    }

    /// The value of a constant, with scalars of the lowered type and, for a vector of rank 0, one dimension.
    pub fn lower_constant(&self, value: Attr) -> Attempt<Attr> {
        let cx = &self.cx;
        let Some(old) = cx.attr_type(value) else { return Ok(value) };
        let old_scalar = cx.scalar_type(old);
        let Some(old_width) = cx.scalar_width(old_scalar) else { return Ok(value) };
        let scalar = self.lower_type(old_scalar)?;
        let width = cx.scalar_width(scalar).unwrap_or(old_width);
        let resize =
            |bits: &Int| bits.to_i64().filter(|_| width != old_width).map_or(bits.clone(), |n| Int::new(width, n));
        let ty = match cx.type_data(old) {
            TypeData::Vector { shape, .. } if shape.is_empty() => cx.vector_type(1, scalar),
            _ => cx.with_scalar_type(old, scalar),
        };
        Ok(match *cx.attr_data(value) {
            _ if ty == old => value,
            AttrData::Int(ref bits, _) | AttrData::Float(ref bits, _) => cx.attr(AttrData::Int(resize(bits), ty)),
            AttrData::Dense(_, ref bytes) => {
                let scalars = bytes.chunks(old_width.div_ceil(8).max(1) as usize);
                let resized =
                    scalars.flat_map(|bytes| resize(&Int::from_bytes(old_width, bytes)).bytes().collect::<Vec<_>>());
                cx.dense_attr(ty, width.div_ceil(8) as usize, &resized.collect::<Vec<_>>())
            }
            AttrData::Sparse { indices, values, .. } => {
                cx.attr(AttrData::Sparse { ty, indices, values: self.lower_constant(values)? })
            }
            AttrData::Resource(_, name) if width == old_width => cx.attr(AttrData::Resource(ty, name)),
            _ => return Err(Diagnostic::error(format!("cannot narrow or widen a resource of type {}", show(cx, old)))),
        })
    }
}
