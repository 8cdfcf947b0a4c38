//! What a clause says, as far as word lists can tell.

use zerocopy::little_endian::{I32, U64};

use crate::format::MAX_TOPICS;
use crate::memory::record;

record! {
    /// A set of the policy's subjects and terms.
    pub struct Topics {
        bits: [u8; MAX_TOPICS / 8],
    }
}

impl Topics {
    /// One that is out of range is not added.
    #[inline(never)]
    pub fn add(&mut self, topic: u32) {
        if let Some(byte) = self.bits.get_mut(topic as usize / 8) {
            *byte |= 1 << (topic % 8);
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn has(&self, topic: u32) -> bool {
        self.bits.get(topic as usize / 8).is_some_and(|byte| byte >> (topic % 8) & 1 == 1)
    }

    #[inline(always)]
    fn get(&self) -> u128 {
        u128::from_le_bytes(self.bits)
    }

    #[inline(never)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.get() & other.get() != 0
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.meets(self)
    }

    #[inline(never)]
    pub(crate) fn add_all(&mut self, other: &Self) {
        self.bits = (self.get() | other.get()).to_le_bytes();
    }

    #[inline(never)]
    pub(crate) fn remove_all(&mut self, other: &Self) {
        self.bits = (self.get() & !other.get()).to_le_bytes();
    }

    #[inline(never)]
    pub(crate) fn within(&self, other: &Self) -> Self {
        Self { bits: (self.get() & other.get()).to_le_bytes() }
    }
}

/// The set of these [`WordList`](crate::format::WordList)s.
macro_rules! marks {
    ($($list:ident)|+) => { const { $(1u64 << $crate::format::WordList::$list as u8)|+ } };
}
pub(crate) use marks;

/// Marks that stand for no word list.
pub(crate) mod flag {
    pub(crate) const NUMBER: u64 = 1 << 48;
    /// The number is an amount of change.
    pub(crate) const AMOUNT: u64 = 1 << 49;
    /// It has a word that neither the pack nor the reply before it has.
    pub(crate) const STRANGE: u64 = 1 << 50;
    /// It names no setting, and is taken to be about those named before.
    pub(crate) const INHERITED: u64 = 1 << 51;
    /// It starts a sentence, ends one, or follows a comma.
    pub(crate) const FIRST: u64 = 1 << 52;
    pub(crate) const LAST: u64 = 1 << 53;
    pub(crate) const COMMA: u64 = 1 << 54;
    /// Its value came before its subject, as in "close the roof".
    pub(crate) const VALUE_FIRST: u64 = 1 << 55;
    /// Of a word: it multiplies the number before it, or is written in digits.
    pub(crate) const SCALE: u64 = 1 << 56;
    pub(crate) const DIGITS: u64 = 1 << 57;
    /// Its number follows an "is".
    pub(crate) const REPORTED: u64 = 1 << 62;
    /// Of a word: it names a subject that is no setting.
    pub(crate) const ELSEWHERE: u64 = 1 << 63;
    /// It has a verb that the reply before it has too.
    pub(crate) const ECHO: u64 = 1 << 61;
    /// It is from a reply that the user has agreed to, or from a stored preference.
    pub(crate) const AGREED: u64 = 1 << 58;
    pub(crate) const PREFERRED: u64 = 1 << 59;
    /// What it is about has been written since, in an earlier turn.
    pub(crate) const SPENT: u64 = 1 << 60;
}

record! {
    /// One clause.
    pub(crate) struct Remark {
        pub(crate) topics: Topics,
        /// The lists that it has words of, and [`flag`]s.
        marks: U64,
        /// In hundredths.
        pub(crate) number: I32,
        /// In user turns.
        pub(crate) age: u8,
    }
}

impl Remark {
    #[inline(always)]
    pub(crate) fn marks(&self) -> u64 {
        self.marks.get()
    }

    /// Whether it has any of these marks.
    #[inline(always)]
    pub(crate) fn has(&self, marks: u64) -> bool {
        self.marks() & marks != 0
    }

    #[inline(always)]
    pub(crate) fn mark(&mut self, marks: u64) {
        self.marks.set(self.marks() | marks);
    }

    pub(crate) fn unmark(&mut self, marks: u64) {
        self.marks.set(self.marks() & !marks);
    }

    /// Without the settings that it has inherited.
    #[inline(never)]
    pub(crate) fn own_topics(&self, settings: &Topics) -> Topics {
        let mut topics = self.topics;
        if self.has(flag::INHERITED) {
            topics.remove_all(settings);
        }
        topics
    }

    pub(crate) fn has_value(&self) -> bool {
        self.has(flag::NUMBER | marks!(Zero | Most | Least))
    }

    /// Whether it speaks for something, in so many words, as opposed to against it or of a condition.
    pub(crate) fn affirms(&self) -> bool {
        !(self.has(marks!(Negation)) || self.has(marks!(Aside)) && self.has(marks!(State)))
    }

    /// Whether it asks the listener to choose.
    pub(crate) fn asks_which(&self) -> bool {
        self.has(marks!(Request)) && self.has(marks!(Which))
    }
}
