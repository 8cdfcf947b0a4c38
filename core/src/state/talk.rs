//! What has been said: remarks that may ground a value, the user's last words, and the agent's.

use zerocopy::little_endian::{U16, U32};

use super::State;
use crate::language::{END, Remark, Topics, flag};
use crate::memory::{between, compact, copy, record, shift, tail};

/// How many further user turns a remark counts for.
const LIFE: u8 = 6;

/// How the user has answered the last reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    NoYes,
    /// With words that the reply did not have, which may be a change to it.
    YesAndMore,
    BareYes,
}

record! {
    pub(crate) struct Talk {
        /// The settings that the user named last.
        pub(crate) context: Topics,
        /// The settings that have been written with success.
        pub(crate) written: Topics,
        /// What the agent has spoken of in this turn, and in the one before.
        pub(crate) told: Topics,
        pub(crate) told_before: Topics,
        /// What it has spoken of with a negation in this turn.
        pub(crate) denied: Topics,
        /// The settings that the user has agreed to a change of, and all that the reply spoke of.
        pub(crate) agreed: Topics,
        pub(crate) warned: Topics,
        /// What the words that began this turn have at all, in a plain statement, and with a negation.
        pub(crate) answered: [Topics; 3],
        /// In user turns.
        pub(crate) agreed_age: u8,
        /// For how many more turns words that were lost would have counted. Until then, nothing that they could
        /// have outweighed grounds a value: no default, no preference, and no wish that has been acted on.
        lost_for: u8,
        /// The [`Answer`] that began this turn.
        pub(crate) answer: u8,
        /// Where the part of the last reply starts that the question was about.
        pub(crate) described_from: U32,
        /// 1 if the agent has asked anything in this turn.
        pub(crate) has_asked: u8,
        /// 1 if this turn's speech found no room.
        speech_overflowed: u8,
        remark_count: U16,
        pub(crate) heard_length: U32,
        /// How much of that began this turn.
        answer_length: U32,
        /// The speech holds the last reply up to here, and then what has been said in this turn.
        reply_length: U32,
        speech_length: U32,
    }
}

impl State<'_> {
    pub(crate) fn remarks(&self) -> &[Remark] {
        self.remarks.get(..self.head.talk.remark_count.get().into()).unwrap_or_default()
    }

    pub(crate) fn remarks_mut(&mut self) -> &mut [Remark] {
        self.remarks.get_mut(..self.head.talk.remark_count.get().into()).unwrap_or_default()
    }

    #[inline(never)]
    pub(crate) fn retain_remarks(&mut self, keep: &mut dyn FnMut(&Remark) -> bool) {
        self.head.talk.remark_count = (compact(self.remarks_mut(), keep) as u16).into();
    }

    /// The oldest makes room, and a preference last of all.
    #[inline(never)]
    pub(crate) fn note_remark(&mut self, remark: &Remark) {
        self.retain_remarks(&mut |other| other != remark);
        if self.remarks().len() == self.remarks.len() {
            let (oldest, mut positions) = (self.remarks().iter().position(|it| !it.has(flag::PREFERRED)), 0..);
            if let Some(gone) = self.remarks().get(oldest.unwrap_or(0)).filter(|it| !it.has(flag::SPENT)) {
                self.lose_words(gone.age);
            }
            self.retain_remarks(&mut |_| positions.next() != oldest.or(Some(0)));
        }
        let length = self.remarks().len();
        if let Some(free) = self.remarks.get_mut(length) {
            *free = *remark;
            self.head.talk.remark_count += 1;
        }
    }

    /// `age` is in user turns.
    pub(crate) fn lose_words(&mut self, age: u8) {
        self.head.talk.lost_for = self.head.talk.lost_for.max((LIFE + 1).saturating_sub(age));
    }

    pub(crate) fn has_lost_words(&self) -> bool {
        self.head.talk.lost_for > 0
    }

    /// The user's last words, folded.
    pub(crate) fn heard(&self) -> &[u8] {
        between(self.heard, 0, self.head.talk.heard_length.get() as usize)
    }

    /// Of those, the words that began this turn.
    pub(crate) fn answer(&self) -> &[u8] {
        tail(self.heard(), self.heard().len().saturating_sub(self.head.talk.answer_length.get() as usize + 1))
    }

    /// Whole sentences make room, so that no part of a number or an address is left to stand for the whole.
    pub(crate) fn note_heard(&mut self, text: &[u8]) {
        self.head.talk.answer_length.set(text.len() as u32);
        for sentence in text.split(|byte| *byte == END) {
            let mut length = self.heard().len();
            while length > 0 && length + sentence.len() >= self.heard.len() {
                let first = self.heard.iter().position(|byte| *byte == END).map_or(length, |end| length.min(end + 1));
                shift(self.heard, first, length);
                length -= first;
            }
            self.head.talk.heard_length = (append(self.heard, length, sentence).unwrap_or(length) as u32).into();
        }
    }

    /// The reply that the user's last words answered, folded.
    pub(crate) fn last_reply(&self) -> &[u8] {
        between(self.speech, 0, self.head.talk.reply_length.get() as usize)
    }

    fn drop_last_reply(&mut self) {
        let talk = &mut self.head.talk;
        shift(self.speech, talk.reply_length.get() as usize, talk.speech_length.get() as usize);
        (talk.speech_length, talk.reply_length) = (talk.speech_length - talk.reply_length, U32::ZERO);
        talk.answer = Answer::NoYes as u8;
    }

    /// With nothing, it is speech that could not be read.
    pub(crate) fn note_speech(&mut self, text: Option<&[u8]>) {
        if self.head.talk.speech_length.get() as usize + text.unwrap_or_default().len() >= self.speech.len() {
            self.drop_last_reply();
        }
        match text.and_then(|text| append(self.speech, self.head.talk.speech_length.get() as usize, text)) {
            Some(length) => self.head.talk.speech_length.set(length as u32),
            None => self.head.talk.speech_overflowed = 1,
        }
    }

    /// This turn's speech becomes the last reply. What was said about the `touched` settings has been acted on.
    pub(crate) fn age_talk(&mut self, touched: &Topics, settings: &Topics) {
        self.retain_debts(&mut |debt| debt.is_dormant == 0);
        self.drop_last_reply();
        let talk = &mut self.head.talk;
        if core::mem::take(&mut talk.speech_overflowed) == 1 {
            talk.speech_length = U32::ZERO;
        }
        (talk.reply_length, talk.told_before) = (talk.speech_length, core::mem::take(&mut talk.told));
        (talk.has_asked, talk.denied, talk.agreed_age) = (0, Topics::default(), talk.agreed_age.saturating_add(1));
        (talk.answered, talk.lost_for) = (Default::default(), talk.lost_for.saturating_sub(1));
        talk.agreed.remove_all(touched);
        for remark in self.remarks_mut().iter_mut().filter(|remark| !remark.has(flag::PREFERRED)) {
            remark.age = remark.age.saturating_add(1);
            let about = if remark.topics.meets(settings) { &remark.topics } else { settings };
            remark.mark(if about.meets(touched) { flag::SPENT } else { 0 });
        }
        self.retain_remarks(&mut |remark| remark.age <= LIFE);
    }
}

/// Adds a text and an end, if they fit, and returns the new length.
fn append(buffer: &mut [u8], length: usize, text: &[u8]) -> Option<usize> {
    let (end, room) = buffer.get_mut(length..=length + text.len())?.split_last_mut()?;
    copy(room, text);
    *end = END;
    Some(length + text.len() + usize::from(!text.is_empty()))
}
