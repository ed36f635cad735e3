//! The workarounds that let MLIR's files hold all of an LLVM module. `docs/format.md` specifies them.

mod declarations;
mod in_locations;
mod late;
mod records;
mod references;
mod shields;

use cranelift_entity::EntitySet;
use rayon::prelude::*;

#[cfg(feature = "llvm")]
pub(crate) use self::{late::bridge, records::unpack as unpack_records, shields::RT_BITS};
use super::key;
use crate::ir::def::Traits;
use crate::ir::{Attr, Body, FORMAT_VERSION, Module, NewOp, Op, OpRef, Opcode, Packing, Type, Value};
use crate::threads::Spares;

pub(super) static PACKING: Packing = Packing { is_needed, pack, unpack };

/// A module with no more ops than this is not worth the threads.
const SMALL: usize = 1 << 13;

/// The ops of a body that have another form in a file.
#[derive(Default)]
struct Found {
    records: Vec<Op>,
    landing_pads: Vec<Op>,
    /// The constants that need a shield, or the shields.
    shields: Vec<Op>,
    /// The ops whose attributes have numbers for nodes.
    referring: Vec<Op>,
}

/// The dictionaries of attributes that are known to have none of `rt`'s. Most ops share theirs with many others.
#[derive(Default)]
struct Plain(EntitySet<Attr>);

impl Plain {
    #[inline]
    fn excludes(&mut self, op: OpRef<'_>) -> bool {
        if self.0.contains(op.attrs()) {
            return false;
        }
        let cx = op.context();
        let has_ours = cx.entries(op.attrs()).iter().any(|entry| cx.bytes(entry.0).starts_with(b"rt."));
        if !has_ours {
            self.0.insert(op.attrs());
        }
        has_ours
    }
}

/// Runs `work` on each body, and says whether it held for any.
fn each_body<T: Send>(
    module: &mut Module,
    new: impl Fn() -> T + Sync,
    work: impl Fn(&mut T, &mut Body) -> bool + Sync + Send,
) -> bool {
    if module.bodies.iter().map(Body::op_count).sum::<usize>() > SMALL {
        let states = Spares::new();
        let held = module.bodies.par_iter_mut().map_init(|| states.lend(&new), |state, body| work(state, body));
        return held.reduce(|| false, |a, b| a | b);
    }
    let (mut state, mut any) = (new(), false);
    for body in &mut module.bodies {
        any |= work(&mut state, body);
    }
    any
}

fn to_pack(body: &Body, is_imported: bool, plain: &mut Plain) -> Found {
    let mut found = Found::default();
    for op in body.walk() {
        match op.opcode() {
            Opcode::DebugRecord => found.records.push(op.id()),
            Opcode::LandingPad if op.has_attr(key::RT_MD) => found.landing_pads.push(op.id()),
            Opcode::AddressOf | Opcode::Constant | Opcode::Poison | Opcode::ExtractValue | Opcode::Gep
                if is_imported && plain.excludes(op) && shields::is_needed(op) =>
            {
                found.shields.push(op.id());
            }
            _ => {}
        }
    }
    found
}

fn is_needed(module: &Module) -> bool {
    let (is_imported, mut plain) = (module.is_imported(), Plain::default());
    module.bodies.iter().any(|body| {
        let Found { records, landing_pads, shields, .. } = to_pack(body, is_imported, &mut plain);
        !records.is_empty() || !landing_pads.is_empty() || !shields.is_empty() || body.has_annotated_args()
    })
}

fn pack(module: &mut Module) {
    let is_imported = module.is_imported();
    let needs_locations =
        each_body(module, Default::default, |(plain, spellings): &mut (Plain, records::Spellings), body| {
            let found = to_pack(body, is_imported, plain);
            let has_fields =
                records::pack(body, &found.records, spellings) | in_locations::pack(body, &found.landing_pads);
            shields::add(body, &found.shields);
            has_fields
        });
    if needs_locations && module.attr(key::RT_LOCATIONS).is_none() {
        mark_locations(module);
    }
}

/// Says that locations carry a part of the module, in a way that shows whether a tool has dropped them.
pub(crate) fn mark_locations(module: &mut Module) {
    let cx = module.context().clone();
    module.set_attr(key::RT_LOCATIONS, Some(Attr::UNIT));
    module.loc =
        cx.with_loc_fields(module.loc, cx.with_entry(cx.loc_fields(module.loc), key::RT_LOCATIONS, Some(Attr::UNIT)));
}

