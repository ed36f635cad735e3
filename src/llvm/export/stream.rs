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
use crate::ir::{Attr, Body, Module, Opcode};
use crate::text::{CodeReader, Outline, ParseOptions};
use crate::verify::{OutlineVerifier, Verifier};
use crate::{Diagnostic, Source, convert};

/// Text is given up in runs of at least this many bytes.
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
    let text = source.bytes();
    memmem::find(text, key::RT_IMPORTED.name().as_bytes())?;
    let mut module = Module::with_registry(reading.registry.clone());
    let cx = module.context().clone();
    // Any function may ask for the address of another's block.
    let has_tags = |code: &[u8]| memmem::find(code, Opcode::BlockTag.name().as_bytes()).is_some();
    let outline = Outline::read(&mut module, &cx, source, reading, has_tags)?;
    let verifier = OutlineVerifier::new(&module);
    let work = Work { module: &module, outline: &outline, verifier: &verifier, next: AtomicUsize::new(0) };
    let (structs, (sender, receiver)) = (Mutex::new(Vec::new()), mpsc::channel());
    let retire = |worker: Worker<'_, '_>| {
        structs.lock().unwrap_or_else(PoisonError::into_inner).extend(worker.reader.into_structs());
    };
    let exported = rayon::in_place_scope(|scope| {
        for sender in std::iter::repeat_n(sender, rayon::current_num_threads() - 1) {
            let (work, retire) = (&work, &retire);
            scope.spawn(move |_| retire(Worker::new(work).send_all(&sender)));
        }
        let mut supply = Supply { worker: Worker::new(&work), receiver, ready: FxHashMap::default() };
        let mut done = 0;
        let code = |position: usize| {
            let Some(Range { start, .. }) = outline.skipped[position] else { return Ok(None) };
            if start >= done + RUN {
                source.unload(&text[std::mem::replace(&mut done, start).saturating_sub(READ_AROUND)..start]);
            }
            supply.take(position).map(Some).ok_or_else(|| Diagnostic::error("the file must be read whole"))
        };
        let exported =
            work.is_outline_fit().then(|| build(&module, Bodies::of_outline(&module, code), context, options));
        let exported = exported.and_then(Result::ok).filter(|_| supply.is_rest_sound());
        work.cancel();
        retire(supply.worker);
        exported
    });
    exported.filter(|_| outline.agrees_with(&structs.into_inner().unwrap_or_else(PoisonError::into_inner)))
}

/// The functions that the outline lacks, which go to the threads in the order of the file.
struct Work<'w, 'a> {
    module: &'w Module,
    outline: &'w Outline<'a>,
    verifier: &'w OutlineVerifier<'w>,
    next: AtomicUsize,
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

    fn send_all(mut self, sender: &mpsc::Sender<Prepared>) -> Self {
        while self.prepare_next().is_some_and(|prepared| sender.send(prepared).is_ok()) {}
        self
    }
}

/// Where the exporter gets its functions. Rather than wait for one, it prepares another.
struct Supply<'w, 'a> {
    worker: Worker<'w, 'a>,
    receiver: mpsc::Receiver<Prepared>,
    ready: FxHashMap<usize, Body>,
}

impl Supply<'_, '_> {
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
