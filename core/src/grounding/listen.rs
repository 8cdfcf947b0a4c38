//! Takes in what may ground a value: the user's words, and stored preferences.

use zerocopy::IntoBytes;

use crate::expr::{Machine, Source};
use crate::format::{NONE, Span, Tool};
use crate::language::{Reader, Remark, Topics, flag, marks};
use crate::state::Stored;

impl Machine<'_, '_> {
    /// Starts a turn. Text that is past the limit might have taken back anything, so nothing said before it counts.
    #[inline(never)]
    pub(crate) fn listen(&mut self, text: &[u8]) {
        let mut touched = self.written_in_this_turn(false);
        if self.state.head.this_turn.history_overflowed == 1 {
            // Any wish may have been acted on.
            touched = self.pack.header.language.settings;
            self.state.lose_words(0);
        }
        self.state.start_turn();
        self.state.age_talk(&touched, &self.pack.header.language.settings);
        let is_readable = text.len() <= self.pack.capacity().reply_bytes.get() as usize;
        let text = self.fold_text(if is_readable { text } else { &[] }, false);
        if !is_readable {
            self.state.lose_words(0);
            self.state.retain_remarks(&mut |remark| remark.has(flag::PREFERRED));
            (self.state.head.talk.agreed, self.state.head.talk.heard_length) = Default::default();
        }
        let context = self.take_answer(text);
        self.note_remarks(text, context, 0);
        self.state.note_heard(self.scratch.arena.get(text));
        self.set_spoken_variables(is_readable);
    }

    fn note_remarks(&mut self, text: Span, context: Topics, source: u64) {
        let (mut reader, mut named) = (Reader::about(context), Topics::default());
        let settings = &self.pack.header.language.settings;
        while let Some(mut remark) = reader.next(self.pack, self.scratch.arena.get(text), self.state.last_reply()) {
            // "It's 28 degrees outside" wishes for nothing, but a preference is a statement too.
            if remark.has(flag::REPORTED) && source == 0 {
                remark.unmark(flag::NUMBER);
            }
            let is_enquiry = remark.asks_which()
                || remark.has(marks!(Request)) && remark.has(marks!(State)) && !remark.has(marks!(Verb));
            let subjects = remark.topics.within(settings);
            let says_something = !remark.own_topics(settings).is_empty()
                || remark.has_value()
                || remark.has(marks!(Same | Verb | Vague));
            // In "to 2, no, 3" the later one counts.
            if remark.has_value() && remark.affirms() && source == 0 {
                let is_earlier =
                    |it: &&mut Remark| it.age == 0 && it.topics == remark.topics && !it.has(flag::PREFERRED);
                self.state.remarks_mut().iter_mut().filter(is_earlier).for_each(|it| it.age = 1);
            }
            // "The fastest. Actually no, …" takes back what came before it.
            if remark.marks() & !(marks!(Hedge) | flag::FIRST | flag::COMMA) == marks!(Negation) | flag::INHERITED
                && source == 0
            {
                self.state
                    .remarks_mut()
                    .last_mut()
                    .into_iter()
                    .filter(|it| it.age == 0 && !it.has(flag::PREFERRED))
                    .for_each(|it| it.mark(flag::SPENT));
            }
            remark.mark(source);
            let manners = [true, !remark.has(marks!(Negation | Aside | Request)), remark.has(marks!(Negation))];
            for (topics, fits) in self.state.head.talk.answered.iter_mut().zip(manners) {
                if fits && source == 0 {
                    topics.add_all(&remark.topics);
                }
            }
            // A sentence that is just "No." may be to anything.
            if manners[2]
                && source == 0
                && remark.marks() == marks!(Negation) | flag::FIRST | flag::LAST | flag::INHERITED
            {
                self.state.head.talk.answered[2].as_mut_bytes().fill(u8::MAX);
            }
            // A preference counts only for the setting that it names.
            if says_something && (source == 0 || !subjects.is_empty()) {
                if !is_enquiry {
                    self.state.note_remark(&remark);
                }
                named.add_all(&subjects);
            }
        }
        if source == 0 && !named.is_empty() {
            self.state.head.talk.context = named;
        }
    }

    /// Reads each string in the part of a result that the policy declares to be the user's preferences.
    #[inline(never)]
    pub(crate) fn note_preferences(&mut self, tool: &Tool) {
        if tool.preferences == NONE {
            return;
        }
        let preferences = self.run(tool.preferences.get());
        self.for_each_scalar(preferences, &mut |machine, value| {
            let text = machine.fold_value(value);
            machine.note_remarks(text, Topics::default(), flag::PREFERRED);
        });
    }

    /// A variable that comes from the user's words takes the one choice that they state. With several, or
    /// after words that could not be read, it is unread.
    fn set_spoken_variables(&mut self, is_readable: bool) {
        let pack = self.pack;
        for variable in pack.tables.variables {
            let mut named = None;
            for choice in variable.choices.of(pack.tables.meanings) {
                let mut remarks = self.state.remarks().iter();
                if !is_readable {
                    named = Some(None);
                } else if remarks.any(|it| {
                    it.age == 0 && !it.has(flag::PREFERRED | marks!(Negation | Aside)) && choice.fit(&it.topics) > 0
                }) {
                    named = Some(
                        named.map_or(Some(choice.value), |one: Option<Span>| one.filter(|it| *it == choice.value)),
                    );
                }
            }
            let Some(named) = named else { continue };
            let value = named.and_then(|text| {
                let value = self.load(Source::PACK, text.start());
                self.shape(value, variable, self.scratch.arena.top).ok()
            });
            self.state
                .set(variable, value.map_or(Stored::Unread, |value| Stored::Value(self.scratch.arena.get(value))));
        }
    }
}
