//! An interpreter for slot programs that knows of each byte whether it is poison, undef or a number.

use std::collections::HashMap;

use rtranslate::ir::{
    Alloca, Body, Constant, Context, DataLayout, FloatKind, Function, Gep, GepIndex, OpRef, Type, TypeData, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Byte {
    Poison,
    Undef,
    Bits(u8),
}

impl Byte {
    /// Whether a program that gave `self` may be changed to give `other`.
    pub fn allows(self, other: Self) -> bool {
        self == other || self == Self::Poison || (self == Self::Undef && other != Self::Poison)
    }
}

/// A value, as it would lie in memory.
type Bytes = Vec<Byte>;

pub struct Machine<'a> {
    body: &'a Body,
    cx: &'a Context,
    layout: &'a DataLayout,
    values: HashMap<Value, Bytes>,
    memory: Bytes,
}

impl<'a> Machine<'a> {
    /// Runs a function whose parameters take these numbers, and returns what becomes of `memory`.
    pub fn run(body: &'a Body, layout: &'a DataLayout, args: &[u64], memory: &[Byte]) -> Bytes {
        let mut machine = Self { body, cx: body.context(), layout, values: HashMap::new(), memory: memory.to_vec() };
        let function = Function::of(body.root()).unwrap();
        let typed = args.iter().zip(function.param_types());
        let mut passed: Vec<_> = typed.map(|(&number, &ty)| machine.bytes_of(number, ty)).collect();
        let mut block = function.entry_block().unwrap();
        loop {
            for (&arg, bytes) in body.block_args(block).iter().zip(passed) {
                machine.define(arg, bytes);
            }
            for op in body.ops(block) {
                machine.step(op);
            }
            let edge = match *body.block_edges(block) {
                [] => return machine.memory[..memory.len()].to_vec(),
                [only] => only,
                ref edges => edges[usize::from(machine.number(body.op(body.last_op(block).unwrap()), 0) == 0)],
            };
            passed = body.edge_args(edge).iter().map(|arg| machine.values[arg].clone()).collect();
            block = body.edge_target(edge);
        }
    }

    fn size(&self, ty: Type) -> usize {
        self.layout.store_size(ty).unwrap() as usize
    }

    /// Turns the order of memory into the one with the least significant byte first, and back.
    fn low_first(&self, mut bytes: Bytes) -> Bytes {
        if self.layout.is_big_endian() {
            bytes.reverse();
        }
        bytes
    }

    fn bytes_of(&self, number: u64, ty: Type) -> Bytes {
        let all = number.to_le_bytes().into_iter().chain(std::iter::repeat(0));
        self.low_first(all.take(self.size(ty)).map(Byte::Bits).collect())
    }

    fn known(&self, bytes: &[Byte]) -> Option<u64> {
        self.low_first(bytes.to_vec()).iter().rev().try_fold(0, |number, byte| match *byte {
            Byte::Bits(bits) => Some(number << 8 | u64::from(bits)),
            _ => None,
        })
    }

    fn number(&self, op: OpRef<'_>, operand: usize) -> usize {
        self.known(&self.values[&op.operands()[operand]]).expect("an address or a count is well defined") as usize
    }

    fn members(&self, ty: Type) -> Option<Vec<(usize, Type)>> {
        let offset = |at: usize| self.layout.offset(ty, at as u64).unwrap() as usize;
        Some(match *self.cx.type_data(ty) {
            TypeData::Struct { ref fields, .. } => {
                fields.iter().flatten().enumerate().map(|(at, &field)| (offset(at), field)).collect()
            }
            TypeData::Array { len, element } => (0..len as usize).map(|at| (offset(at), element)).collect(),
            TypeData::Vector { element, .. } => {
                (0..self.size(ty)).step_by(self.size(element)).map(|start| (start, element)).collect()
            }
            _ => return None,
        })
    }

    /// What is left of bytes in a value: poison takes a whole scalar, padding is lost, and a signalling NaN may change.
    fn as_value(&self, bytes: &[Byte], ty: Type) -> Bytes {
        let bytes = &bytes[..self.size(ty)];
        if let Some(members) = self.members(ty) {
            let mut value = vec![Byte::Undef; bytes.len()];
            for (start, member) in members {
                value[start..][..self.size(member)].copy_from_slice(&self.as_value(&bytes[start..], member));
            }
            return value;
        }
        let is_signalling = match self.cx.type_data(ty) {
            TypeData::Float(FloatKind::F32) => self.known(bytes).is_some_and(|bits| bits >> 22 & 0x1FF == 0x1FE),
            TypeData::Float(FloatKind::F64) => self.known(bytes).is_some_and(|bits| bits >> 51 & 0xFFF == 0xFFE),
            _ => false,
        };
        match (bytes.contains(&Byte::Poison), is_signalling) {
            (true, _) => vec![Byte::Poison; bytes.len()],
            (_, true) => vec![Byte::Undef; bytes.len()],
            _ => bytes.to_vec(),
        }
    }

