//! Checks a module against MLIR's rules, in MLIR's words where users' tests may expect them.
//!
//! Each body is one walk in source order that stops at its first error. An op is checked against its table entry
//! first, so its own rules, and all code that runs on a verified module, may index its operands and rely on its
//! required properties. Other bodies may still be malformed while one is checked.

#[macro_use]
mod report;

mod aggregates;
mod attributes;
mod calls;
mod casts;
mod constants;
mod control;
mod functions;
mod globals;
mod high;
mod layout;
mod memory;
mod metadata;
mod parameters;
mod rules;
mod symbols;
mod table;
mod types;
mod walk;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::functions::Function;
pub(crate) use self::high::write_to_readonly;
#[cfg(feature = "llvm")]
pub(crate) use self::layout::data_layout;
use self::parameters::Place;
use self::report::{Check, Verdict, op_error};
use self::symbols::Symbols;
use self::types::Classes;
use self::walk::Frame;
use crate::ir::{Attr, Body, Context, Loc, Module, Opcode, Type};
use crate::{Diagnostic, Result, Severity};

/// Below this many ops, starting threads costs more than it saves.
const PARALLEL_OPS: usize = 20_000;

/// Checks a module, and returns its warnings.
///
/// # Errors
///
/// The first error of each function or global, in source order.
pub fn verify(module: &Module) -> Result<Vec<Diagnostic>> {
    let symbols = Symbols::new(module.bodies.iter().map(Body::root));
    let new = || Verifier::new(module, &symbols);
    let mut found: Vec<_> = new().module().err().into_iter().collect();
    if is_large(module) {
        found.par_extend(module.bodies.par_iter().map_init(new, Verifier::body).flatten_iter());
    } else {
        let mut verifier = new();
        found.extend(module.bodies.iter().flat_map(|body| verifier.body(body)));
    }
    if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(module.error(found));
    }
    Ok(found.into_iter().map(|warning| module.locate(warning)).collect())
}

fn is_large(module: &Module) -> bool {
    module.bodies.iter().map(Body::op_count).sum::<usize>() >= PARALLEL_OPS
}

/// A question about interned data, whose answer holds wherever it comes up again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Attributes(Opcode, Attr),
    Parameter(Attr, Option<Type>, Place),
    Constant(Attr, Type),
    Location(Loc),
}

/// One thread's state. Its tables are reused from body to body.
struct Verifier<'m> {
    module: &'m Module,
    cx: &'m Context,
    /// Imported text may have the types that LLVM allows and MLIR does not.
    is_imported: bool,
    module_symbols: &'m Symbols<'m>,
    /// The symbols of the nested modules around the current op.
    nested_symbols: Vec<Symbols<'m>>,
    classes: Classes<'m>,
    passed: FxHashSet<Question>,
    /// The regions around the current op.
    frames: Vec<Frame<'m>>,
    /// For each value of the body, whether the walk has passed its definition.
    defined: Vec<bool>,
    function: Option<Function<'m>>,
    warnings: Vec<Diagnostic>,
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module, module_symbols: &'m Symbols<'m>) -> Self {
        Self {
            module,
            cx: module.context(),
            is_imported: module.is_imported(),
            module_symbols,
            nested_symbols: Vec::new(),
            classes: Classes::new(module),
            passed: FxHashSet::default(),
            frames: Vec::new(),
            defined: Vec::new(),
            function: None,
            warnings: Vec::new(),
        }
    }

    fn module(&self) -> Check {
        let verdict = self.discardable_attributes(self.module.attrs).and_then(|()| self.metadata_table());
        verdict.map_err(|message| self.module.own_error(format!("'builtin.module' op {message}")))
    }

    /// A body's warnings, then its first error.
    fn body(&mut self, body: &'m Body) -> Vec<Diagnostic> {
        let error = self.walk(body).err();
        self.warnings.drain(..).chain(error).collect()
    }

    /// Runs `check` unless the question has passed before.
    fn once<E>(&mut self, question: Question, check: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        if !self.passed.contains(&question) {
            check(self)?;
            self.passed.insert(question);
        }
        Ok(())
    }
}