/// Whether the module is from a file whose locations a tool has dropped, and with them a part of the debug info.
#[cfg(feature = "llvm")]
pub(crate) fn has_lost_locations(module: &Module) -> bool {
    let cx = module.context();
    module.attr(key::RT_LOCATIONS).is_some() && cx.entry(cx.loc_fields(module.loc), key::RT_LOCATIONS).is_none()
}

fn unpack(module: &mut Module) {
    let cx = module.context().clone();
    if module.attr(key::RT_IMPORTED).and_then(|version| cx.as_i64(version)).is_some_and(|version| version > 0) {
        module.set_attr(key::RT_IMPORTED, Some(cx.int_attr(Type::I64, FORMAT_VERSION)));
    }
    module.attrs = references::in_module(&cx, module.attrs);
    let has_fields = has_fields_in_locations(module);
    each_body(
        module,
        || Unpacker { has_fields, ..Unpacker::default() },
        |unpacker, body| {
            unpacker.unpack(body);
            false
        },
    );
}

/// In other text, a dictionary in a location is the user's own.
fn has_fields_in_locations(module: &Module) -> bool {
    module.is_imported() || module.attr(key::RT_LOCATIONS).is_some()
}

/// Unpacks body after body of one module.
#[derive(Default)]
pub(crate) struct Unpacker {
    has_fields: bool,
    plain: Plain,
    references: references::Known,
    records: records::Known,
}

impl Unpacker {
    #[cfg(feature = "llvm")]
    pub(crate) fn new(module: &Module) -> Self {
        Self { has_fields: has_fields_in_locations(module), ..Self::default() }
    }

    pub(crate) fn unpack(&mut self, body: &mut Body) {
        let found = to_unpack(body, &mut self.plain);
        self.references.convert(body, &found.referring);
        shields::remove(body, &found.shields);
        records::unpack_with(body, &found.records, &mut self.records);
        if self.has_fields {
            in_locations::unpack(body, &found.landing_pads);
        }
    }
}

fn to_unpack(body: &Body, plain: &mut Plain) -> Found {
    let mut found = Found::default();
    for op in body.walk() {
        match op.opcode() {
            Opcode::DbgValue | Opcode::DbgDeclare | Opcode::DbgLabel => found.records.push(op.id()),
            Opcode::LandingPad => found.landing_pads.push(op.id()),
            _ => {}
        }
        if plain.excludes(op) {
            let list = if shields::is_shield(op) { &mut found.shields } else { &mut found.referring };
            list.push(op.id());
        }
    }
    found
}

fn insert_before(body: &mut Body, next: Op, new: NewOp<'_>, ty: Type) -> Value {
    let (op, result) = (body.create_op(new), body.create_value(ty));
    body.attach_result(op, result);
    body.move_op(op, body.op(next).block().expect("the op is in a block"), Some(next));
    result
}

/// The poison values that fill the operands for which a record has nothing.
#[derive(Default)]
struct Poisons(rustc_hash::FxHashMap<(Op, Type), Value>);

impl Poisons {
    /// One that `user` can see: among the constants that start its function.
    fn get(&mut self, body: &mut Body, user: Op, ty: Type) -> Value {
        let owner = std::iter::successors(body.op(user).parent(), |op| op.parent()).find(|op| op.is(Traits::ISOLATED));
        let Some((owner, entry)) = owner.and_then(|owner| Some((owner.id(), owner.blocks().next()?))) else {
            return insert_before(body, user, NewOp::new(Opcode::Poison), ty);
        };
        *self.0.entry((owner, ty)).or_insert_with(|| {
            let is_constant =
                |op: &OpRef<'_>| op.is(Traits::CONSTANT) || op.flags().contains(crate::ir::Flags::CONSTANT);
            let is_wanted = |op: &OpRef<'_>| {
                op.opcode() == Opcode::Poison && op.attrs() == Attr::EMPTY_DICT && op.result_type() == ty
            };
            let known = body.ops(entry).take_while(is_constant).find(is_wanted).and_then(OpRef::result);
            let next = body.ops(entry).find(|op| !is_constant(op)).map_or(user, OpRef::id);
            known.unwrap_or_else(|| insert_before(body, next, NewOp::new(Opcode::Poison), ty))
        })
    }
}
