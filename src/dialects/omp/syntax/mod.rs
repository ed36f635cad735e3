//! The syntax that no format can state.

mod bindings;
mod flags;
mod lists;
mod loops;

pub(super) use self::flags::{MAP_FLAG_SET, REQUIREMENT_SET};
pub(super) use self::loops::{CANONICAL_LOOP, LOOP_NEST};
use crate::text::Directives;

pub(super) const DIRECTIVES: Directives = Directives(&[
    bindings::REGION,
    flags::HINT,
    flags::MAP_CLAUSE_LIST,
    flags::SCHEDULE_MODIFIERS,
    lists::ALIGNED,
    lists::ALLOCATE,
    lists::COPYPRIVATE,
    lists::DEPEND,
    lists::EXTENTS,
    lists::LINEAR,
    lists::MEMBER_POSITIONS,
]);
