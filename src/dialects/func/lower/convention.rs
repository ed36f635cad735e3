//! How arguments and results travel between functions.

use std::iter::empty;

use crate::Diagnostic;
use crate::convert::{Attempt, Config, Rewriter, Values, show};
use crate::dialects::func::key;
use crate::dialects::memref::lower::descriptor::{Descriptor, fields};
use crate::dialects::memref::lower::{Buffer, Index, Library, fill, passes_bare_pointers};
use crate::ir::{Attr, Block, Type, TypeData, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Convention {
    /// A memref is one argument for each scalar of its descriptor, and one result.
    Descriptors,
    /// A memref is its aligned pointer; the type says the rest.
    BarePointers,
}

/// A function's type before lowering.
pub(super) struct Signature<'a> {
    pub params: &'a [Type],
    pub results: &'a [Type],
    pub convention: Convention,
    pub is_variadic: bool,
}

impl<'a> Signature<'a> {
    /// The signature that a function's attributes state.
    pub(super) fn of(config: &'a Config, attrs: Attr) -> Self {
        let cx = &config.cx;
        let (params, results) =
            match cx.entry(attrs, key::FUNCTION_TYPE).and_then(|ty| cx.as_type(ty)).map(|ty| cx.type_data(ty)) {
                Some(TypeData::Function { inputs, results }) => (&inputs[..], &results[..]),
                _ => Default::default(),
            };
        let is_variadic = cx.entry(attrs, key::VARARGS) == Some(Attr::TRUE);
        Self { params, results, convention: Convention::of(config, attrs), is_variadic }
    }

    pub(super) fn lowered(&self, config: &Config) -> Attempt<Type> {
        let params: Vec<_> =
            self.params.iter().map(|&ty| self.convention.param_types(config, ty)).collect::<Attempt<_>>()?;
        let (params, result) = (params.concat().into(), self.lowered_result(config)?);
        Ok(config.cx.ty(TypeData::Func { result, params, variadic: self.is_variadic }))
    }

    /// Several results are one struct.
    pub(super) fn lowered_result(&self, config: &Config) -> Attempt<Type> {
        let types: Vec<_> =
            self.results.iter().map(|&ty| self.convention.result_type(config, ty)).collect::<Attempt<_>>()?;
        Ok(match types[..] {
            [] => Type::VOID,
            [only] => only,
            _ => config.cx.struct_type(&types),
        })
    }
}

/// The parts of a type that is a memref.
fn buffer(config: &Config, ty: Type) -> Attempt<Option<Buffer>> {
    config.is_memref(ty).then(|| config.buffer(ty)).transpose()
}

impl Convention {
    pub(super) fn of(config: &Config, function_attrs: Attr) -> Self {
        if passes_bare_pointers(config, function_attrs) { Self::BarePointers } else { Self::Descriptors }
    }

    fn result_type(self, config: &Config, ty: Type) -> Attempt<Type> {
        let Some(buffer) = buffer(config, ty)?.filter(|_| self == Self::BarePointers) else {
            return config.lower_type(ty);
        };
        if buffer.is_wholly_static() {
            return Ok(buffer.pointer);
        }
        let ty = show(&config.cx, ty);
        Err(Diagnostic::error(format!(
            "cannot pass {ty} as a bare pointer: its sizes, strides and offset must be static"
        )))
    }

    pub(super) fn param_types(self, config: &Config, ty: Type) -> Attempt<Vec<Type>> {
        let whole = self.result_type(config, ty)?;
        let Some(buffer) = buffer(config, ty)?.filter(|_| self == Self::Descriptors) else { return Ok(vec![whole]) };
        let member = |place: &Vec<i64>| place.iter().try_fold(whole, |ty, &at| config.cx.member_type(ty, at));
        Ok(fields(&buffer).iter().filter_map(member).collect())
    }

    /// The arguments that pass a lowered value, whose type was `ty`.
    pub(super) fn split(self, r: &mut Rewriter<'_>, ty: Type, value: Value) -> Attempt<Vec<Value>> {
        Ok(match (buffer(r.config, ty)?, self) {
            (None, _) => vec![value],
            (Some(_), Self::BarePointers) => vec![r.member(value, &[1])],
            (Some(buffer), Self::Descriptors) => fields(&buffer).iter().map(|place| r.member(value, place)).collect(),
        })
    }

