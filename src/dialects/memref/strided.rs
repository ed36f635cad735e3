//! Where a memref's elements are. In a size, stride or offset, `None` means that only the running program knows.

use super::key;
use super::ops::{DYNAMIC, VIEW_LISTS};
use crate::ir::{AffineExpr, AffineOp, Attr, AttrData, Context, Type, TypeData};

/// Element `[i, j]` is `offset + i * strides[0] + j * strides[1]` elements after the aligned pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub offset: Option<i64>,
    pub strides: Vec<Option<i64>>,
}

fn sum(a: Option<i64>, b: Option<i64>) -> Option<i64> {
    a?.checked_add(b?)
}

pub(super) fn product(a: Option<i64>, b: Option<i64>) -> Option<i64> {
    if a == Some(0) || b == Some(0) { Some(0) } else { a?.checked_mul(b?) }
}

/// An expression as a coefficient for each dimension and a term with none, if it is linear in the dimensions.
fn linear(expr: &AffineExpr, rank: usize) -> Option<Layout> {
    let offset_only = |offset| Layout { offset, strides: vec![Some(0); rank] };
    let (op, [lhs, rhs]) = match expr {
        AffineExpr::Binary(op @ (AffineOp::Add | AffineOp::Mul), parts) => (*op, &**parts),
        &AffineExpr::Dimension(position) => {
            let strides = (0..rank).map(|at| Some((at == position as usize).into())).collect();
            return Some(Layout { offset: Some(0), strides });
        }
        _ => return expr.is_symbolic().then(|| offset_only(expr.as_constant())),
    };
    let (a, b) = (linear(lhs, rank)?, linear(rhs, rank)?);
    if op == AffineOp::Add {
        let strides = a.strides.iter().zip(b.strides).map(|(&a, b)| sum(a, b)).collect();
        return Some(Layout { offset: sum(a.offset, b.offset), strides });
    }
    let (term, factor) = if rhs.is_symbolic() { (a, b.offset) } else { (b, a.offset) };
    let strides = term.strides.iter().map(|&stride| product(stride, factor)).collect();
    Some(Layout { offset: product(term.offset, factor), strides })
}

/// The parts of a memref type.
#[derive(Clone, Debug)]
pub(crate) struct MemRef {
    pub is_ranked: bool,
    /// Empty if it is unranked.
    pub sizes: Vec<Option<i64>>,
    pub element: Type,
    /// `None` if it is not strided.
    pub layout: Option<Layout>,
    /// How many values an allocation must give the layout.
    pub symbols: usize,
    /// Whether the rows follow each other with no gap, whatever the offset is.
    pub is_contiguous: bool,
    pub space: Option<Attr>,
}

impl MemRef {
    pub(crate) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let TypeData::MemRef { ref shape, element, layout, space } = *cx.type_data(ty) else { return None };
        let sizes: Vec<_> = shape.iter().flatten().map(|size| i64::try_from((*size)?).ok()).collect();
        let dense = row_major(&sizes);
        let (is_ranked, layout_data) = (shape.is_some(), layout.map(|layout| cx.attr_data(layout)));
        let plain =
            Self { is_ranked, sizes, element, layout: Some(dense.clone()), symbols: 0, is_contiguous: true, space };
        let (layout, symbols) = match layout_data {
            None => return Some(plain),
            Some(AttrData::Strided { strides, offset }) => {
                let symbols = strides.iter().chain([offset]).filter(|part| part.is_none()).count();
                (Some(Layout { offset: *offset, strides: strides.to_vec() }), symbols)
            }
            Some(AttrData::AffineMap(map)) => match &map.results[..] {
                _ if map.is_identity() => return Some(plain),
                [only] => (linear(only, plain.rank()), map.symbols as usize),
                _ => (None, map.symbols as usize),
            },
            Some(_) => (None, 0),
        };
        let layout = layout.filter(|layout| layout.strides.len() == plain.rank());
        let is_dense = |layout: &Layout| layout.strides == dense.strides && !layout.strides.contains(&None);
        Some(Self { is_contiguous: layout.as_ref().is_some_and(is_dense), layout, symbols, ..plain })
    }

    pub(crate) fn rank(&self) -> usize {
        self.sizes.len()
    }

    pub(crate) fn dynamic_sizes(&self) -> usize {
        self.sizes.iter().filter(|size| size.is_none()).count()
    }

    pub(crate) fn has_static_shape(&self) -> bool {
        self.is_ranked && !self.sizes.contains(&None)
    }
}

/// The type of the constant that fills a memref.
pub(crate) fn tensor_like(cx: &Context, memref: Type) -> Type {
    let TypeData::MemRef { ref shape, element, .. } = *cx.type_data(memref) else { return memref };
    cx.ty(TypeData::Tensor { shape: shape.clone(), element, encoding: None })
}

