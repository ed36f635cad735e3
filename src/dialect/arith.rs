//! The arith dialect.

use super::definition::{op, required};
use super::{Kind, Traits};

ops! {
    "arith." after super::func::END, pub(crate) consts;

    ArithConstant "constant" = op("-> any").custom().pure().is(Traits::CONSTANT).with(&[required("value", Kind::Any)]);
}