    fn define(&mut self, value: Value, bytes: Bytes) {
        self.values.insert(value, self.as_value(&bytes, self.body.value_type(value)));
    }

    fn step(&mut self, op: OpRef<'_>) {
        let (address, bytes) = match op.name() {
            "llvm.store" => (self.number(op, 1), self.values[&op.operands()[0]].clone()),
            "llvm.intr.memset" => (self.number(op, 0), self.values[&op.operands()[1]].repeat(self.number(op, 2))),
            "llvm.intr.memmove" => {
                (self.number(op, 0), self.memory[self.number(op, 1)..][..self.number(op, 2)].to_vec())
            }
            "llvm.intr.lifetime.start" => {
                let alloca = self.body.defining_op(op.operands()[0]).and_then(Alloca::of).unwrap();
                (self.number(op, 0), vec![Byte::Undef; self.size(alloca.element_type())])
            }
            "llvm.intr.lifetime.end" | "llvm.br" | "llvm.cond_br" | "llvm.return" => return,
            _ => {
                let bytes = self.evaluate(op);
                return self.define(op.result().unwrap(), bytes);
            }
        };
        self.memory[address..][..bytes.len()].copy_from_slice(&bytes);
    }

    /// Where the member or lane that an op names starts in its first operand.
    fn place(&self, op: OpRef<'_>) -> usize {
        let (mut ty, mut start) = (self.body.value_type(op.operands()[0]), 0);
        let lane = || vec![self.number(op, op.operands().len() - 1) as i64];
        for at in op.attr("position").map_or_else(lane, |position| self.cx.numbers(position).to_vec()) {
            let (offset, member) = self.members(ty).unwrap()[at as usize];
            (ty, start) = (member, start + offset);
        }
        start
    }

    fn evaluate(&mut self, op: OpRef<'_>) -> Bytes {
        let (ty, size) = (op.result_type(), self.size(op.result_type()));
        if let Some(alloca) = Alloca::of(op) {
            let start = self.memory.len();
            self.memory.resize(start + self.layout.size(alloca.element_type()).unwrap() as usize, Byte::Undef);
            return self.bytes_of(start as u64, ty);
        }
        let operand = |at: usize| self.values[&op.operands()[at]].clone();
        match op.name() {
            "llvm.mlir.undef" => vec![Byte::Undef; size],
            "llvm.mlir.poison" => vec![Byte::Poison; size],
            "llvm.mlir.constant" => self.bytes_of(Constant::of(op).unwrap().int().unwrap().to_u64().unwrap(), ty),
            "llvm.load" => self.memory[self.number(op, 0)..][..size].to_vec(),
            "llvm.bitcast" | "llvm.ptrtoint" | "llvm.inttoptr" => operand(0),
            "llvm.getelementptr" => {
                let offset = match Gep::of(op).unwrap().indices().next().unwrap() {
                    GepIndex::Static(offset) => offset as usize,
                    GepIndex::Dynamic(_) => self.number(op, 1),
                };
                self.bytes_of((self.number(op, 0) + offset) as u64, ty)
            }
            "llvm.extractvalue" | "llvm.extractelement" => operand(0)[self.place(op)..].to_vec(),
            "llvm.insertvalue" | "llvm.insertelement" => {
                let (mut whole, part) = (operand(0), operand(1));
                whole[self.place(op)..][..part.len()].copy_from_slice(&part);
                whole
            }
            "llvm.shufflevector" => {
                let (both, mask) = ([operand(0), operand(1)].concat(), self.cx.numbers(op.attr("mask").unwrap()));
                let lanes: Vec<_> = both.chunks(size / mask.len()).collect();
                let poison = vec![Byte::Poison; lanes[0].len()];
                mask.iter().flat_map(|&at| usize::try_from(at).map_or(&poison[..], |at| lanes[at])).copied().collect()
            }
            _ => self.low_first(self.arithmetic(op, self.low_first(operand(0)), size)),
        }
    }

    /// The integer ops that move whole bytes, with the least significant first.
    fn arithmetic(&self, op: OpRef<'_>, mut bytes: Bytes, size: usize) -> Bytes {
        if op.operands().iter().any(|operand| self.values[operand].contains(&Byte::Poison)) {
            return vec![Byte::Poison; size];
        }
        match op.name() {
            "llvm.zext" | "llvm.trunc" => {}
            "llvm.lshr" => _ = bytes.drain(..self.number(op, 1) / 8),
            "llvm.shl" => _ = bytes.splice(..0, vec![Byte::Bits(0); self.number(op, 1) / 8]),
            "llvm.or" => {
                for (byte, other) in bytes.iter_mut().zip(self.low_first(self.values[&op.operands()[1]].clone())) {
                    *byte = match (*byte, other) {
                        (Byte::Bits(left), Byte::Bits(right)) => Byte::Bits(left | right),
                        _ => Byte::Undef,
                    };
                }
            }
            name => panic!("the model lacks {name}"),
        }
        bytes.resize(size, Byte::Bits(0));
        bytes
    }
}
