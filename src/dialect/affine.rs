//! Reading strides from the text of an affine map, the older spelling of a memref's layout.

use crate::ir::limits;

use super::strided::{Layout, product, sum};

/// `affine_map<(d0, d1)[s0] -> (d0 * 4 + d1 + s0)>`
pub(super) struct AffineMap<'a> {
    dimensions: Vec<&'a str>,
    pub symbols: Vec<&'a str>,
    results: &'a str,
}

fn names(list: &str) -> Vec<&str> {
    list.split(|letter: char| letter.is_whitespace() || "<(),]".contains(letter))
        .filter(|name| !name.is_empty())
        .collect()
}

impl<'a> AffineMap<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (inputs, results) = text.strip_prefix("affine_map")?.strip_suffix('>')?.split_once("->")?;
        let (dimensions, symbols) = inputs.split_once('[').unwrap_or((inputs, ""));
        Some(Self { dimensions: names(dimensions), symbols: names(symbols), results })
    }

    pub(super) fn is_identity(&self) -> bool {
        names(self.results) == self.dimensions
    }

    /// The layout, if the map has one result and that is linear in the dimensions.
    pub(super) fn layout(&self) -> Option<Layout> {
        let mut reader = Reader { map: self, rest: self.results };
        reader.factor(0).filter(|_| reader.rest.trim().is_empty())
    }
}

/// Each expression is read as a layout: a coefficient for each dimension, and a term with none.
struct Reader<'a> {
    map: &'a AffineMap<'a>,
    rest: &'a str,
}

impl Reader<'_> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).inspect(|&rest| self.rest = rest).is_some()
    }

    fn sum(&mut self, depth: usize) -> Option<Layout> {
        let mut total = self.product(depth)?;
        while let Some((_, sign)) = [('+', 1), ('-', -1)].into_iter().find(|&(mark, _)| self.eat(mark)) {
            let term = scaled(self.product(depth)?, Some(sign));
            total.offset = sum(total.offset, term.offset);
            total.strides.iter_mut().zip(term.strides).for_each(|(stride, more)| *stride = sum(*stride, more));
        }
        Some(total)
    }

    fn product(&mut self, depth: usize) -> Option<Layout> {
        let is_scalar = |term: &Layout| term.strides.iter().all(|&stride| stride == Some(0));
        let mut total = self.factor(depth)?;
        while self.eat('*') {
            total = match self.factor(depth)? {
                factor if is_scalar(&factor) => scaled(total, factor.offset),
                factor if is_scalar(&total) => scaled(factor, total.offset),
                _ => return None,
            };
        }
        Some(total)
    }

    fn factor(&mut self, depth: usize) -> Option<Layout> {
        if depth > limits::NESTING {
            return None;
        }
        if self.eat('-') {
            return Some(scaled(self.factor(depth + 1)?, Some(-1)));
        }
        if self.eat('(') {
            return self.sum(depth + 1).filter(|_| self.eat(')'));
        }
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) =
            rest.split_at(rest.find(|letter: char| letter.is_whitespace() || "+-*(),".contains(letter))?);
        let strides = self.map.dimensions.iter().map(|&name| Some((name == word).into())).collect();
        let offset = match word {
            _ if self.map.dimensions.contains(&word) => Some(0),
            _ if self.map.symbols.contains(&word) => None,
            _ => Some(word.parse().ok()?),
        };
        Some(Layout { offset, strides })
    }
}

fn scaled(term: Layout, by: Option<i64>) -> Layout {
    Layout {
        offset: product(term.offset, by),
        strides: term.strides.iter().map(|&stride| product(stride, by)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(map: &str) -> Option<Layout> {
        AffineMap::parse(&format!("affine_map<{map}>"))?.layout()
    }

    #[test]
    fn linear_maps_have_strides() {
        let expected = |offset, strides: &[_]| Some(Layout { offset, strides: strides.to_vec() });
        assert_eq!(layout("(i, j) -> (4 * (i + 2) - j)"), expected(Some(8), &[Some(4), Some(-1)]));
        assert_eq!(layout("(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1)"), expected(None, &[None, Some(1)]));
    }

    #[test]
    fn other_maps_have_none() {
        for map in ["(i, j) -> (j, i)", "(i) -> (i floordiv 2)", "(i, j) -> (i * j)", "(i) -> (k)"] {
            assert_eq!(layout(map), None, "{map}");
        }
    }
}
