//! Affine maps, sets and expressions.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser, error, fail, shown, too_deep};
use crate::ir::{AffineExpr, AffineMap, AffineOp, AffineRelation, AffineSet, Attr, limits};

/// Reads a dimension or a symbol, in whatever way the text names those.
pub type AffineLeaf<'l, 'a> = &'l mut dyn FnMut(&mut Parser<'a>) -> Parsed<AffineExpr>;

/// An expression, with a bound on the height of its tree.
type Measured = (AffineExpr, usize);

fn negated(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOp::Mul, expr, AffineExpr::Constant(-1))
}

impl<'a> Parser<'a> {
    /// `(d0)[s0] -> (d0 + s0)` inside `affine_map<…>`.
    pub fn affine_map(&mut self) -> Parsed<Attr> {
        let (mut map, names) = self.affine_inputs()?;
        self.expect_text("->")?;
        map.results = self.list(b"()", |parser| parser.affine_expr(&mut |parser| parser.affine_name(&names)))?;
        Ok(self.cx.affine_map_attr(map))
    }

    /// `(d0)[s0] : (d0 >= s0)` inside `affine_set<…>`.
    pub(super) fn affine_set(&mut self) -> Parsed<Attr> {
        let ((mut map, names), mut relations) = (self.affine_inputs()?, Vec::new());
        self.expect(b':')?;
        self.enclosed(b"()", |parser| {
            let (expr, relation) = parser.affine_constraint(&mut |parser| parser.affine_name(&names))?;
            map.results.push(expr);
            relations.push(relation);
            Ok(())
        })?;
        Ok(self.cx.affine_set_attr(AffineSet { map, relations }))
    }

    fn affine_constraint(&mut self, leaf: AffineLeaf<'_, 'a>) -> Parsed<(AffineExpr, AffineRelation)> {
        let lhs = self.affine_expr(leaf)?;
        let Some(mark @ (b'>' | b'<' | b'=')) = Some(self.peek()).filter(|&mark| self.eat(mark) && self.eat(b'='))
        else {
            return Err(self.expected("'==', '<=' or '>=' in an affine constraint"));
        };
        let rhs = self.affine_expr(leaf)?;
        let (larger, smaller) = if mark == b'<' { (rhs, lhs) } else { (lhs, rhs) };
        let relation = if mark == b'=' { AffineRelation::Zero } else { AffineRelation::NotNegative };
        Ok((AffineExpr::binary(AffineOp::Add, larger, negated(smaller)), relation))
    }

    /// `(i, j)[n]`: a map with no results yet, and what each name stands for.
    fn affine_inputs(&mut self) -> Parsed<(AffineMap, FxHashMap<&'a [u8], AffineExpr>)> {
        let mut names = FxHashMap::default();
        let mut declare = |parser: &mut Self, pair, make: fn(u32) -> AffineExpr| {
            let mut count = 0;
            parser.enclosed(pair, |parser| {
                let (start, name) = (parser.at, parser.word("bare identifier")?);
                if names.insert(name, make(count)).is_some() {
                    return fail(start, format!("redefinition of identifier '{}'", shown(name)));
                }
                count += 1;
                Ok(())
            })?;
            Parsed::Ok(count)
        };
        let dimensions = declare(self, b"()", AffineExpr::Dimension)?;
        let symbols = if self.peek() == b'[' { declare(self, b"[]", AffineExpr::Symbol)? } else { 0 };
        Ok((AffineMap { dimensions, symbols, results: Vec::new() }, names))
    }

    fn affine_name(&mut self, names: &FxHashMap<&'a [u8], AffineExpr>) -> Parsed<AffineExpr> {
        let (start, name) = (self.at, self.word("affine expression")?);
        names.get(name).cloned().ok_or_else(|| error(start, format!("use of undeclared identifier '{}'", shown(name))))
    }

    /// An affine expression, whose dimensions and symbols `leaf` reads.
    pub fn affine_expr(&mut self, leaf: AffineLeaf<'_, 'a>) -> Parsed<AffineExpr> {
        Ok(self.affine_sum(leaf)?.0)
    }

    fn affine_sum(&mut self, leaf: AffineLeaf<'_, 'a>) -> Parsed<Measured> {
        let mut total = self.affine_product(leaf)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            let start = self.at;
            self.take(1);
            let (term, height) = self.affine_product(leaf)?;
            let term = if sign == b'-' { (negated(term), height + 1) } else { (term, height) };
            total = combined(start, AffineOp::Add, total, term)?;
        }
        Ok(total)
    }

    fn affine_product(&mut self, leaf: AffineLeaf<'_, 'a>) -> Parsed<Measured> {
        const WORDS: [(&str, AffineOp); 3] =
            [("mod", AffineOp::Mod), ("floordiv", AffineOp::FloorDiv), ("ceildiv", AffineOp::CeilDiv)];
        let mut total = self.affine_factor(leaf)?;
        loop {
            let start = self.at;
            let op = match WORDS.into_iter().find(|(word, _)| self.eat_word(word)) {
                Some((_, op)) => op,
                None if self.eat(b'*') => AffineOp::Mul,
                None => return Ok(total),
            };
            let factor = self.affine_factor(leaf)?;
            if !factor.0.is_symbolic() && (op != AffineOp::Mul || !total.0.is_symbolic()) {
                return fail(start, "non-affine expression: a factor or divisor must be a constant or symbolic");
            }
            total = combined(start, op, total, factor)?;
        }
    }

    fn affine_factor(&mut self, leaf: AffineLeaf<'_, 'a>) -> Parsed<Measured> {
        match self.peek() {
            b'(' => self.nested(|parser| parser.within(b"()", |parser| parser.affine_sum(leaf))),
            b'-' if !self.byte(self.at + 1).is_ascii_digit() => {
                self.take(1);
                let (inner, height) = self.nested(|parser| parser.affine_factor(leaf))?;
                Ok((negated(inner), height + 1))
            }
            _ if self.at_number() => Ok((AffineExpr::Constant(self.signed_integer()?), 1)),
            _ => Ok((leaf(self)?, 1)),
        }
    }

    fn signed_integer(&mut self) -> Parsed<i64> {
        Ok(self.scalar(crate::ir::Type::INDEX)?.to_i64().unwrap_or_default())
    }
}

/// Whatever walks an expression recurses, so its height is bounded as other nesting is.
fn combined(offset: usize, op: AffineOp, lhs: Measured, rhs: Measured) -> Parsed<Measured> {
    let height = lhs.1.max(rhs.1) + 1;
    if height > limits::NESTING { Err(too_deep(offset)) } else { Ok((AffineExpr::binary(op, lhs.0, rhs.0), height)) }
}