fn row_major(sizes: &[Option<i64>]) -> Layout {
    let mut strides = vec![Some(1); sizes.len()];
    for at in (1..sizes.len()).rev() {
        // MLIR makes no claim about the strides that are outside an empty dimension.
        strides[at - 1] = product(strides[at], sizes[at].filter(|&size| size != 0));
    }
    Layout { offset: Some(0), strides }
}

/// What is static in the lists of a `memref.subview` or `memref.reinterpret_cast`.
pub(crate) struct View {
    pub offsets: Vec<Option<i64>>,
    pub sizes: Vec<Option<i64>>,
    pub strides: Vec<Option<i64>>,
}

impl View {
    pub(crate) fn of(cx: &Context, attrs: Attr) -> Self {
        let [offsets, sizes, strides] = VIEW_LISTS.map(|name| {
            let numbers = cx.entry(attrs, name).map_or(&[][..], |list| cx.numbers(list));
            numbers.iter().map(|&number| (number != DYNAMIC).then_some(number)).collect()
        });
        Self { offsets, sizes, strides }
    }

    /// How many operands each list takes.
    pub(crate) fn operand_counts(&self) -> [usize; 3] {
        [&self.offsets, &self.sizes, &self.strides].map(|list| list.iter().filter(|item| item.is_none()).count())
    }

    /// The layout of this subview of `source`, before any dimension is dropped.
    pub(crate) fn sliced(&self, source: &Layout) -> Layout {
        let scaled = |list: &[Option<i64>]| list.iter().zip(&source.strides).map(|(&a, &b)| product(a, b)).collect();
        let (starts, strides): (Vec<_>, _) = (scaled(&self.offsets), scaled(&self.strides));
        Layout { offset: starts.into_iter().fold(source.offset, sum), strides }
    }

    /// The dimensions that a subview of type `result` keeps, if it drops only those of size 1.
    pub(crate) fn kept_dimensions(&self, sliced: &Layout, result: &MemRef) -> Option<Vec<usize>> {
        let mut wanted = result.sizes.iter().zip(&result.layout.as_ref()?.strides).peekable();
        let mut kept = Vec::new();
        for (at, dimension) in self.sizes.iter().zip(&sliced.strides).enumerate() {
            match wanted.next_if_eq(&dimension) {
                Some(_) => kept.push(at),
                None if *dimension.0 == Some(1) => {}
                None => return None,
            }
        }
        wanted.next().is_none().then_some(kept)
    }
}

/// The lists of dimensions in the `reassociation` of an op that expands or collapses a shape.
pub(crate) fn groups(cx: &Context, attrs: Attr) -> Vec<Vec<usize>> {
    let dimension = |&number: &Attr| cx.as_u64(number).map_or(usize::MAX, |number| number as usize);
    let lists = cx.entry(attrs, key::REASSOCIATION).map_or(&[][..], |lists| cx.items(lists));
    lists.iter().map(|&list| cx.items(list).iter().map(dimension).collect()).collect()
}

/// For each dimension of a `memref.transpose`, the one of its source. `None` if its map is no permutation.
pub(crate) fn permutation(cx: &Context, attrs: Attr) -> Option<Vec<usize>> {
    let map = cx.as_affine_map(cx.entry(attrs, key::PERMUTATION)?)?;
    let dimension =
        |result: &AffineExpr| if let AffineExpr::Dimension(at) = *result { Some(at as usize) } else { None };
    let order: Vec<_> = map.results.iter().map(dimension).collect::<Option<_>>()?;
    let mut sorted = order.clone();
    sorted.sort_unstable();
    (map.symbols == 0 && sorted.into_iter().eq(0..map.dimensions as usize)).then_some(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(map: &str) -> Option<Layout> {
        let cx = Context::new();
        MemRef::of(&cx, cx.parse_type(&format!("memref<4x4xf32, affine_map<{map}>>")).unwrap())?.layout
    }

    #[test]
    fn linear_maps_have_strides() {
        let expected = |offset, strides: &[_]| Some(Layout { offset, strides: strides.to_vec() });
        assert_eq!(layout("(i, j) -> (4 * (i + 2) - j)"), expected(Some(8), &[Some(4), Some(-1)]));
        assert_eq!(layout("(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1)"), expected(None, &[None, Some(1)]));
    }

    #[test]
    fn other_maps_have_none() {
        for map in ["(i, j) -> (j, i)", "(i, j) -> (i floordiv 2 + j)"] {
            assert_eq!(layout(map), None, "{map}");
        }
    }
}