    /// The lowered value that some arguments pass.
    pub(super) fn join(self, r: &mut Rewriter<'_>, ty: Type, args: &[Value]) -> Attempt<Value> {
        Ok(match (buffer(r.config, ty)?, self) {
            (None, _) => args[0],
            (Some(buffer), Self::BarePointers) => {
                let (sizes, strides) = (fill(&buffer.sizes, &mut empty()), fill(&buffer.strides, &mut empty()));
                let offset = Index::Static(buffer.offset.unwrap_or(0));
                r.pack(&Descriptor { allocated: args[0], aligned: args[0], offset, sizes, strides })
            }
            (Some(buffer), Self::Descriptors) => {
                r.aggregate(r.config.lower_type(ty)?, fields(&buffer).into_iter().zip(args.iter().copied()))
            }
        })
    }

    /// Gives a function's entry block, at whose start we are, the lowered parameters.
    pub(super) fn receive_params(self, r: &mut Rewriter<'_>, entry: Block) -> Attempt<()> {
        let mut params = Vec::new();
        for old in r.body().block_args(entry).to_vec() {
            let ty = r.type_of(old);
            if r.config.is_memref(ty) {
                let parts: Vec<_> =
                    self.param_types(r.config, ty)?.into_iter().map(|ty| r.body().create_value(ty)).collect();
                let whole = self.join(r, ty, &parts)?;
                r.substitute(old, whole);
                params.extend(parts);
            } else {
                params.push(r.lower_arg(old)?);
            }
        }
        r.body().set_block_args(entry, &params);
        Ok(())
    }

    /// The one value, if any, that returns all of these.
    pub(super) fn pack_results(self, r: &mut Rewriter<'_>, results: &[Value]) -> Attempt<Option<Value>> {
        let mut values = Vec::new();
        for &result in results {
            let (ty, value) = (r.type_of(result), r.lowered(result)?);
            values.push(match buffer(r.config, ty)? {
                Some(_) if self == Self::BarePointers => r.member(value, &[1]),
                Some(buffer) if !buffer.is_ranked => move_to_heap(r, &buffer, value)?,
                _ => value,
            });
        }
        if values.len() < 2 {
            return Ok(values.pop());
        }
        let types: Vec<_> = values.iter().map(|&value| r.type_of(value)).collect();
        Ok(Some(r.aggregate(r.cx.struct_type(&types), (0..).map(|at| vec![at]).zip(values))))
    }

    /// The lowered forms of a call's `results`, from the one value that it now returns.
    pub(super) fn unpack_results(self, r: &mut Rewriter<'_>, packed: Value, results: &[Value]) -> Attempt<Values> {
        let mut values = Values::new();
        for (&result, at) in results.iter().zip(0..) {
            let (ty, value) = (r.type_of(result), if results.len() == 1 { packed } else { r.member(packed, &[at]) });
            values.push(match buffer(r.config, ty)? {
                Some(_) if self == Self::BarePointers => self.join(r, ty, &[value])?,
                Some(buffer) if !buffer.is_ranked => move_to_stack(r, &buffer, value, result)?,
                _ => value,
            });
        }
        Ok(values)
    }
}

/// An unranked memref's descriptor is on the stack, so to be returned it goes to the heap.
fn move_to_heap(r: &mut Rewriter<'_>, buffer: &Buffer, unranked: Value) -> Attempt<Value> {
    let (rank, on_stack) = (r.member(unranked, &[0]), r.member(unranked, &[1]));
    let bytes = r.descriptor_size(buffer, rank);
    let on_heap = r.allocate(Library::Malloc, &[bytes])?;
    r.memcpy(on_heap, on_stack, bytes);
    Ok(r.unranked(rank, on_heap))
}

/// The caller takes it back, as the value of `result`.
fn move_to_stack(r: &mut Rewriter<'_>, buffer: &Buffer, unranked: Value, result: Value) -> Attempt<Value> {
    let (rank, on_heap) = (r.member(unranked, &[0]), r.member(unranked, &[1]));
    let bytes = r.descriptor_size(buffer, rank);
    let on_stack = r.dynamic_descriptor_slot(result, buffer, rank, bytes)?;
    r.memcpy(on_stack, on_heap, bytes);
    r.free(on_heap)?;
    Ok(r.unranked(rank, on_stack))
}
