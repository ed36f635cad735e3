//! Affine maps, sets and expressions.

use super::Printer;
use crate::ir::{AffineExpr, AffineMap, AffineOp, AffineRelation, AffineSet};
use crate::text::with_stack;

/// Writes a dimension or a symbol.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Printer<'a>, &AffineExpr);

/// `-expr`, if that is simpler than `expr`.
fn subtracted(expr: &AffineExpr) -> Option<AffineExpr> {
    let factor = match expr {
        AffineExpr::Binary(AffineOp::Mul, parts) => &parts[1],
        other => other,
    };
    let is_negative = factor.as_constant().is_some_and(|number| number < 0 && number != i64::MIN);
    is_negative.then(|| AffineExpr::binary(AffineOp::Mul, expr.clone(), AffineExpr::Constant(-1)))
}

impl<'a> Printer<'a> {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.text("affine_map<");
        self.bare_affine_map(map);
        self.text(">");
    }

    /// `(d0)[s0] -> (d0 + s0)`, without `affine_map<…>` around it.
    pub fn bare_affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs(map);
        self.text(" -> ");
        self.enclosed(b"()", &map.results, |printer, result| printer.affine_expr(result, &mut Self::affine_name));
    }

    pub(super) fn affine_set(&mut self, set: &AffineSet) {
        self.text("affine_set<");
        self.affine_inputs(&set.map);
        self.text(" : ");
        self.enclosed(b"()", set.map.results.iter().zip(&set.relations), |printer, (expr, &relation)| {
            printer.affine_expr(expr, &mut Self::affine_name);
            printer.text(if relation == AffineRelation::Zero { " == 0" } else { " >= 0" });
        });
        self.text(">");
    }

    fn affine_inputs(&mut self, map: &AffineMap) {
        self.enclosed(b"()", 0..map.dimensions, |printer, at| printer.affine_name(&AffineExpr::Dimension(at)));
        if map.symbols > 0 {
            self.enclosed(b"[]", 0..map.symbols, |printer, at| printer.affine_name(&AffineExpr::Symbol(at)));
        }
    }

    fn affine_name(&mut self, leaf: &AffineExpr) {
        if let AffineExpr::Dimension(position) | AffineExpr::Symbol(position) = *leaf {
            self.text(if matches!(leaf, AffineExpr::Symbol(_)) { "s" } else { "d" });
            self.unsigned(position);
        }
    }

    /// An affine expression, whose dimensions and symbols `leaf` writes.
    pub fn affine_expr(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'a>) {
        let (op, [lhs, rhs]) = match expr {
            AffineExpr::Constant(number) => return self.signed(*number),
            AffineExpr::Binary(op, parts) => (*op, &**parts),
            _ => return leaf(self, expr),
        };
        let word = match op {
            AffineOp::Add => return with_stack(|| self.affine_sum(lhs, rhs, leaf)),
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        self.affine_operand(lhs, matches!(lhs, AffineExpr::Binary(..)), leaf);
        self.text(word);
        self.affine_operand(rhs, matches!(rhs, AffineExpr::Binary(..)), leaf);
    }

    fn affine_sum(&mut self, lhs: &AffineExpr, rhs: &AffineExpr, leaf: Leaf<'_, 'a>) {
        self.affine_expr(lhs, leaf);
        let opposite = subtracted(rhs);
        self.text(if opposite.is_some() { " - " } else { " + " });
        let term = opposite.as_ref().unwrap_or(rhs);
        self.affine_operand(term, matches!(term, AffineExpr::Binary(AffineOp::Add, _)), leaf);
    }

    fn affine_operand(&mut self, expr: &AffineExpr, needs_parentheses: bool, leaf: Leaf<'_, 'a>) {
        self.text(if needs_parentheses { "(" } else { "" });
        with_stack(|| self.affine_expr(expr, leaf));
        self.text(if needs_parentheses { ")" } else { "" });
    }
}
