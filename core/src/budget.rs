//! The step budget that bounds the time of one check or event.

/// The budget ran out; whatever was being verified counts as unverified.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spent;

/// A step is one instruction, one value visited, or one byte read again.
pub(crate) struct Budget(pub(crate) usize);

impl Budget {
    #[inline(always)]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Spent> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(Spent)
    }
}
