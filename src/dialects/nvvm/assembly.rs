//! Inline PTX: the registers of its operands, and the op that lets a program state its own.

use rustc_hash::FxHashSet;

use super::instruction::{Instruction, SHARED};
use super::key;
use crate::Diagnostic;
use crate::analysis::Dominance;
use crate::convert::{Attempt, Old, Rewriter, Values, constant_int};
use crate::ir::{Body, Context, Op, OpRef, Type, TypeData, Value};
use crate::verify::op_error;

/// The operands of an `llvm.inline_asm`. Each is numbered by its constraint, and the outputs come first.
pub(super) struct Assembly {
    result: Type,
    constraints: Vec<String>,
    inputs: Values,
}

/// The letter that asks for a register that holds a type.
fn register(cx: &Context, ty: Type) -> Attempt<char> {
    let lanes = cx.vector_lanes(ty).map_or(1, |lanes| lanes.0);
    Ok(match (cx.type_data(ty), cx.scalar_width(cx.scalar_type(ty)).map(|width| u64::from(width) * lanes)) {
        (&TypeData::Ptr(SHARED), _) => 'r',
        (TypeData::Ptr(_), _) => 'l',
        _ if ty == Type::F32 => 'f',
        _ if ty == Type::F64 => 'd',
        (_, Some(1)) => 'b',
        (_, Some(16)) => 'h',
        (_, Some(32)) => 'r',
        (_, Some(64)) => 'l',
        (_, Some(128)) if lanes == 1 => 'q',
        _ => return Err(Diagnostic::error(format!("PTX has no register for a value of type '{}'", cx.type_text(ty)))),
    })
}

/// The fields of a struct, each of which takes a register, or else the type itself.
fn registers(cx: &Context, ty: Type) -> Vec<Type> {
    match cx.type_data(ty) {
        TypeData::Void => Vec::new(),
        TypeData::Struct { fields: Some(fields), .. } => fields.to_vec(),
        _ => vec![ty],
    }
}

impl Assembly {
    pub(super) fn returning(cx: &Context, result: Type) -> Attempt<Self> {
        let outputs = registers(cx, result).into_iter().map(|ty| Ok(format!("={}", register(cx, ty)?)));
        Ok(Self { result, constraints: outputs.collect::<Attempt<_>>()?, inputs: Values::new() })
    }

    fn input(&mut self, value: Value, constraint: impl ToString) {
        self.constraints.push(constraint.to_string());
        self.inputs.push(value);
    }

    /// A constant integer goes into the text, since many instructions take nothing else.
    pub(super) fn read(&mut self, r: &Rewriter<'_>, value: Value) -> Attempt<()> {
        let is_immediate = r.type_of(value) != Type::I1 && constant_int(r.read(), value).is_some();
        self.input(value, if is_immediate { 'n' } else { register(r.cx, r.type_of(value))? });
        Ok(())
    }

    /// Gives an output its first value.
    pub(super) fn tie(&mut self, value: Value, output: usize) {
        self.input(value, output);
    }

    /// Adds a predicate, and gives the text that makes an instruction depend on it.
    pub(super) fn guard(&mut self, predicate: Option<Value>) -> String {
        let Some(predicate) = predicate else { return String::new() };
        self.input(predicate, 'b');
        format!("@${} ", self.constraints.len() - 1)
    }

    pub(super) fn emit(self, r: &mut Rewriter<'_>, code: &str) -> Option<Value> {
        r.inline_asm(code, &self.constraints.join(","), &self.inputs, self.result)
    }
}

/// The registers that hold some values.
fn unpacked(r: &mut Rewriter<'_>, values: &[Value]) -> Attempt<Values> {
    let mut parts = Values::new();
    for value in r.all_lowered(values)? {
        match r.cx.type_data(r.type_of(value)) {
            TypeData::Struct { fields: Some(fields), .. } => {
                for field in 0..fields.len() {
                    parts.push(r.extract_value(value, &[field as i64]));
                }
            }
            _ => parts.push(value),
        }
    }
    Ok(parts)
}

/// A value of type `ty` from as many registers as it takes.
fn packed(r: &mut Rewriter<'_>, ty: Type, parts: &mut impl Iterator<Item = Value>) -> Value {
    let TypeData::Struct { fields: Some(fields), .. } = r.cx.type_data(ty) else {
        return parts.next().expect("each output has a register");
    };
    let mut whole = r.poison(ty);
    for (field, part) in (0..fields.len()).zip(parts) {
        whole = r.insert_value(whole, part, &[field as i64]);
    }
    whole
}

