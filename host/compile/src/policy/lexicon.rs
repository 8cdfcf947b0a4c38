//! All words that the gate listens for.

use std::collections::BTreeMap;

use foldhash::HashSet;
use groundgate_core::format::{Class, LEXICON_BUCKETS, STEM, WordList, lexicon_bucket};

use super::{Item, Place};
use crate::writer::Writer;
use crate::{Error, Mistake};

pub(super) fn fold(text: &str, is_name: bool) -> String {
    let mut buffer = vec![0; 2 * text.len()];
    let length = groundgate_core::fold_words(text, is_name, &mut buffer).map_or(0, str::len);
    buffer.truncate(length);
    buffer.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
    String::from_utf8(buffer).expect("folded text is UTF-8")
}

/// What four bits can count.
const MAX_SHARED: usize = 15;

/// A folded phrase, and whether it admits any ending.
type Words = (String, bool);

/// Whether one of the phrases would be found in the folded `text`.
fn any_inside(phrases: &[Words], text: &str) -> bool {
    let mut starts = std::iter::successors(Some(text), |rest| Some(rest.split_once(' ')?.1));
    starts.any(|rest| {
        phrases.iter().any(|(words, is_stem)| {
            (*is_stem || rest.as_bytes().get(words.len()).is_none_or(|after| *after == b' ')) && rest.starts_with(words)
        })
    })
}

/// Phrases by their class. Repeats are dropped when it is written.
#[derive(Default)]
pub(super) struct Lexicon(BTreeMap<Class, Vec<Words>>);

impl Lexicon {
    pub(super) fn add(&mut self, class: Class, item: Item<'_>) -> Result<(), Mistake> {
        match (class, item.text()?.strip_prefix("# ")) {
            (Class::Term(topic), Some(rest)) => self.add_text(Class::TermAfterDigits(topic), rest, &item.place()),
            _ => self.add_text(class, item.text()?, &item.place()),
        }
    }

    pub(super) fn add_text(&mut self, class: Class, text: &str, place: &Place) -> Result<(), Mistake> {
        let (folded, is_stem) = (fold(text, false), text.ends_with('*'));
        if folded.len() >= STEM.into() {
            return Err(place.mistake(format!("this phrase is over the limit of {} bytes", STEM - 1), "shorten it"));
        }
        if folded.is_empty() || is_stem && folded.len() < 3 {
            let help = "write a word or a phrase, with `*` for any ending after three letters or more";
            return Err(place.mistake("this cannot be looked for", help));
        }
        self.0.entry(class).or_default().push((folded, is_stem));
        Ok(())
    }

    /// Makes sure that `text` counts as naming the subject of this class.
    pub(super) fn cover(&mut self, class: Class, text: &str) {
        let folded = fold(text, false);
        if !folded.is_empty() && !any_inside(self.of(class), &folded) {
            let start = &folded[..folded.floor_char_boundary(usize::from(STEM) - 1)];
            self.0.entry(class).or_default().push((start.to_owned(), start.len() < folded.len()));
        }
    }

    /// A phrase hides the words inside it. A term that has a "no" or a "but" in it must still keep an answer from being a yes.
    pub(super) fn keep_objections(&mut self) {
        let [negation, hedge] = [WordList::Negation, WordList::Hedge].map(|list| Class::List(list as u8));
        let objections = [self.of(negation), self.of(hedge)].concat();
        let of_kind = |is_it: fn(&Class) -> bool| self.0.iter().filter(move |it| is_it(it.0)).flat_map(|it| it.1);
        let terms = of_kind(|class| matches!(class, Class::Term(_)));
        let mut hiding = HashSet::from_iter(terms.filter(|term| any_inside(&objections, &term.0)));
        of_kind(|class| matches!(class, Class::List(_))).for_each(|listed| _ = hiding.remove(listed));
        let hiding = Vec::from_iter(hiding.into_iter().cloned());
        self.0.entry(hedge).or_default().extend(hiding);
    }

    fn of(&self, class: Class) -> &[Words] {
        self.0.get(&class).map_or(&[], Vec::as_slice)
    }

    pub(super) fn write(&self, out: &mut Writer) -> Result<(), Error> {
        // One more than there are, to mark the end of the last.
        let mut buckets = vec![Vec::new(); LEXICON_BUCKETS + 1];
        for (class, phrases) in &self.0 {
            for (words, is_stem) in phrases {
                buckets[lexicon_bucket(words.as_bytes())].push((words.as_bytes(), *is_stem, *class));
            }
        }
        for mut entries in buckets {
            let too_large = |_| Error::TooLarge(format!("the policy's words are over the limit of {} bytes", u16::MAX));
            out.buckets.push(u16::try_from(out.lexicon.len()).map_err(too_large)?.into());
            entries.sort_unstable();
            entries.dedup();
            let mut before: &[u8] = &[];
            for (words, is_stem, class) in entries {
                let shared = before.iter().zip(words).take(MAX_SHARED).take_while(|(one, other)| one == other).count();
                out.lexicon.push((words.len() - shared) as u8 | if is_stem { STEM } else { 0 });
                out.lexicon.extend((class.encode() | (shared as u16) << 12).to_le_bytes());
                out.lexicon.extend(&words[shared..]);
                before = words;
            }
        }
        Ok(())
    }
}
