//! The constructs that choose among a team's threads, apart from loops.

use super::cancellation::Cancelled;
use super::code::Lowerer;
use super::data::Reducers;
use super::loops::{Schedule, Span};
use super::refusals;
use super::runtime::Site;
use crate::convert::Attempt;
use crate::dialects::llvm::{self, Predicate};
use crate::dialects::omp::clauses::{operands, region_arguments};
use crate::dialects::omp::structure::members;
use crate::dialects::omp::{Omp, key};
use crate::ir::{Attr, OpRef, Opcode, Type, Value};

impl Lowerer<'_> {
    /// Appends code that one thread of the team runs. Gives an `i32` that is one in that thread, and else zero.
    pub fn on_one_thread(&mut self, code: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<Value> {
        let chosen = self.ask("__kmpc_single", &[], Type::I32)?;
        let is_chosen = self.is_set(chosen);
        self.when(is_chosen, |this| {
            code(this)?;
            this.tell("__kmpc_end_single", &[])
        })?;
        Ok(chosen)
    }

    pub fn single(&mut self) -> Attempt<()> {
        let op = self.current;
        let chosen = self.on_one_thread(|this| {
            let environment = this.enter_environment(op)?;
            this.inline_body(op)?;
            this.leave_environment(&environment, Reducers::Alone)
        })?;
        let variables = operands(self.this(), "copyprivate_vars").to_vec();
        if variables.is_empty() {
            return if self.this().has_attr(key::NOWAIT) { Ok(()) } else { self.barrier(Site::IMPLICIT_BARRIER) };
        }
        // Each broadcast is a barrier too.
        self.gather_team()?;
        let (cx, functions) = (self.cx, self.this().items_attr(key::COPYPRIVATE_SYMS).to_vec());
        for (variable, function) in variables.into_iter().zip(functions) {
            let name =
                cx.as_symbol(function).ok_or_else(|| refusals::unsupported(self.this(), "with a nested symbol"))?;
            let args = [self.size_of(Type::PTR), self.lowered(variable)?, self.address_of(cx.bytes(name)), chosen];
            self.tell("__kmpc_copyprivate", &args)?;
        }
        Ok(())
    }

    /// `omp.master` and `omp.masked`
    pub fn masked(&mut self) -> Attempt<()> {
        let op = self.current;
        let (chosen, end) = match self.clause_as(op, "filtered_thread_id", Type::I32)? {
            Some(filter) => (self.ask("__kmpc_masked", &[filter], Type::I32)?, "__kmpc_end_masked"),
            None => (self.ask("__kmpc_master", &[], Type::I32)?, "__kmpc_end_master"),
        };
        let is_chosen = self.is_set(chosen);
        self.when(is_chosen, |this| {
            this.inline_body(op)?;
            this.tell(end, &[])
        })
    }

    /// The sections are the iterations of a loop with a static schedule.
    pub fn sections(&mut self) -> Attempt<()> {
        let op = self.current;
        let sections: Vec<_> = members(self.this()).filter(|it| it.opcode() == Omp::Section).map(OpRef::id).collect();
        let outer = region_arguments(self.this()).to_vec();
        for &section in &sections {
            for (inner, &outer) in region_arguments(self.read().op(section)).to_vec().into_iter().zip(&outer) {
                self.body().replace_uses(inner, outer);
            }
        }
        let environment = self.enter_environment(op)?;
        let all = Span { start: self.int64(0), end: self.int64(sections.len() as i64) };
        self.share_among_threads(&Schedule::SECTIONS, all, |this, span| {
            this.count_through(span, None, None, |this, number, _| {
                for (position, &section) in (0..).zip(&sections) {
                    let is_this_one = this.compare(Predicate::Eq, number, position);
                    this.when(is_this_one, |this| this.inline_body(section))?;
                }
                Ok(())
            })
        })?;
        self.leave_environment(&environment, Reducers::Team)?;
        self.closing_barrier(op, Cancelled::Sections)
    }

    pub fn critical(&mut self) -> Attempt<()> {
        let (cx, name) = (self.cx, self.this().symbol_attr(key::NAME));
        let lock = self.lock(name.map_or(b"", |name| cx.bytes(name)));
        match name
            .and_then(|name| cx.as_i64(cx.entry(self.scope.symbol(name)?.attrs, key::HINT)?))
            .filter(|&hint| hint != 0)
        {
            Some(hint) => {
                let hint = self.int32(hint);
                self.tell("__kmpc_critical_with_hint", &[lock, hint])?;
            }
            None => self.tell("__kmpc_critical", &[lock])?,
        }
        self.inline_body(self.current)?;
        self.tell("__kmpc_end_critical", &[lock])
    }

    pub fn ordered_region(&mut self) -> Attempt<()> {
        // A SIMD loop that has such a region is not said to be parallel, so its lanes stay in order.
        if self.this().has_attr(key::PAR_LEVEL_SIMD) {
            return self.inline_body(self.current);
        }
        self.tell("__kmpc_ordered", &[])?;
        self.inline_body(self.current)?;
        self.tell("__kmpc_end_ordered", &[])
    }

    /// A flush of everything is also one of the listed variables.
    pub fn flush(&mut self) -> Attempt<()> {
        let ident = self.ident(Site::PLAIN);
        self.call_c("__kmpc_flush", &[ident], Type::VOID).map(drop)
    }

    /// The runtime keeps the copies, as it does for Flang's objects, so both see the same ones.
    pub fn threadprivate(&mut self) -> Attempt<()> {
        let (cx, this) = (self.cx, self.this());
        let (variable, result) = (this.operands()[0], this.results()[0]);
        let source = self.read().defining_op(variable).filter(|op| op.opcode() == Opcode::AddressOf);
        let name = source.and_then(|op| op.symbol_attr(llvm::key::GLOBAL_NAME));
        let global = name.and_then(|name| self.scope.symbol(name)).map_or(Attr::EMPTY_DICT, |global| global.attrs);
        let Some((name, ty)) = name.zip(cx.entry(global, llvm::key::GLOBAL_TYPE).and_then(|ty| cx.as_type(ty))) else {
            return Err(refusals::unsupported(this, "of anything but the address of an 'llvm.mlir.global'"));
        };
        let linkage = cx.entry(global, llvm::key::LINKAGE).and_then(|it| llvm::enums::LINKAGE.read(cx, it));
        let is_local = matches!(linkage.and_then(|it| llvm::enums::LINKAGE.keyword(it)), Some("internal" | "private"));
        let cache = [cx.bytes(name), b".cache"].concat();
        let cache = self.zeroed_global(&cache, Type::PTR, if is_local { "internal" } else { "common" });
        let args = [variable, self.size_of(ty), cache];
        let own = self.ask("__kmpc_threadprivate_cached", &args, Type::PTR)?;
        self.substitute(result, own);
        Ok(())
    }
}
