//! Where each group of an op's operands and results starts and ends.

use std::ops::Range;

use super::Segments;
use super::signature::{Group, Repeat};
use crate::ir::{Attr, Context, OpRef, Type, Value, key};

/// Names one of an op's groups: by its number, or by its name in the signature.
pub trait GroupName: Copy {
    /// Its number among `groups`. A name that is not there is a bug in the caller, and panics.
    fn among(self, groups: &[Group]) -> usize;
}

impl GroupName for usize {
    #[inline]
    fn among(self, _: &[Group]) -> usize {
        self
    }
}

impl GroupName for &str {
    fn among(self, groups: &[Group]) -> usize {
        let found = groups.iter().position(|group| group.name == self);
        found.unwrap_or_else(|| panic!("the op's signature has no group '{self}'"))
    }
}

/// Each group's place among `count` values, when the groups that vary share what the others leave.
fn shared(groups: &[Group], count: usize) -> impl Iterator<Item = usize> {
    let varying = groups.iter().filter(|group| group.repeat != Repeat::Once).count();
    let share = count.saturating_sub(groups.len() - varying).checked_div(varying).unwrap_or(0);
    groups.iter().map(move |group| if group.repeat == Repeat::Once { 1 } else { share })
}

/// The places of groups of these sizes. They stay inside `count` values even if the op is malformed.
fn ranges(sizes: impl Iterator<Item = usize>, count: usize) -> impl Iterator<Item = Range<usize>> {
    sizes.scan(0, move |end: &mut usize, size| {
        let start = *end;
        *end = start.saturating_add(size).min(count);
        Some(start..*end)
    })
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("zero {noun}s"),
        1 => format!("one {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

#[inline]
fn check_count(groups: &[Group], noun: &str, found: usize) -> Result<(), String> {
    let having = |repeat| groups.iter().filter(|group| group.repeat == repeat).count();
    let (fixed, listed) = (having(Repeat::Once), groups.len());
    Err(match found.checked_sub(fixed) {
        Some(0) => return Ok(()),
        _ if fixed == listed => format!("requires {}, but found {found}", counted(listed, noun)),
        None => format!("expected {fixed} or more {noun}s, but found {found}"),
        Some(_) if found > listed && having(Repeat::Optional) > 0 => {
            format!("takes at most {}, not {found}", counted(listed, noun))
        }
        Some(rest) if rest % (listed - fixed) != 0 => format!("has groups of {noun}s that are not equally long"),
        Some(_) => return Ok(()),
    })
}

fn check_sizes(groups: &[Group], sizes: &[i64], found: usize) -> Result<(), String> {
    let name = key::OPERAND_SEGMENT_SIZES;
    if sizes.len() != groups.len() {
        return Err(format!("'{name}' attribute must have {} elements, but got {}", groups.len(), sizes.len()));
    }
    for (position, (group, &size)) in groups.iter().zip(sizes).enumerate() {
        let (allowed, rule) = match group.repeat {
            Repeat::Once => (1..=1, "1 element"),
            Repeat::Optional => (0..=1, "0 or 1 element"),
            Repeat::Many => (0..=u32::MAX.into(), "0 or more elements"),
        };
        if !allowed.contains(&size) {
            return Err(format!("operand group #{position} requires {rule}, but found {size}"));
        }
    }
    match sizes.iter().sum::<i64>() {
        total if total == found as i64 => Ok(()),
        total => Err(format!(
            "operand count ({found}) does not match with the total size ({total}) specified in attribute '{name}'"
        )),
    }
}

impl<'a> OpRef<'a> {
    /// Where each group of operands is.
    pub fn operand_ranges(self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let is_sized = self.opcode().def().segments == Segments::Sized;
        let mut stored = if is_sized { self.numbers_attr(key::OPERAND_SEGMENT_SIZES) } else { &[] }.iter();
        let count = self.operands().len();
        let sizes = shared(&self.opcode().signature().operands, count);
        ranges(sizes.map(move |size| stored.next().map_or(size, |&size| size as usize)), count)
    }

    /// Where each group of results is.
    pub fn result_ranges(self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let count = self.results().len();
        ranges(shared(&self.opcode().signature().results, count), count)
    }

    /// What is wrong with the number of its operands or results, if anything is.
    #[inline]
    pub(crate) fn check_counts(self) -> Result<(), String> {
        let signature = self.opcode().signature();
        if self.opcode().def().segments == Segments::Sized {
            check_sizes(&signature.operands, self.numbers_attr(key::OPERAND_SEGMENT_SIZES), self.operands().len())?;
        } else {
            check_count(&signature.operands, "operand", self.operands().len())?;
        }
        check_count(&signature.results, "result", self.results().len())
    }

    /// Where one group of operands is.
    pub fn operand_range(self, group: impl GroupName) -> Range<usize> {
        self.operand_ranges().nth(group.among(&self.opcode().signature().operands)).unwrap_or_default()
    }

    /// The operands in a group.
    pub fn group(self, group: impl GroupName) -> &'a [Value] {
        &self.operands()[self.operand_range(group)]
    }

    /// The results in a group.
    pub fn result_group(self, group: impl GroupName) -> &'a [Value] {
        let position = group.among(&self.opcode().signature().results);
        &self.results()[self.result_ranges().nth(position).unwrap_or_default()]
    }
}

impl Context {
    /// `attrs` with the size of each group of operands, for an op that is [`sized`](super::OpDef::sized).
    pub fn with_group_sizes(&self, attrs: Attr, sizes: impl IntoIterator<Item = usize>) -> Attr {
        let sizes = self.dense_array_attr(Type::I32, sizes.into_iter().map(|size| size as i64));
        self.with_entry(attrs, key::OPERAND_SEGMENT_SIZES, Some(sizes))
    }
}
