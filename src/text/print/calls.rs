//! `llvm.call`, `llvm.invoke`, `llvm.call_intrinsic` and operand bundles.

use std::iter::repeat;
use std::ops::Range;

use super::Printer;
use super::op::{Fits, Pending};
use super::survey::is_dict_list;
use crate::dialect::enums;
use crate::ir::{Attr, OpRef, Opcode, Str};

/// An op's bundles, whose operands are its last.
struct Bundles<'a> {
    tags: Vec<Str>,
    sizes: &'a [i64],
    /// The first of their operands.
    start: usize,
}

impl<'a> Printer<'a> {
    /// `fastcc tail @f(%a) vararg(type) ["tag"(%b : i32)] {attrs} : (i32) -> i32`; an invoke has successors after its
    /// arguments.
    pub(super) fn call(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, callee) = (pending.op, pending.take_symbol("callee"));
        let bundles = self.take_bundles(pending, callee.is_none().into())?;
        self.case_keyword(pending, "CConv", &enums::CALLING_CONVENTION);
        if op.opcode() == Opcode::Call {
            self.case_keyword(pending, "TailCallKind", &enums::TAIL_CALL);
        }
        self.text(" ");
        match callee {
            Some(callee) => self.attr(callee),
            None => self.operand(op, 0),
        }
        let arguments = callee.is_none().into()..bundles.start;
        self.enclosed(b"()", arguments.clone(), |printer, index| printer.operand(op, index));
        for (index, keyword) in [" to ", " unwind "].into_iter().enumerate().take(op.edges().len()) {
            self.text(keyword);
            self.successor(op, index);
        }
        if let Some(ty) = pending.take_type("var_callee_type") {
            self.word("vararg");
            self.enclosed(b"()", [ty], Self::ty);
        }
        self.rest_of_call(pending, arguments, &bundles);
        Some(())
    }

    /// `"llvm.name"(%a) ["tag"(%b : i32)] {attrs} : (i32) -> i32`
    pub(super) fn call_intrinsic(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, bundles) = (pending.op, self.take_bundles(pending, 0)?);
        self.text(" ");
        self.string(pending.take_str("intrin")?);
        self.enclosed(b"()", 0..bundles.start, |printer, index| printer.operand(op, index));
        self.rest_of_call(pending, 0..bundles.start, &bundles);
        Some(())
    }

    fn rest_of_call(&mut self, pending: &mut Pending<'_>, arguments: Range<usize>, bundles: &Bundles<'_>) {
        let op = pending.op;
        let argument_dicts = self.take_dicts(pending, "arg_attrs", arguments.len());
        let result_dicts = self.take_dicts(pending, "res_attrs", op.results().len());
        self.bundles(op, bundles);
        self.attrs_and_colon(pending);
        if arguments.start > 0 {
            self.ty(op.operand_type(0));
            self.text(", ");
        }
        self.enclosed(b"()", arguments.map(|index| op.operand_type(index)).zip(argument_dicts), Self::attributed_type);
        self.text(" -> ");
        self.result_list(op.results().iter().map(|&result| op.body().value_type(result)).zip(result_dicts));
    }

    /// The dictionary of each of `count` arguments or results, then empty ones without end. A list that would not read
    /// back from those stays in the op's dictionary.
    pub(super) fn take_dicts(
        &self,
        pending: &mut Pending<'_>,
        name: &'static str,
        count: usize,
    ) -> impl Iterator<Item = Attr> + use<'a> {
        let cx = self.cx;
        let dicts = pending.take_as(name, |list| {
            let reads_back = |dicts: &&[Attr]| dicts.len() == count && dicts.iter().any(|&it| it != Attr::EMPTY_DICT);
            Some(cx.items(list)).filter(reads_back).filter(|_| is_dict_list(cx, list))
        });
        dicts.unwrap_or_default().iter().copied().chain(repeat(Attr::EMPTY_DICT))
    }

    /// `None` unless the sizes and tags agree, and leave at least `fixed` operands.
    fn take_bundles(&self, pending: &mut Pending<'_>, fixed: usize) -> Option<Bundles<'a>> {
        let cx = self.cx;
        let sizes = pending.take("op_bundle_sizes").map_or(&[][..], |sizes| cx.numbers(sizes));
        let tags = pending.take_as("op_bundle_tags", |tags| Some(cx.items(tags)).filter(|tags| !tags.is_empty()));
        let tags: Vec<_> = tags.unwrap_or_default().iter().map(|&tag| cx.as_str(tag)).collect::<Option<_>>()?;
        let without = |count: usize, &size: &i64| count.checked_sub(size.try_into().ok()?);
        let start = sizes.iter().try_fold(pending.op.operands().len(), without)?;
        (tags.len() == sizes.len() && start >= fixed).then_some(Bundles { tags, sizes, start })
    }

    /// ` ["tag"(%a, %b : i32, f32), "other"()]`, if there are any.
    fn bundles(&mut self, op: OpRef<'_>, bundles: &Bundles<'_>) {
        if bundles.tags.is_empty() {
            return;
        }
        let mut start = bundles.start;
        self.text(" ");
        self.enclosed(b"[]", bundles.tags.iter().zip(bundles.sizes), |printer, (&tag, &size)| {
            printer.string(tag);
            printer.text("(");
            printer.typed_operands(op, start..start + size as usize);
            printer.text(")");
            start += size as usize;
        });
    }

    /// `%condition ["tag"(%a : i32)] : i1 {attrs}`
    pub(super) fn assume(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, bundles) = (pending.op, self.take_bundles(pending, 1).filter(|bundles| bundles.start == 1)?);
        self.text(" ");
        self.operand(op, 0);
        self.bundles(op, &bundles);
        self.colon_type(op.operand_type(0));
        self.dict(pending);
        Some(())
    }
}
