//! Running the lowering of one dialect over the bodies of a module.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::rewriter::{Additions, Old, Rewriter};
use super::{Attempt, arith, casts, cf, func, memref, names, nesting, runtime, scf, spirv, stack};
use crate::Diagnostic;
use crate::dialect::Traits;
use crate::ir::{Attr, Body, Context, DataLayout, Module, OpRef, Opcode, Str, Type, limits};

/// The choices that decide the ABI.
#[derive(Clone)]
pub(super) struct Config {
    pub cx: Context,
    pub layout: Arc<DataLayout>,
    pub is_gpu: bool,
    /// What `index` becomes.
    pub index: Type,
    /// An option has chosen that, so no module can.
    pub is_index_fixed: bool,
    /// Every function passes a memref as a pointer to its data.
    pub bare_pointers: bool,
    /// Allocate with `aligned_alloc`, not with `malloc` and padding.
    pub aligned_alloc: bool,
    /// Allocate with functions that the user supplies, not with the C library's.
    pub generic_functions: bool,
}

impl Config {
    pub(super) fn new(module: &Module, index_width: u32) -> Self {
        let (cx, layout) = (module.context().clone(), Arc::new(DataLayout::of(module)));
        let (index, is_gpu) = (cx.int_type(index_width), names_gpu(&cx, module.attrs).unwrap_or(false));
        Self {
            cx,
            layout,
            is_gpu,
            index,
            is_index_fixed: false,
            bare_pointers: false,
            aligned_alloc: false,
            generic_functions: false,
        }
    }

    /// The choices inside a nested module, which may state its own layout and target.
    fn nested(&self, module: OpRef<'_>) -> Self {
        let (cx, attrs) = (&self.cx, module.attrs());
        let layout = DataLayout::stated_in(cx, attrs).map(Arc::new);
        let width = stated_index_width(cx, attrs).or(layout.as_ref().map(|layout| layout.index_width()));
        Self {
            index: width.filter(|_| !self.is_index_fixed).map_or(self.index, |width| cx.int_type(width)),
            layout: layout.unwrap_or_else(|| self.layout.clone()),
            is_gpu: names_gpu(cx, attrs).unwrap_or(self.is_gpu),
            ..self.clone()
        }
    }

    /// C's `size_t`.
    pub(super) fn size_type(&self) -> Type {
        self.cx.int_type(self.layout.offset_width(0))
    }
}

/// Whether a module's triple is that of a GPU, if it has one.
fn names_gpu(cx: &Context, module_attrs: Attr) -> Option<bool> {
    let triple = cx.as_bytes(cx.entry(module_attrs, "llvm.target_triple")?)?;
    Some(["nvptx", "amdgcn", "spirv"].iter().any(|arch| triple.starts_with(arch.as_bytes())))
}

/// The width that `dlti.dl_spec` gives `index`.
pub(super) fn stated_index_width(cx: &Context, module_attrs: Attr) -> Option<u32> {
    let mut entries = cx.layout_entries(cx.entry(module_attrs, "dlti.dl_spec")?);
    let (_, width) = entries.find(|&(key, _)| cx.as_type(key) == Some(Type::INDEX))?;
    u32::try_from(cx.as_u64(width)?).ok().filter(|width| (1..=limits::INTEGER_WIDTH).contains(width))
}

/// What lowering one body needs to know about the others, as they were when the step began.
pub(super) struct Scope<'a> {
    pub config: &'a Config,
    /// The kind and the attributes of each symbol.
    pub symbols: FxHashMap<Str, (Opcode, Attr)>,
    pub freed: func::Freed,
    pub messages: cf::Messages,
    pub stores_descriptors: bool,
    /// A buffer may come to be known by its aligned pointer alone, which must then be the one to free.
    pub may_pass_bare_pointers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Spirv,
    Scf,
    Func,
    MemRef,
    Arith,
    Cf,
    Casts,
}

impl Step {
    /// In an order in which none makes work for an earlier one.
    pub(super) const ALL: [Self; 7] =
        [Self::Spirv, Self::Scf, Self::Func, Self::MemRef, Self::Arith, Self::Cf, Self::Casts];

