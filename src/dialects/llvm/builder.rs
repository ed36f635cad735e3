//! Building ops of the LLVM dialect.

use super::{DYNAMIC_INDEX, key};
use crate::ir::{Attr, AttrData, Block, Body, Builder, Flags, Function, Int, Loc, LocData};
use crate::ir::{Module, NewOp, Op, Opcode, Successor, Type, Value};

/// One index of a GEP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepIndex {
    /// A number in the op itself. An index that selects a struct field must be one.
    Static(i32),
    /// An operand.
    Dynamic(Value),
}

/// How `icmp` compares. The numbers are MLIR's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Less, as signed numbers.
    Slt,
    /// Less or equal, as signed numbers.
    Sle,
    /// Greater, as signed numbers.
    Sgt,
    /// Greater or equal, as signed numbers.
    Sge,
    /// Less, as unsigned numbers.
    Ult,
    /// Less or equal, as unsigned numbers.
    Ule,
    /// Greater, as unsigned numbers.
    Ugt,
    /// Greater or equal, as unsigned numbers.
    Uge,
}

/// Adding symbols. Each new one has external linkage, and a name that is taken fails verification.
impl Module {
    /// Adds the declaration of an `llvm.func`, whose type comes from [`Context::func_type`].
    pub fn declare_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> &mut Body {
        let attrs = [(key::SYM_NAME, self.context().string_attr(name)), (key::FUNCTION_TYPE, self.context().type_attr(ty))];
        self.add_definition(Opcode::Func, self.context().dict_attr(attrs))
    }

    /// Adds an `llvm.func`, and returns a builder for its entry block.
    pub fn define_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Builder<'_> {
        let body = self.declare_function(name, ty);
        let params = Function::of(body.root()).map_or(&[][..], Function::param_types).to_vec();
        let entry = body.append_block(body.root().regions()[0]);
        for param in params {
            body.add_block_arg(entry, param);
        }
        Builder::at_end(body, entry)
    }

    /// Adds a global variable. Its `value` is a number, or a string for an array of `i8`; with none it is only declared.
    pub fn add_global(&mut self, name: impl AsRef<[u8]>, ty: Type, value: Option<Attr>) -> &mut Body {
        let attrs = [(key::SYM_NAME, self.context().string_attr(name)), (key::GLOBAL_TYPE, self.context().type_attr(ty))];
        let attrs = self.context().dict_attr(attrs.into_iter().chain(value.map(|value| (key::VALUE, value))));
        self.add_definition(Opcode::Global, attrs)
    }

    fn add_definition(&mut self, opcode: Opcode, attrs: Attr) -> &mut Body {
        let body = self.add(NewOp::new(opcode).attrs(attrs));
        body.add_region(body.root().id());
        body
    }
}

/// Constants.
impl Builder<'_> {
    /// `llvm.mlir.constant`
    pub fn constant(&mut self, ty: Type, value: Attr) -> Value {
        let attrs = self.body.context().dict_attr([(key::VALUE, value)]);
        self.value(NewOp::new(Opcode::Constant).attrs(attrs), ty)
    }

    /// A constant of the integer type `ty`.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(ty, self.body.context().int_attr(ty, value))
    }

    /// A constant of type `f32`.
    pub fn f32(&mut self, value: f32) -> Value {
        self.float(Type::F32, Int::from_words(32, &[value.to_bits().into()]))
    }

    /// A constant of type `f64`.
    pub fn f64(&mut self, value: f64) -> Value {
        self.float(Type::F64, Int::from_words(64, &[value.to_bits()]))
    }

    /// A constant of any floating-point type, from its bits.
    pub fn float(&mut self, ty: Type, bits: Int) -> Value {
        self.constant(ty, self.context().attr(AttrData::Float(bits, ty)))
    }

    /// `llvm.mlir.zero`: a null pointer, or the zero of any other type.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.value(NewOp::new(Opcode::Zero), ty)
    }

    /// `llvm.mlir.poison`
    pub fn poison(&mut self, ty: Type) -> Value {
        self.value(NewOp::new(Opcode::Poison), ty)
    }

    /// `llvm.mlir.undef`
    pub fn undef(&mut self, ty: Type) -> Value {
        self.value(NewOp::new(Opcode::Undef), ty)
    }

    /// The address of a function or global in address space 0.
    pub fn address_of(&mut self, symbol: impl AsRef<[u8]>) -> Value {
        let attrs = self.context().dict_attr([(key::GLOBAL_NAME, self.context().symbol_attr(symbol))]);
        self.value(NewOp::new(Opcode::AddressOf).attrs(attrs), Type::PTR)
    }
}

