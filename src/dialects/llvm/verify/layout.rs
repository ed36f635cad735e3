//! LLVM's data layout strings.

use crate::verify::{Verdict, require};

pub(crate) const PREFERRED: &str = "preferred alignment is expected to be at least as large as ABI alignment";

/// Checks LLVM's spelling.
pub(crate) fn data_layout(text: &[u8]) -> Verdict {
    let text = String::from_utf8_lossy(text);
    let mut parts = text.split('-').filter(|_| !text.is_empty());
    parts.try_for_each(specification).map_err(|why| format!("invalid data layout descriptor: {why}"))
}

fn specification(text: &str) -> Verdict {
    let mut chars = text.chars();
    let letter = chars.next().ok_or("empty specification is not allowed")?;
    let rest = chars.as_str();
    let parts: Vec<_> = rest.split(':').collect();
    match (letter, &parts[..]) {
        ('e' | 'E', [""]) | ('s', _) | ('m', ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]) => Ok(()),
        ('n', ["i", spaces @ ..]) if !spaces.is_empty() => spaces.iter().try_for_each(|space| {
            require!(address_space(space)? != 0, "address space 0 cannot be non-integral");
            Ok(())
        }),
        ('n', widths) => widths.iter().try_for_each(|width| size(width).map(drop)),
        ('A' | 'G' | 'P', [space]) => address_space(space).map(drop),
        ('S', [bits]) => alignment(bits).map(drop),
        ('F', [bits]) if bits.starts_with(['i', 'n']) => alignment(&bits[1..]).map(drop),
        ('i' | 'f' | 'v', [width, abi, preferred @ ..]) if preferred.len() <= 1 => {
            let is_byte = letter == 'i' && size(width)? == 8;
            require!(!is_byte || alignment(abi)? == 8, "i8 must be 8-bit aligned");
            size(width).and_then(|_| alignments(abi, preferred.first()))
        }
        ('a', [width, abi, preferred @ ..]) if preferred.len() <= 1 => {
            require!(width.bytes().all(|digit| digit == b'0'), "size must be zero");
            alignments(if number(abi, 16) == Some(0) { "8" } else { abi }, preferred.first())
        }
        ('p', [space, width, abi, more @ ..]) if more.len() <= 2 => {
            pointer_space(space)?;
            let index = size(more.get(1).unwrap_or(width))?;
            require!(index <= size(width)?, "index size cannot be larger than the pointer size");
            alignments(abi, more.first())
        }
        _ if "eEmAGPSFifvap".contains(letter) => Err(format!("malformed specification '{text}'")),
        _ => Err(format!("unknown specifier '{letter}'")),
    }
}

/// The flags and address space after `p`.
fn pointer_space(text: &str) -> Verdict {
    let digits = text.trim_start_matches(['u', 'e']);
    let space = if digits.is_empty() { 0 } else { address_space(digits)? };
    require!(space != 0 || !text.contains('e'), "address space 0 cannot have external state");
    require!(space != 0 || !text.contains('u'), "address space 0 cannot be unstable");
    Ok(())
}

fn number(text: &str, bits: u32) -> Option<u32> {
    text.parse().ok().filter(|number| number >> bits == 0 && !text.starts_with('+'))
}

fn address_space(text: &str) -> Result<u32, String> {
    number(text, 24).ok_or_else(|| format!("address space '{text}' must be a 24-bit integer"))
}

fn size(text: &str) -> Result<u32, String> {
    number(text, 24).filter(|&size| size != 0).ok_or_else(|| format!("size '{text}' must be a non-zero 24-bit integer"))
}

fn alignment(text: &str) -> Result<u32, String> {
    let bits = number(text, 16).filter(|&bits| bits >= 8 && bits.is_power_of_two());
    bits.ok_or_else(|| format!("alignment '{text}' must be a power of two from 8 to 32768"))
}

fn alignments(abi: &str, preferred: Option<&&str>) -> Verdict {
    require!(alignment(abi)? <= alignment(preferred.unwrap_or(&abi))?, "{PREFERRED}");
    Ok(())
}
