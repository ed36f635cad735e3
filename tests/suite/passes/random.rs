//! Seeded choices, for generators whose cases are compiled in one batch.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Random(TestRng);

impl Random {
    /// `RTRANSLATE_SEED` chooses another sequence than the usual one.
    pub fn new() -> Self {
        let seed =
            std::env::var("RTRANSLATE_SEED").map_or(0, |seed| seed.parse::<u64>().expect("the seed is a number"));
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    #[cfg(feature = "llvm")]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
