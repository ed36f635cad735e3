//! Making functions of code that the runtime calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Frame, Lowerer, constant_again};
use super::debug;
use crate::convert::Attempt;
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{enums, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, Body, Key, NewOp, Op, OpRef, Opcode, Region, Str, Type, Value};

/// What an outlined function takes over from the one that it came from: how code is generated, but no promise about
/// what the code does.
#[rustfmt::skip]
const INHERITED: &[Key] = &[
    key::TARGET_CPU, key::TUNE_CPU, key::TARGET_FEATURES, key::FRAME_POINTER, key::UWTABLE_KIND, key::VSCALE_RANGE,
    key::PREFER_VECTOR_WIDTH, key::RECIPROCAL_ESTIMATES, key::NO_INFS_FP_MATH, key::NO_NANS_FP_MATH,
    key::NO_SIGNED_ZEROS_FP_MATH, key::DENORMAL_FP_MATH, key::DENORMAL_FP_MATH_F32, key::FP_CONTRACT, key::PERSONALITY,
    key::OPTIMIZE_NONE, key::NO_INLINE,
];

/// A function that the runtime calls.
#[derive(Clone, Copy)]
pub(super) struct Callback<'a> {
    /// A word for its name.
    pub purpose: &'static str,
    pub params: &'a [Type],
    /// `i32`, for one that returns zero, or else void.
    pub result: Type,
    /// The parameter that points to a struct, and that struct's fields before the values that the code captures.
    pub record: (usize, &'a [Type]),
}

impl<'a> Callback<'a> {
    /// One that has no result, and uses nothing but its parameters and constants.
    pub const fn helper(purpose: &'static str, params: &'a [Type]) -> Self {
        Self { purpose, params, result: Type::VOID, record: (0, &[]) }
    }
}

/// A function that has been made.
pub(super) struct Outlined {
    pub name: Str,
    /// The struct that it reads.
    pub record: Type,
    /// What the last fields of that are to hold, each with its position.
    captured: Vec<(usize, Value)>,
}

fn ops_in(body: &Body, region: Region) -> impl Iterator<Item = OpRef<'_>> {
    body.blocks(region).flat_map(|block| body.ops(block)).flat_map(OpRef::walk)
}

fn defined_in(body: &Body, region: Region) -> FxHashSet<Value> {
    let regions = ops_in(body, region).flat_map(|op| op.regions()).copied().chain([region]);
    let arguments = regions.flat_map(|region| body.blocks(region)).flat_map(|block| body.block_args(block));
    arguments.chain(ops_in(body, region).flat_map(|op| op.results())).copied().collect()
}

/// The values from outside that a region's code uses, in order. Debug records do not count, so they change no code.
fn used_from_outside(body: &Body, region: Region, inside: &FxHashSet<Value>) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    let inputs = ops_in(body, region).filter(|op| !op.is(Traits::DEBUG)).flat_map(OpRef::inputs);
    inputs.filter(|value| !inside.contains(value) && seen.insert(*value)).collect()
}

/// Makes `ops` use the stand-ins. A debug record goes if it is about a value that is out of reach.
fn redirect(body: &mut Body, ops: &[Op], inside: &FxHashSet<Value>, stand_ins: &FxHashMap<Value, Value>) {
    let mapped = |values: &[Value]| values.iter().map(|it| *stand_ins.get(it).unwrap_or(it)).collect::<Vec<_>>();
    for &op in ops {
        if body.op(op).inputs().all(|value| inside.contains(&value)) {
            continue;
        }
        if body.op(op).inputs().any(|value| !inside.contains(&value) && !stand_ins.contains_key(&value)) {
            body.erase_op(op);
            continue;
        }
        body.set_operands(op, &mapped(body.op(op).operands()));
        for edge in body.op(op).edges().to_vec() {
            body.set_edge_args(edge, &mapped(body.edge_args(edge)));
        }
    }
}