/// Computing values.
impl Builder<'_> {
    /// An op such as [`Opcode::Add`], whose result has the type of its operands.
    pub fn binary(&mut self, opcode: Opcode, lhs: Value, rhs: Value, flags: Flags) -> Value {
        self.value(NewOp::new(opcode).operands(&[lhs, rhs]).flags(flags), self.body.value_type(lhs))
    }

    /// A conversion such as [`Opcode::ZExt`].
    pub fn cast(&mut self, opcode: Opcode, value: Value, to: Type) -> Value {
        self.value(NewOp::new(opcode).operands(&[value]), to)
    }

    /// `llvm.icmp`
    pub fn icmp(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Value {
        let cx = self.context();
        let attrs = cx.dict_attr([(key::PREDICATE, cx.int_attr(Type::I64, predicate as i64))]);
        let ty = cx.with_scalar_type(self.body.value_type(lhs), Type::I1);
        self.value(NewOp::new(Opcode::ICmp).operands(&[lhs, rhs]).attrs(attrs), ty)
    }

    /// `llvm.select`
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(NewOp::new(Opcode::Select).operands(&[condition, if_true, if_false]), self.body.value_type(if_true))
    }

    /// `llvm.extractvalue`. A position that the aggregate lacks fails verification.
    pub fn extract_value(&mut self, aggregate: Value, position: &[i64]) -> Value {
        let outer = self.body.value_type(aggregate);
        let ty = position.iter().try_fold(outer, |ty, &at| self.context().member_type(ty, at)).unwrap_or(Type::VOID);
        self.value(NewOp::new(Opcode::ExtractValue).operands(&[aggregate]).attrs(self.position_attrs(position)), ty)
    }

    /// `llvm.insertvalue`
    pub fn insert_value(&mut self, aggregate: Value, member: Value, position: &[i64]) -> Value {
        let (attrs, ty) = (self.position_attrs(position), self.body.value_type(aggregate));
        self.value(NewOp::new(Opcode::InsertValue).operands(&[aggregate, member]).attrs(attrs), ty)
    }

    fn position_attrs(&self, position: &[i64]) -> Attr {
        self.context().dict_attr([(key::POSITION, self.context().dense_array_attr(Type::I64, position.iter().copied()))])
    }

    /// `llvm.getelementptr`, with flags among [`Flags::INBOUNDS`], [`Flags::NUSW`] and [`Flags::NUW`].
    pub fn gep(&mut self, element: Type, base: Value, indices: &[GepIndex], flags: Flags) -> Value {
        let mut operands = vec![base];
        let numbers = indices.iter().map(|&index| match index {
            GepIndex::Static(number) => number.into(),
            GepIndex::Dynamic(value) => {
                operands.push(value);
                DYNAMIC_INDEX
            }
        });
        let cx = self.body.context();
        let numbers = cx.dense_array_attr(Type::I32, numbers);
        let attrs = cx.dict_attr([(key::ELEM_TYPE, cx.type_attr(element)), (key::RAW_CONSTANT_INDICES, numbers)]);
        self.value(NewOp::new(Opcode::Gep).operands(&operands).flags(flags).attrs(attrs), self.body.value_type(base))
    }
}

/// Memory and calls.
impl Builder<'_> {
    /// Room on the stack, in address space 0, for `count` elements.
    pub fn alloca(&mut self, element: Type, count: Value) -> Value {
        let attrs = self.context().dict_attr([(key::ELEM_TYPE, self.context().type_attr(element))]);
        self.value(NewOp::new(Opcode::Alloca).operands(&[count]).attrs(attrs), Type::PTR)
    }

    /// `llvm.load`, with the type's ABI alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.value(NewOp::new(Opcode::Load).operands(&[address]), ty)
    }

    /// `llvm.store`, with the type's ABI alignment.
    pub fn store(&mut self, value: Value, address: Value) -> Op {
        self.insert(NewOp::new(Opcode::Store).operands(&[value, address]))
    }

    /// Calls a function that is not variadic. There is no value if `result` is [`Type::VOID`].
    pub fn call(&mut self, callee: impl AsRef<[u8]>, args: &[Value], result: Type) -> Option<Value> {
        let attrs = self.context().dict_attr([(key::CALLEE, self.context().symbol_attr(callee))]);
        let results = Some(result).filter(|&ty| ty != Type::VOID);
        let new = NewOp::new(Opcode::Call).operands(args).results(results.as_slice()).attrs(attrs);
        let call = self.insert(new.loc(self.call_loc()));
        self.body.op(call).result()
    }

    /// LLVM demands a debug location of a call in a function with debug info, though other ops there may lack one.
    fn call_loc(&self) -> Loc {
        let cx = self.context();
        let subprogram = cx.attachment_in(self.body.root().attrs(), "dbg");
        let is_located = || matches!(cx.loc_data(self.loc), LocData::Debug(_)) || !cx.frames(self.loc, None).is_empty();
        subprogram.filter(|_| !is_located()).map_or(self.loc, |scope| cx.debug_loc(scope, 0, 0))
    }
}

/// Terminators.
impl Builder<'_> {
    /// `llvm.br`
    pub fn br(&mut self, target: Block, args: &[Value]) -> Op {
        self.terminator(NewOp::new(Opcode::Br), &[(target, args)])
    }

    /// `llvm.cond_br`
    pub fn cond_br(&mut self, condition: Value, if_true: Successor<'_>, if_false: Successor<'_>) -> Op {
        self.terminator(NewOp::new(Opcode::CondBr).operands(&[condition]), &[if_true, if_false])
    }

    /// `llvm.return`
    pub fn ret(&mut self, value: Option<Value>) -> Op {
        self.insert(NewOp::new(Opcode::Return).operands(value.as_slice()))
    }
}
