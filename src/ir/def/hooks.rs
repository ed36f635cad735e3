//! Behaviour that a definition carries, found by its type.

use std::any::Any;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hooks<const N: usize>([Option<&'static (dyn Any + Send + Sync)>; N]);

impl<const N: usize> Hooks<N> {
    pub(super) const NONE: Self = Self([None; N]);

    /// The newest comes first, so that it hides an older one of its type.
    pub(super) const fn with(mut self, hook: &'static (dyn Any + Send + Sync)) -> Self {
        assert!(self.0[N - 1].is_none(), "the definition has no room for another hook");
        let mut at = N - 1;
        while at > 0 {
            self.0[at] = self.0[at - 1];
            at -= 1;
        }
        self.0[0] = Some(hook);
        self
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'static (dyn Any + Send + Sync)> {
        self.0.iter().map_while(|&hook| hook)
    }

    #[inline]
    pub(super) fn find<H: Any>(&self) -> Option<&'static H> {
        self.0.iter().map_while(|&hook| hook).find_map(|hook| (hook as &'static dyn Any).downcast_ref())
    }
}
