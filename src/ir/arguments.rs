//! What a block's argument has beside its type, as LLVM's phi does.

use super::{Attr, Body, Definition, Flags, Loc, OpRef, Value};

const PLAIN: (Flags, Attr) = (Flags::empty(), Attr::EMPTY_DICT);

/// The flags and attributes of blocks' arguments.
impl Body {
    #[inline]
    fn arg_note(&self, arg: Value) -> (Flags, Attr) {
        self.arg_notes.get(&arg).copied().unwrap_or(PLAIN)
    }

    fn set_arg_note(&mut self, arg: Value, note: (Flags, Attr)) {
        if note == PLAIN {
            self.arg_notes.remove(&arg);
        } else {
            self.arg_notes.insert(arg, note);
        }
    }

    /// An argument's fast-math flags.
    pub fn arg_flags(&self, arg: Value) -> Flags {
        self.arg_note(arg).0
    }

    /// Replaces an argument's fast-math flags.
    pub fn set_arg_flags(&mut self, arg: Value, flags: Flags) {
        self.set_arg_note(arg, (flags, self.arg_attrs(arg)));
    }

    /// The dictionary that has an argument's [attachments](super::Context::with_attachment).
    pub fn arg_attrs(&self, arg: Value) -> Attr {
        self.arg_note(arg).1
    }

    /// Replaces that dictionary.
    pub fn set_arg_attrs(&mut self, arg: Value, attrs: Attr) {
        self.set_arg_note(arg, (self.arg_flags(arg), attrs));
    }

    pub(crate) fn has_annotated_args(&self) -> bool {
        !self.arg_notes.is_empty()
    }

    /// The arguments that have flags or attributes, in the order of their making.
    pub(crate) fn annotated_args(&self) -> Vec<Value> {
        let is_argument = |&arg: &Value| matches!(self.definition(arg), Definition::Argument(_));
        let mut args: Vec<_> = self.arg_notes.keys().copied().filter(is_argument).collect();
        args.sort_unstable();
        args
    }

    /// The arguments that have a location, in no particular order.
    pub(crate) fn located_args(&self) -> impl Iterator<Item = (Value, Loc)> {
        self.arg_locs.iter().map(|(&arg, &loc)| (arg, loc))
    }
}

impl OpRef<'_> {
    /// The arguments of the blocks of all its regions.
    pub(crate) fn all_block_args(self) -> Vec<Value> {
        let blocks = self.regions().iter().flat_map(|&region| self.body().blocks(region));
        blocks.flat_map(|block| self.body().block_args(block)).copied().collect()
    }
}
