//! Generating ops from their table entries. Their types agree where the syntax infers one from another, but they need
//! not pass the verifier.

use super::Generator;
use crate::dialects::llvm::DYNAMIC_INDEX;
use crate::ir::FOREIGN_NAME;
use crate::ir::def::signature::{Repeat, Term, VARIABLES};
use crate::ir::def::{Constraint, Count, Kind, Presence, Registry, Traits};
use crate::ir::{Attr, AttrData, Block, Body, Flags, Loc, Module, NewOp, Op, Opcode, Str, Type, TypeData, Value};
use crate::text::Syntax;
use crate::text::syntax::{default_value, flags};

/// The parts of an op that must agree with each other.
struct Plan {
    operands: Vec<Type>,
    results: Vec<Type>,
    attrs: Attr,
    edges: usize,
}

/// The ops that are generated: all of the LLVM dialect's, and those of others that the tables alone describe.
fn is_covered(opcode: Opcode) -> bool {
    let is_regular = opcode.def().format.is_some() && ["arith", "func", "cf"].contains(&opcode.dialect());
    opcode.is_llvm() && opcode != Opcode::DebugRecord || is_regular || opcode == Opcode::Foreign
}

impl Generator {
    pub(super) fn fill(&mut self, module: &mut Module, functions: usize) {
        (module.attrs, module.loc) = (self.dict(2), self.optional_loc());
        (0..self.below(4) * functions).for_each(|_| self.node(std::sync::Arc::make_mut(&mut module.metadata)));
        let symbols: Vec<_> = Registry::standard()
            .opcodes()
            .filter(|&it| it.is_llvm() && it.def().traits.contains(Traits::SYMBOL))
            .collect();
        for _ in 0..functions {
            for opcode in [self.pick(&symbols), self.pick(&[Opcode::Func, Opcode::FuncFunc])] {
                let mut body = Body::new(&self.cx);
                self.op(&mut body, opcode, &[Body::TOP], Body::TOP);
                module.bodies.push(body);
            }
        }
    }

    fn optional_loc(&mut self) -> Loc {
        if self.one_in(2) { Loc::NONE } else { self.loc(2) }
    }

    fn name(&mut self) -> Str {
        if self.one_in(2) { Str::EMPTY } else { self.string() }
    }

    fn op(&mut self, body: &mut Body, opcode: Opcode, blocks: &[Block], block: Block) -> Op {
        let Plan { operands, results, attrs, edges } = self.plan(opcode);
        let operands: Vec<_> = operands.into_iter().map(|ty| self.value(body, blocks, ty)).collect();
        let passed = self.several(edges..=edges, |it| {
            let count = if opcode == Opcode::Foreign { 0 } else { 2 };
            it.several(0..=count, |it| it.value(body, blocks, Type::I32))
        });
        let flags: Flags = self.several(0..=2, |it| it.pick(flags::NAMES).1).into_iter().collect();
        // A location that holds only a name does not say whether it was unknown or absent.
        let loc = Some(self.optional_loc()).filter(|&loc| loc != Loc::UNKNOWN || opcode != Opcode::LandingPad);
        let new = NewOp::new(opcode).operands(&operands).results(&results).attrs(attrs).loc(loc.unwrap_or(Loc::NONE));
        let op =
            body.append_op(block, new.flags(flags | opcode.def().flags & self.pick(&[Flags::empty(), Flags::all()])));
        passed.iter().for_each(|arguments| _ = body.add_edge(op, self.pick(&blocks[1..]), arguments));
        if let &[result] = body.op(op).results() {
            body.set_value_name(result, self.name());
        }
        (0..opcode.def().regions.least()).for_each(|_| self.region(body, op));
        if opcode == Opcode::Foreign && self.one_in(2) {
            self.region(body, op);
        }
        op
    }

    /// A new value in any of `blocks`, so that some are used before they are defined.
    fn value(&mut self, body: &mut Body, blocks: &[Block], ty: Type) -> Value {
        let block = self.pick(blocks);
        let value = if block != blocks[0] && self.one_in(3) {
            let argument = body.add_block_arg(block, ty);
            body.set_arg_loc(argument, self.pick(&[Loc::NONE, self.cx.file_loc("a", 1, 2)]));
            argument
        } else {
            let op = body.create_op(NewOp::new(Opcode::Undef).results(&[ty]));
            body.move_op(op, block, body.first_op(block));
            body.op(op).results()[0]
        };
        body.set_value_name(value, self.name());
        value
    }

    fn region(&mut self, body: &mut Body, owner: Op) {
        let (cx, region) = (self.cx.clone(), body.add_region(owner));
        let blocks = if self.one_in(4) { Vec::new() } else { self.several(2..=3, |_| body.append_block(region)) };
        let parameters = match body.op(owner).type_attr("function_type").map(|ty| cx.type_data(ty)) {
            Some(TypeData::Func { params, .. } | TypeData::Function { inputs: params, .. }) => &**params,
            _ => &[],
        };
        for &ty in parameters.iter().filter(|_| !blocks.is_empty()) {
            let parameter = body.add_block_arg(blocks[0], ty);
            body.set_value_name(parameter, self.name());
        }
        let opcodes =
            Registry::standard().opcodes().filter(|&it| is_covered(it) && !it.def().traits.contains(Traits::SYMBOL));
        let (terminators, others): (Vec<_>, Vec<_>) =
            opcodes.partition(|it| it.def().traits.contains(Traits::TERMINATOR));
        let irregular: Vec<_> =
            others.iter().copied().filter(|it| it.def().hook::<Syntax>().is_some()).chain([Opcode::Foreign]).collect();
        for &block in &blocks {
            body.set_block_name(block, self.name());
            let mut opcodes = self.several(0..=6, |it| it.pick(&others));
            opcodes.extend([self.pick(&irregular), self.pick(&terminators)]);
            opcodes.into_iter().for_each(|opcode| _ = self.op(body, opcode, &blocks, block));
        }
    }

