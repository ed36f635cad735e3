//! Constants.

use crate::dialects::llvm::key;
use crate::ir::{Attr, AttrData, Builder, Int, NewOp, Opcode, Type, Value};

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
