//! Export straight from text: LLVM's module is built on one thread while the others read and verify later functions.
//!
//! This serves imported code that needs no rewriting. Whatever else it meets, errors included, it leaves to the usual
//! steps, which then give the same result as for a small file.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};

use cranelift_entity::EntitySet;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::bodies::Bodies;
use super::{ExportOptions, Exported, build, normalize};
use crate::dialects::llvm::{key, packing};
use crate::ir::{Attr, Body, Module, Opcode, Type};
use crate::text::{CodeReader, Outline, ParseOptions};
use crate::verify::{OutlineVerifier, Verifier};
use crate::{Diagnostic, Source, convert};

/// Text leaves memory in runs of at least this many bytes.
const RUN: usize = 1 << 20;
/// To read one byte, the system may bring back this many before it.
const READ_AROUND: usize = 2 << 20;

/// `None` if the file must take the usual steps, with a fresh context. The caller runs LLVM's verifier.
pub(crate) fn export_stream<'ctx>(
    source: &Source,
    reading: &ParseOptions,
    context: &'ctx inkwell::context::Context,
    options: &ExportOptions,
) -> Option<Exported<'ctx>> {
    memmem::find(source.bytes(), key::RT_IMPORTED.name().as_bytes())?;
    let mut module = Module::with_registry(reading.registry.clone());
    let cx = module.context().clone();
    // Any function may ask for the address of another's block.
    let has_tags = |code: &[u8]| memmem::find(code, Opcode::BlockTag.name().as_bytes()).is_some();
    let outline = Outline::read(&mut module, &cx, source, reading, has_tags)?;
    let verifier = OutlineVerifier::new(&module);
    let work =
        Work { module: &module, outline: &outline, verifier: &verifier, next: 0.into(), structs: Mutex::default() };
    let exported = rayon::in_place_scope(|scope| {
        let (work, (sender, receiver)) = (&work, mpsc::channel());
        for sender in std::iter::repeat_n(sender, rayon::current_num_threads() - 1) {
            scope.spawn(move |_| Worker::new(work).send_all(&sender));
        }
        let mut supply =
            Supply { worker: Worker::new(work), receiver, ready: FxHashMap::default(), source, unloaded: 0 };
        let export = || build(&module, Bodies::of_outline(&module, |position| supply.code(position)), context, options);
        let exported = work.is_outline_fit().then(export).and_then(Result::ok).filter(|_| supply.is_rest_sound());
        work.cancel();
        supply.worker.retire();
        exported
    });
    exported.filter(|_| outline.agrees_with(&work.structs.into_inner().unwrap_or_else(PoisonError::into_inner)))
}

/// The functions that the outline lacks, which go to the threads in the order of the file.
struct Work<'w, 'a> {
    module: &'w Module,
    outline: &'w Outline<'a>,
    verifier: &'w OutlineVerifier<'w>,
    next: AtomicUsize,
    /// The named structs that the workers have read, each with its place.
    structs: Mutex<Vec<(Type, usize)>>,
}

impl Work<'_, '_> {
    fn is_outline_fit(&self) -> bool {
        self.verifier.accepts(|position| self.outline.skipped[position].is_some())
            && !convert::is_needed(self.module)
            && !normalize::is_needed(self.module)
            && !self.module.has_unnumbered_nodes()
    }

    fn claim(&self) -> Option<usize> {
        let skipped = &self.outline.skipped;
        let positions = std::iter::repeat_with(|| self.next.fetch_add(1, Ordering::Relaxed));
        positions.take_while(|&position| position < skipped.len()).find(|&position| skipped[position].is_some())
    }

    fn cancel(&self) {
        self.next.store(self.outline.skipped.len(), Ordering::Relaxed);
    }
}

/// A position, and its function if that is fit to be exported.
type Prepared = (usize, Option<Body>);

/// One thread's share of the work, with what it has learnt.
struct Worker<'w, 'a> {
    work: &'w Work<'w, 'a>,
    reader: CodeReader<'w, 'a>,
    unpacker: packing::Unpacker,
    verifier: Verifier<'w>,
    finder: convert::Finder,
    seen: EntitySet<Attr>,
}

impl<'w, 'a> Worker<'w, 'a> {
    fn new(work: &'w Work<'w, 'a>) -> Self {
        Self {
            work,
            reader: work.outline.reader(),
            unpacker: packing::Unpacker::new(work.module),
            verifier: work.verifier.for_code(),
            finder: convert::Finder::default(),
            seen: EntitySet::new(),
        }
    }

    fn prepare(&mut self, position: usize) -> Option<Body> {
        let mut body = self.reader.function(position)?;
        self.unpacker.unpack(&mut body);
        let is_fit = self.verifier.accepts_code(position, &body)
            && !convert::is_needed_in(&mut self.finder, &body)
            && !normalize::is_needed_in(&mut self.seen, &body)
            && !self.work.module.has_unnumbered_nodes();
        is_fit.then_some(body)
    }

    /// `None` if every function has been claimed. A failure ends the work.
    fn prepare_next(&mut self) -> Option<Prepared> {
        let position = self.work.claim()?;
        let body = self.prepare(position);
        if body.is_none() {
            self.work.cancel();
        }
        Some((position, body))
    }

    fn send_all(mut self, sender: &mpsc::Sender<Prepared>) {
        while self.prepare_next().is_some_and(|prepared| sender.send(prepared).is_ok()) {}
        self.retire();
    }

    fn retire(self) {
        self.work.structs.lock().unwrap_or_else(PoisonError::into_inner).extend(self.reader.into_structs());
    }
}

/// Where the exporter gets its functions. Rather than wait for one, it prepares another.
struct Supply<'w, 'a> {
    worker: Worker<'w, 'a>,
    receiver: mpsc::Receiver<Prepared>,
    ready: FxHashMap<usize, Body>,
    source: &'w Source,
    /// How much of its text has left memory.
    unloaded: usize,
}

impl Supply<'_, '_> {
    /// The function at a position, if the outline lacks its code.
    fn code(&mut self, position: usize) -> Result<Option<Body>, Diagnostic> {
        let Some(Range { start, .. }) = self.worker.work.outline.skipped[position] else { return Ok(None) };
        if start >= self.unloaded + RUN {
            self.source.unload(&self.source.bytes()[self.unloaded.saturating_sub(READ_AROUND)..start]);
            self.unloaded = start;
        }
        self.take(position).map(Some).ok_or_else(|| Diagnostic::error("the file must be read whole"))
    }

    fn next(&mut self) -> Option<Prepared> {
        self.receiver.try_recv().ok().or_else(|| self.worker.prepare_next()).or_else(|| self.receiver.recv().ok())
    }

    /// `None` if this function or another has failed.
    fn take(&mut self, position: usize) -> Option<Body> {
        while !self.ready.contains_key(&position) {
            let (other, body) = self.next()?;
            self.ready.insert(other, body?);
        }
        self.ready.remove(&position)
    }

    /// Even a function that the exporter has not asked for must be valid.
    fn is_rest_sound(&mut self) -> bool {
        std::iter::from_fn(|| self.next()).all(|(_, body)| body.is_some())
    }
}
