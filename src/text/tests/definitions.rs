//! Definitions are read when first used, so this uses every one.

use crate::ir::def::format::{Piece, Spaced};
use crate::ir::def::signature::Term;
use crate::ir::def::{Constraint, Kind, Registry, Storage};
use crate::ir::{AffineExpr, AffineOp, Context, Opcode};
use crate::text::Directives;
use crate::text::syntax::default_value;

fn check_constraint(cx: &Context, constraint: &Constraint) {
    match constraint {
        Constraint::Exactly(text) => _ = cx.defined_type(text),
        Constraint::AnyOf(parts) => parts.iter().for_each(|part| check_constraint(cx, part)),
        _ => {}
    }
}

fn check_kind(opcode: Opcode, kind: &Kind) {
    let name = match *kind {
        Kind::Dialect(name) => name,
        Kind::Enum(cases) if let Storage::Dialect(name) = cases.storage => name,
        Kind::ArrayOf(inner) | Kind::Called(_, inner) => return check_kind(opcode, inner),
        _ => return,
    };
    assert!(Registry::standard().attribute(name.as_bytes()).is_some(), "{opcode:?} names the unknown #{name}");
}

fn check_pieces(opcode: Opcode, pieces: &[Spaced]) {
    for Spaced { piece, .. } in pieces {
        match piece {
            Piece::Directive(name, _) => _ = Directives::find(opcode, name),
            Piece::Optional(present, absent) => [present, absent].iter().for_each(|it| check_pieces(opcode, it)),
            Piece::Clauses(clauses) => clauses.iter().for_each(|clause| check_pieces(opcode, clause)),
            _ => {}
        }
    }
}

#[test]
fn every_definition_is_well_formed() {
    let cx = Context::new();
    for opcode in Registry::standard().opcodes() {
        assert!(opcode == Opcode::Foreign || Opcode::from_name(opcode.name()) == Some(opcode), "{opcode:?}");
        for group in opcode.signature().operands.iter().chain(&opcode.signature().results) {
            if let Term::Of(constraint) | Term::Bind(_, constraint) = &group.term {
                check_constraint(&cx, constraint);
            }
        }
        for property in opcode.def().properties {
            check_kind(opcode, &property.kind);
            let default = default_value(&cx, property);
            assert!(default.is_none_or(|it| crate::verify::has_kind(&cx, it, &property.kind)), "{opcode:?}");
        }
        if let Some(format) = opcode.format() {
            check_pieces(opcode, &format.pieces);
        }
    }
}

#[test]
fn affine_maps_are_values() {
    let cx = Context::new();
    let map = |text: &str| cx.parse_attr(&format!("affine_map<{text}>")).unwrap();
    assert_eq!(map("(d0) -> (d0 + 1)"), map("(i) -> (1 + i)"));
    assert_eq!(map("(i)[n] -> ((i + 2) - 3 + n * 1)"), map("(d0)[s0] -> (d0 - 1 + s0)"));
    assert_ne!(map("(i, j) -> (i)"), map("(i, j) -> (j)"));
    let folded = cx.as_affine_map(map("() -> (-7 floordiv 2, -7 ceildiv 2, -7 mod 2)")).unwrap();
    assert_eq!(folded.results, [-4, -3, 1].map(AffineExpr::Constant));
    assert_eq!(AffineOp::FloorDiv.apply(i64::MIN, -1), None);
    for text in [
        "affine_map<(d0, d1)[s0] -> (d0 - (d1 + s0), (d0 * 2) mod (s0 + 1), d1 * -1, d0 - d1 * 3)>",
        "affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>",
    ] {
        assert_eq!(cx.attr_text(cx.parse_attr(text).unwrap()), text);
    }
    assert!(cx.parse_attr("affine_map<(i, j) -> (i * j)>").unwrap_err().to_string().contains("non-affine"));
}