pub(super) fn inline_ptx(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, op) = (r.cx, Instruction::new(r.original(old)));
    let [read, updated] = ["readOnlyArgs", "readWriteArgs"].map(|group| Values::from(op.group(group)));
    let (predicate, clobbers_memory) = (op.optional("predicate"), op.is_set(key::MEMORY_CLOBBER));
    let text = String::from_utf8_lossy(op.bytes_attr(key::PTX_CODE).unwrap_or_default()).into_owned();
    let outputs: Vec<_> = op.types_of(op.group("readWriteArgs")).chain(op.types_of(op.results())).collect();

    let outputs = r.lowered_types(&outputs)?;
    let written: Vec<_> = outputs.iter().flat_map(|&ty| registers(cx, ty)).collect();
    let (inputs, initial) = (unpacked(r, &read)?, unpacked(r, &updated)?);
    let counts = [("rw", initial.len()), ("w", written.len() - initial.len()), ("r", inputs.len())];
    let code = numbered(&text, counts).map_err(|problem| op_error(r.original(old), problem))?;
    let result = match written[..] {
        [] => Type::VOID,
        [only] => only,
        _ => cx.struct_type(&written),
    };

    let mut assembly = Assembly::returning(cx, result)?;
    for input in inputs {
        assembly.read(r, input)?;
    }
    let guard = assembly.guard(predicate);
    for (output, value) in initial.into_iter().enumerate() {
        assembly.tie(value, output);
    }
    if clobbers_memory {
        assembly.constraints.push("~{memory}".into());
    }
    let returned = assembly.emit(r, &(guard + &code));

    let mut parts = unpacked(r, returned.as_slice())?.into_iter();
    let values: Values = outputs.iter().map(|&ty| packed(r, ty, &mut parts)).collect();
    for (&before, &after) in updated.iter().zip(&values) {
        let (after, later) = (r.disguised(after, r.type_of(before)), later_users(r.read(), old.id, before));
        r.body().replace_uses_if(before, after, |user| later.contains(&user.id()));
    }
    r.replace(old, &values[updated.len()..]);
    Ok(())
}

/// Turns `{$rw0}`, `{$w0}`, `{$r0}` and `%0` into LLVM's `$0`. `counts` has the operands of each kind, in their order.
fn numbered(mut text: &str, counts: [(&str, usize); 3]) -> Result<String, String> {
    let mut code = String::new();
    while let Some(next) = text.chars().next() {
        let Some((name, rest)) = placeholder(text) else {
            let is_operand = next == '%' && text[1..].starts_with(|letter: char| letter.is_ascii_digit());
            code.push(if is_operand { '$' } else { next });
            text = &text[next.len_utf8()..];
            continue;
        };
        let kind = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_there = |index: &usize| counts.iter().any(|&(other, count)| other == kind && *index < count);
        let index = name[kind.len()..].parse().ok().filter(is_there);
        let first: usize = counts.iter().take_while(|other| other.0 != kind).map(|other| other.1).sum();
        code += &format!("${}", first + index.ok_or_else(|| format!("has no operand for {{${name}}}"))?);
        text = rest;
    }
    Ok(code)
}

/// The name in a `{$name}` at the start of a text, and what follows. In `{$0}` the braces are PTX's own.
fn placeholder(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix("{$").filter(|inner| inner.starts_with(['r', 'w']))?;
    let (name, rest) = inner.split_at(inner.find(|letter: char| !letter.is_ascii_alphanumeric())?);
    Some((name, rest.strip_prefix('}')?))
}

/// The users of a value that only run after `op`, and so see what it writes there.
fn later_users(body: &Body, op: Op, value: Value) -> FxHashSet<Op> {
    let Some((block, region)) = body.op(op).block().and_then(|block| Some((block, body.block_region(block)?))) else {
        return FxHashSet::default();
    };
    let is_beside = |outer: &OpRef<'_>| outer.block().and_then(|block| body.block_region(block)) == Some(region);
    let beside = |user| std::iter::successors(Some(user), |inner: &OpRef<'_>| inner.parent()).find(is_beside);
    let users: Vec<_> = body.users(value).filter_map(|user| Some((user.id(), beside(user)?))).collect();

    // Looking both ways finds the side of each user without a walk over the whole block.
    let mut unplaced: FxHashSet<_> =
        users.iter().filter(|it| it.1.block() == Some(block)).map(|it| it.1.id()).collect();
    let (mut following, mut behind, mut ahead) = (FxHashSet::default(), Some(op), body.next_op(op));
    while !unplaced.is_empty() {
        if let Some(current) = behind {
            unplaced.remove(&current);
            behind = body.previous_op(current);
        }
        if let Some(current) = ahead {
            following.extend(unplaced.take(&current));
            ahead = body.next_op(current);
        }
    }
    let dominance = std::cell::LazyCell::new(|| Dominance::new(body, region));
    let is_later = |outer: OpRef<'_>| match outer.block() {
        Some(other) if other != block => dominance.dominates(block, other),
        _ => following.contains(&outer.id()),
    };
    users.into_iter().filter(|user| is_later(user.1)).map(|user| user.0).collect()
}