    fn dialect(self) -> &'static str {
        match self {
            Self::Spirv => "spirv",
            Self::Scf => "scf",
            Self::Func => "func",
            Self::MemRef => "memref",
            Self::Arith => "arith",
            Self::Cf => "cf",
            Self::Casts => "builtin",
        }
    }

    /// Lowers the bodies that `selects` accepts, and adds the symbols that they then need.
    pub(super) fn run(
        steps: &[Self],
        bodies: &mut Vec<Body>,
        config: &Config,
        selects: &(dyn Fn(&Body) -> bool + Sync),
    ) -> Result<(), Vec<Diagnostic>> {
        for body in bodies.iter_mut().filter(|body| nesting::is_module(body.root()) && selects(body)) {
            let config = config.nested(body.root());
            nesting::with_bodies(body, |inner| Self::run(steps, inner, &config, &|_| true))?;
            if steps.contains(&Self::Spirv) {
                spirv::lower_module(body);
            }
        }
        let is_final = steps.contains(&Self::Func);
        let may_be_bare = bodies.par_iter().any(|body| func::may_pass_bare_pointers(body, config, is_final));
        steps.iter().try_for_each(|step| step.run_one(bodies, config, may_be_bare, selects))
    }

    fn run_one(
        self,
        bodies: &mut Vec<Body>,
        config: &Config,
        may_pass_bare_pointers: bool,
        selects: &(dyn Fn(&Body) -> bool + Sync),
    ) -> Result<(), Vec<Diagnostic>> {
        let scope = Scope { may_pass_bare_pointers, ..self.scope(bodies, config) };
        let is_chosen = |body: &Body| selects(body) && body.root().is(Traits::SYMBOL);
        let lower = |body: &mut Body| if is_chosen(body) { self.lower(body, &scope) } else { Ok(Additions::default()) };
        let outcomes: Vec<_> = bodies.par_iter_mut().map(lower).collect();
        let problems: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()).collect();
        if !problems.is_empty() {
            return Err(problems);
        }
        let additions: Vec<_> = outcomes.into_iter().flatten().collect();
        let mut all = runtime::declarations(&scope, additions.iter().flat_map(|added| &added.calls));
        all.extend(scope.messages.globals(&config.cx));
        for (body, added) in bodies.drain(..).zip(additions) {
            all.extend([body].into_iter().chain(added.companion.map(|body| *body)));
        }
        *bodies = all;
        Ok(())
    }

    fn scope<'a>(self, bodies: &[Body], config: &'a Config) -> Scope<'a> {
        let symbol = |op: OpRef<'_>| Some((op.symbol_name()?, (op.opcode(), op.attrs())));
        let symbols = bodies.iter().filter_map(|body| symbol(body.root())).collect();
        let mut scope = Scope {
            config,
            symbols,
            freed: func::Freed::default(),
            messages: cf::Messages::default(),
            stores_descriptors: false,
            may_pass_bare_pointers: false,
        };
        match self {
            Self::Scf | Self::Func | Self::MemRef => {
                scope.freed = func::Freed::find(bodies);
                scope.stores_descriptors = bodies.par_iter().any(|body| stack::stores_descriptors(body, config));
            }
            Self::Cf => scope.messages = cf::Messages::find(bodies, &scope),
            _ => {}
        }
        scope
    }

    fn lower(self, body: &mut Body, scope: &Scope<'_>) -> Attempt<Additions> {
        let (mut added, old_values) = (Additions::default(), body.value_count());
        if let Self::Scf | Self::Func | Self::MemRef = self {
            stack::bound(body, scope);
        }
        match self {
            Self::Scf => scf::lower(body),
            Self::Casts => casts::reconcile(body),
            Self::Spirv => self.rewrite(body, scope, &mut added, spirv::lower)?,
            Self::Arith => self.rewrite(body, scope, &mut added, arith::lower)?,
            Self::Func => {
                func::add_alias_scopes(body);
                self.rewrite(body, scope, &mut added, func::lower)?;
            }
            Self::MemRef => {
                func::add_alias_scopes(body);
                self.rewrite(body, scope, &mut added, memref::lower)?;
                memref::lower_own_loops(body, &added.loops);
            }
            Self::Cf => {
                cf::lower_block_args(body, scope, &mut added)?;
                self.rewrite(body, scope, &mut added, cf::lower)?;
            }
        }
        added.remove_unused_scaffolding(body);
        if body.value_count() > old_values || self == Self::Scf {
            names::make_distinct(body);
        }
        Ok(added)
    }

    /// Applies `pattern` to each op of the step's dialect.
    fn rewrite(
        self,
        body: &mut Body,
        scope: &Scope<'_>,
        added: &mut Additions,
        pattern: fn(&mut Rewriter<'_>, &Old) -> Attempt<()>,
    ) -> Attempt<()> {
        let mut ops: Vec<_> = body.walk().filter(|op| op.opcode().dialect() == self.dialect()).map(OpRef::id).collect();
        if self == Self::Cf {
            // An assertion splits its block, which costs as much as there is left of it.
            ops.reverse();
        }
        ops.into_iter().try_for_each(|op| {
            let old = Old::of(body.op(op));
            pattern(&mut Rewriter::before(body, op, scope, added), &old).map_err(|problem| problem.at(body.op(op)))
        })
    }
}
