//! Becomes a module of the woven core. It says which mutant is on, and notes which a run comes past.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

pub static CURRENT: AtomicUsize = AtomicUsize::new(usize::MAX);
pub static REACHED: [AtomicBool; 1 << 14] = [const { AtomicBool::new(false) }; 1 << 14];
/// How many switches were passed: a measure of work that is the same on every run.
pub static PASSED: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
pub fn is_off(mutant: usize) -> bool {
    REACHED[mutant].store(true, Relaxed);
    PASSED.store(PASSED.load(Relaxed) + 1, Relaxed);
    CURRENT.load(Relaxed) != mutant
}