impl Lowerer<'_> {
    /// Makes a function of what `fill` appends, which gets the parameters and may use any value from here.
    pub fn outline(
        &mut self,
        callback: Callback<'_>,
        fill: impl FnOnce(&mut Self, &[Value]) -> Attempt<()>,
    ) -> Attempt<Outlined> {
        let (resume, current) = (self.block(), self.current);
        let region = self.body().add_region(current);
        let (entry, code) = (self.new_block(callback.params), self.new_block(&[]));
        self.body().move_block(entry, region, None);
        let params = self.read().block_args(entry).to_vec();
        let inner = Frame::new(entry, self.frame.descriptions, self.frame.subprogram);
        let outer = std::mem::replace(self.frame, inner);

        self.move_to_end(entry);
        self.enter(code);
        fill(self, &params)?;
        let zero = (callback.result != Type::VOID).then(|| self.int32(0));
        self.ret(zero);

        self.move_to_end(entry);
        let (record, captured) = self.capture(region, params[callback.record.0], callback.record.1)?;
        self.br(code, &[]);
        let name = self.add_function(region, callback);
        *self.frame = outer;
        self.move_to_end(resume);
        Ok(Outlined { name, record, captured })
    }

    /// The address of a new function that captures nothing.
    pub fn helper(
        &mut self,
        callback: Callback<'_>,
        fill: impl FnOnce(&mut Self, &[Value]) -> Attempt<()>,
    ) -> Attempt<Value> {
        let function = self.outline(callback, fill)?;
        debug_assert!(function.captured.is_empty(), "a helper has no struct to read");
        Ok(self.function_address(&function))
    }

    pub fn function_address(&mut self, function: &Outlined) -> Value {
        let cx = self.cx;
        self.address_of(cx.bytes(function.name))
    }

    /// Fills in what a function captures, in the struct at `address`.
    pub fn store_captured(&mut self, function: &Outlined, address: Value) -> Attempt<()> {
        for &(position, value) in &function.captured {
            let (value, place) = (self.lowered(value)?, self.field(function.record, address, position));
            self.store(value, place);
        }
        Ok(())
    }

    /// Makes a region independent of what is around it: it makes constants again, and loads the rest from a struct.
    fn capture(&mut self, region: Region, address: Value, leading: &[Type]) -> Attempt<(Type, Vec<(usize, Value)>)> {
        let inside = defined_in(self.read(), region);
        let ops: Vec<_> = ops_in(self.read(), region).map(OpRef::id).collect();
        let (mut stand_ins, mut fields, mut captured) = (FxHashMap::default(), leading.to_vec(), Vec::new());
        for value in used_from_outside(self.read(), region, &inside) {
            if let Some(copy) = constant_again(self, value) {
                stand_ins.insert(value, copy);
            } else {
                captured.push((fields.len(), value));
                fields.push(self.config.lower_type(self.type_of(value))?);
            }
        }
        let (record, described) = (self.cx.struct_type(&fields), debug::described_by(self.read(), &ops));
        for &(position, value) in &captured {
            let (place, ty) = (self.field(record, address, position), self.type_of(value));
            let loaded = self.load(fields[position], place);
            stand_ins.insert(value, self.disguised(loaded, ty));
            self.declare_again(value, loaded, &described);
        }
        redirect(self.body(), &ops, &inside, &stand_ins);
        Ok((record, captured))
    }

    fn add_function(&mut self, region: Region, callback: Callback<'_>) -> Str {
        let (cx, name) = (self.cx, self.fresh_name(callback.purpose));
        let parent = self.read().root();
        let mut entries: Vec<_> = INHERITED.iter().filter_map(|&key| Some((key, parent.attr(key)?))).collect();
        let is_inherited = |item: &Attr| cx.as_bytes(*item).is_none_or(|word| word.starts_with(b"sanitize_"));
        let passed: Vec<_> = parent.items_attr(key::PASSTHROUGH).iter().copied().filter(is_inherited).collect();
        entries.extend((!passed.is_empty()).then(|| (key::PASSTHROUGH, cx.array_attr(passed))));
        entries.extend(case(cx, &enums::LINKAGE, "internal").map(|linkage| (key::LINKAGE, linkage)));
        entries.push((key::SYM_NAME, cx.string_attr(cx.bytes(name))));
        entries.push((key::FUNCTION_TYPE, cx.type_attr(cx.func_type(callback.result, callback.params))));

        let mut function = self.new_symbol(NewOp::new(Opcode::Func).attrs(cx.dict_attr(entries)));
        let code = function.root().regions()[0];
        function.append_copies(self.read(), region, code);
        debug::adopt(&mut function, self.frame.subprogram, self.this());
        self.add_symbol(function);
        name
    }
}
