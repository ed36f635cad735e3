//! Affine expressions, maps and sets. They hold no names, so `(i) -> (i + 1)` equals `(d0) -> (d0 + 1)`.

use super::{Attr, AttrData, Context};

/// What combines two [`AffineExpr`]s. A difference is a sum with a term times -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`, whose result has the sign of the divisor.
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOp {
    /// The result for two numbers, unless it overflows or the divisor is not valid.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let floor = |lhs: i64| Some(lhs.checked_div(rhs)? - i64::from(lhs % rhs != 0 && (lhs < 0) != (rhs < 0)));
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => floor(lhs),
            Self::CeilDiv => floor(lhs.checked_neg()?)?.checked_neg(),
        }
    }
}

/// An integer expression over the dimensions and symbols of a map or a set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// A number.
    Constant(i64),
    /// `d0`, `d1` and so on.
    Dimension(u32),
    /// `s0`, `s1` and so on.
    Symbol(u32),
    /// Two expressions, which [`AffineExpr::binary`] combines.
    Binary(AffineOp, Box<[AffineExpr; 2]>),
}

impl AffineExpr {
    /// `lhs op rhs`, with constants folded and moved to the right.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
        match (op, lhs, rhs) {
            (_, Self::Constant(a), Self::Constant(b)) if let Some(result) = op.apply(a, b) => Self::Constant(result),
            (Add | Mul, lhs @ Self::Constant(_), rhs) if rhs.as_constant().is_none() => Self::binary(op, rhs, lhs),
            (Add, lhs, Self::Constant(0)) | (Mul | FloorDiv | CeilDiv, lhs, Self::Constant(1)) => lhs,
            (Mul, _, Self::Constant(0)) | (Mod, _, Self::Constant(1)) => Self::Constant(0),
            (Add | Mul, Self::Binary(inner, parts), Self::Constant(b))
                if inner == op
                    && let Some(both) = parts[1].as_constant().and_then(|a| op.apply(a, b)) =>
            {
                let [rest, _] = *parts;
                Self::binary(op, rest, Self::Constant(both))
            }
            (_, lhs, rhs) => Self::Binary(op, Box::new([lhs, rhs])),
        }
    }

    /// The number, if it is one.
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Constant(number) = *self { Some(number) } else { None }
    }

    /// Whether no dimension is in it.
    pub fn is_symbolic(&self) -> bool {
        match self {
            Self::Dimension(_) => false,
            Self::Binary(_, parts) => parts.iter().all(Self::is_symbolic),
            _ => true,
        }
    }

    /// The expression with each dimension and symbol replaced by what `replace` gives for it.
    pub fn substituted(&self, replace: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Constant(_) => self.clone(),
            Self::Binary(op, parts) => Self::binary(*op, parts[0].substituted(replace), parts[1].substituted(replace)),
            leaf => replace(leaf),
        }
    }
}

/// `affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// How many dimensions it takes.
    pub dimensions: u32,
    /// How many symbols it takes.
    pub symbols: u32,
    /// What it gives.
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    /// The map that gives each of its dimensions.
    pub fn identity(dimensions: u32) -> Self {
        Self { dimensions, symbols: 0, results: (0..dimensions).map(AffineExpr::Dimension).collect() }
    }

    /// Whether it gives each of its dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dimensions).map(AffineExpr::Dimension))
    }
}

/// How a constraint of an [`AffineSet`] compares its expression with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineRelation {
    /// `== 0`
    Zero,
    /// `>= 0`
    NotNegative,
}

/// `affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineSet {
    /// Gives the expression of each constraint.
    pub map: AffineMap,
    /// What each of those must be.
    pub relations: Vec<AffineRelation>,
}

impl Context {
    /// An affine map as an attribute.
    pub fn affine_map_attr(&self, map: AffineMap) -> Attr {
        self.attr(AttrData::AffineMap(Box::new(map)))
    }

    /// An affine set as an attribute.
    pub fn affine_set_attr(&self, set: AffineSet) -> Attr {
        self.attr(AttrData::AffineSet(Box::new(set)))
    }

    /// The map that an attribute holds.
    pub fn as_affine_map(&self, attr: Attr) -> Option<&AffineMap> {
        if let AttrData::AffineMap(map) = self.attr_data(attr) { Some(map) } else { None }
    }

    /// The set that an attribute holds.
    pub fn as_affine_set(&self, attr: Attr) -> Option<&AffineSet> {
        if let AttrData::AffineSet(set) = self.attr_data(attr) { Some(set) } else { None }
    }
}
