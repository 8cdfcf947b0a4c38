//! Finds two equal keys or items without comparing every pair.

use zerocopy::little_endian::U32;

use crate::budget::{Budget, Spent};
use crate::json::{self, Json};
use crate::memory::record;

record! {
    /// A value and its hash.
    pub(super) struct Seen {
        hash: U32,
        at: U32,
    }
}

impl Seen {
    pub(super) fn new(hash: u64, at: usize) -> Self {
        Self { hash: (hash as u32).into(), at: (at as u32).into() }
    }
}

/// The offset of a value that equals an earlier one.
#[inline(never)]
pub(super) fn find(seen: &mut [Seen], text: &[u8], budget: &mut Budget) -> Result<Option<usize>, Spent> {
    sort(seen);
    let mut rest = &*seen;
    while let Some((one, others)) = rest.split_first() {
        for other in others.iter().take_while(|other| other.hash == one.hash) {
            let (one, other) = (one.at.get() as usize, other.at.get() as usize);
            if json::equal(Json { text, at: one }, Json { text, at: other }, budget)? {
                return Ok(Some(one.max(other)));
            }
        }
        rest = others;
    }
    Ok(None)
}

/// Heapsort. The sorts of `core` recurse and can panic.
fn sort(seen: &mut [Seen]) {
    for root in (0..seen.len() / 2).rev() {
        sift(seen, root);
    }
    let mut heap = seen;
    while let Some((last, rest)) = heap.split_last_mut() {
        if let Some(first) = rest.first_mut() {
            core::mem::swap(first, last);
        }
        sift(rest, 0);
        heap = rest;
    }
}

fn sift(heap: &mut [Seen], mut root: usize) {
    let hash = |heap: &[Seen], index: usize| heap.get(index).map(|seen| seen.hash.get());
    loop {
        let child = 2 * root + 1 + usize::from(hash(heap, 2 * root + 2) > hash(heap, 2 * root + 1));
        match heap.get_disjoint_mut([root, child]) {
            Ok([upper, lower]) if upper.hash < lower.hash => core::mem::swap(upper, lower),
            _ => return,
        }
        root = child;
    }
}