    fn plan(&mut self, opcode: Opcode) -> Plan {
        let (cx, def) = (self.cx.clone(), opcode.def());
        let variables: [Type; VARIABLES] = std::array::from_fn(|_| self.vector_type());
        let [operands, results] = [&opcode.signature().operands, &opcode.signature().results].map(|terms| {
            let types = terms.iter().map(|group| {
                let counts =
                    [(Repeat::Optional, 0..=1), (Repeat::Many, 0..=2)].into_iter().find(|it| it.0 == group.repeat);
                self.several(counts.map_or(1..=1, |it| it.1), |it| match group.term {
                    Term::Bind(variable, _) | Term::Same(variable) => variables[variable],
                    Term::BoolOf(variable) => cx.with_scalar_type(variables[variable], Type::I1),
                    Term::ElementOf(variable) => cx.scalar_type(variables[variable]),
                    Term::Of(Constraint::Class(class)) if let Some(only) = class.only_type() => only,
                    Term::Of(_) => it.llvm_type(2),
                })
            });
            types.flatten().collect()
        });
        let mut attrs = self.dict(2);
        for property in def.properties {
            if property.presence == Presence::Required || self.one_in(4) {
                let value = Some(self.property(property.kind)).filter(|&it| Some(it) != default_value(&cx, property));
                attrs = cx.with_entry(attrs, property.key, value);
            }
        }
        let edges = match def.edges {
            Count::Exactly(count) => count.into(),
            Count::AtLeast(count) => usize::from(count) + self.below(3),
        };
        let mut plan = Plan { operands, results, attrs, edges };
        self.reconcile(opcode, &mut plan);
        plan
    }

    fn property(&mut self, kind: Kind) -> Attr {
        let cx = self.cx.clone();
        match kind {
            Kind::Unit => Attr::UNIT,
            Kind::Int(64) => cx.int_attr(Type::I64, self.bits() as i64 | 1),
            Kind::Int(width) => self.number(cx.int_type(width)),
            Kind::AnyInt => self.number(Type::I16),
            Kind::Scalar(ty) => self.number(ty),
            Kind::String => cx.attr(AttrData::String(self.string())),
            Kind::Type => cx.type_attr(self.llvm_type(2)),
            Kind::Symbol | Kind::SymbolPath => cx.attr(AttrData::Symbol([self.string()].into_iter().collect())),
            Kind::Called(_, &inner) => self.property(inner),
            Kind::Dict => self.dict(1),
            Kind::Numbers(width) => self.numbers(width, 2),
            Kind::IntElements => self.dense(&[2], Type::I32),
            Kind::Enum(cases) => cases.attr(&cx, self.case(cases)).unwrap(),
            Kind::Dialect(name) => self.dialect_attr(name, 2),
            Kind::ArrayOf(&item) => cx.array_attr(self.several(1..=2, |it| it.property(item))),
            _ => self.attr(2),
        }
    }

    /// Makes the parts of an op agree in what its table entry cannot say.
    fn reconcile(&mut self, opcode: Opcode, plan: &mut Plan) {
        let Plan { operands, results, attrs, edges } = plan;
        let cx = self.cx.clone();
        let mut set = |name: &str, value| *attrs = cx.with_entry(*attrs, name, value);
        if opcode.def().property(b"op_bundle_sizes").is_some() {
            let sizes = self.several(0..=2, |it| it.below(3) as i64);
            operands.extend(sizes.iter().flat_map(|&size| vec![Type::F32; size as usize]));
            let tags = cx.array_attr(sizes.iter().map(|_| self.property(Kind::String)));
            set("op_bundle_tags", (!sizes.is_empty()).then_some(tags));
            set("op_bundle_sizes", (!sizes.is_empty()).then(|| cx.dense_array_attr(Type::I32, sizes)));
        }
        match opcode {
            Opcode::Foreign => set(FOREIGN_NAME.name(), Some(cx.string_attr("other.op"))),
            Opcode::Func | Opcode::FuncFunc => {
                let [inputs, results] = [3, 2].map(|most| self.several(0..=most, Self::any_type).into());
                let ty = if opcode == Opcode::Func {
                    self.func_type()
                } else {
                    cx.ty(TypeData::Function { inputs, results })
                };
                set("function_type", Some(cx.type_attr(ty)));
            }
            Opcode::Gep => {
                let indices =
                    operands[1..].iter().map(|_| DYNAMIC_INDEX).chain(self.several(0..=2, |it| it.pick(&[-1, 0, 7])));
                set("rawConstantIndices", Some(cx.dense_array_attr(Type::I32, indices)));
            }
            Opcode::Switch => {
                operands[0] = self.int_type();
                set("case_values", (*edges > 1).then(|| self.dense(&[*edges as u64 - 1], operands[0])));
            }
            Opcode::ExtractValue | Opcode::InsertValue => {
                let member = self.llvm_type(1);
                let whole = cx.struct_type(&[Type::I8, cx.array_type(3, member)]);
                set("position", Some(cx.dense_array_attr(Type::I64, [1, 2])));
                operands.iter_mut().zip([whole, member]).for_each(|(operand, ty)| *operand = ty);
                results[0] = if opcode == Opcode::ExtractValue { member } else { whole };
            }
            Opcode::CmpXchg => results[0] = cx.struct_type(&[operands[1], Type::I1]),
            Opcode::ShuffleVector => {
                (*operands, results[0]) = (vec![cx.vector_type(3, Type::I8); 2], cx.vector_type(2, Type::I8))
            }
            _ => {}
        }
    }
}
