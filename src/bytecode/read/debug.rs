//! The debug locations of imported code, `fused<{scope = 2}>["a.c":4:10]`, with no attribute made for their parts.

use super::cursor::Cursor;
use super::entries::Entries;
use crate::bytecode::codes::attr;
use crate::ir::metadata::Node;
use crate::ir::{self, Attr, DebugLoc, FilePosition, Loc, LocData, Type};

/// A location's scope, the place where it was inlined, and its other fields.
pub(super) type Fields = (Node, Option<Node>, Attr);

impl<'a> Entries<'a> {
    /// One for an op. Few others have it, so it is not kept in the table.
    #[inline]
    pub(super) fn own_debug_loc(&mut self, index: u64) -> Option<Loc> {
        let mut input = self.file.builtin(index, attr::FUSED_WITH_METADATA)?;
        self.debug_loc(&mut input).filter(|_| input.is_empty())
    }

    /// Takes what follows the code of a fused location. With `None`, it is read as any other, errors included.
    pub(super) fn debug_loc(&mut self, input: &mut Cursor<'a>) -> Option<Loc> {
        let mut rest = *input;
        rest.number().ok().filter(|&parts| parts == 1)?;
        let mut place = self.file.builtin(rest.number().ok()?, attr::FILE_POSITION)?;
        let (scope, inlined_at, extra) = self.fields(rest.number().ok()?)?;
        let file = self.plain_string_at(place.number().ok()?)?;
        let position = FilePosition { file, line: place.number32().ok()?, column: place.number32().ok()? };
        *input = place.is_empty().then_some(rest)?;
        Some(self.cx.loc(LocData::Debug(DebugLoc { position, scope, inlined_at, extra })))
    }

    fn fields(&mut self, dict: u64) -> Option<Fields> {
        self.debug_fields.get(&dict).copied().unwrap_or_else(|| {
            let fields = self.new_fields(dict);
            *self.debug_fields.entry(dict).or_insert(fields)
        })
    }

    /// They must all be words and numbers, in the order of their names.
    fn new_fields(&mut self, dict: u64) -> Option<Fields> {
        let (cx, mut input) = (self.cx, self.file.builtin(dict, attr::DICT)?);
        let (mut scope, mut inlined_at, mut extra, mut last) = (None, None, ir::Entries::new(), &b""[..]);
        for _ in 0..input.count().ok()? {
            let (name, value) = (self.plain_string_at(input.number().ok()?)?, input.number().ok()?);
            last = Some(cx.bytes(name)).filter(|&name| name > last)?;
            match (last, self.plain_number(value).and_then(|number| u32::try_from(number).ok())) {
                (b"scope", number) => scope = Some(Node::numbered(number?)?),
                (b"at", number) => inlined_at = Some(Node::numbered(number?)?),
                (_, Some(number)) => extra.push((name, cx.int_attr(Type::I64, number.into()))),
                (_, None) => extra.push((name, self.file.builtin(value, attr::UNIT).map(|_| Attr::UNIT)?)),
            }
        }
        Some((scope.filter(|_| input.is_empty())?, inlined_at, cx.debug_extra(extra)))
    }
}
