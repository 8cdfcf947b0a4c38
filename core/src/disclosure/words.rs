//! Finding words in replies. Both are first folded to lower-case words between single spaces.

use crate::format::{STEM, lexicon_bucket};
use crate::memory::{Writer, between, tail};
use crate::pack::Pack;

/// Ends a sentence in folded text.
pub(super) const END: u8 = b'\n';

/// Stands as a word of its own where a clause ends.
pub(super) const COMMA: u8 = b',';

/// Folds `text` as the gate folds replies, or with `is_name` as it folds `snake_case` and `camelCase`.
/// Returns nothing if `buffer` is too small; twice the text's length is enough.
pub fn fold_words<'b>(text: &str, is_name: bool, buffer: &'b mut [u8]) -> Option<&'b str> {
    let mut out = Writer::new(buffer);
    fold(text.as_bytes(), is_name, &mut out);
    let length = out.length;
    core::str::from_utf8(buffer.get(..length)?).ok()
}

pub(super) fn fold(text: &[u8], is_name: bool, out: &mut Writer<'_>) {
    let mut characters = core::str::from_utf8(text).unwrap_or_default().chars().peekable();
    let (start, mut gap, mut last) = (out.length, None, ' ');
    while let Some(character) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        // Chinese and Japanese have no spaces, so each of their characters counts as a word.
        let stands_alone = matches!(character, '\u{3040}'..='\u{9fff}');
        let is_apostrophe = matches!(character, '\'' | '’' | 'ʼ') && is_letter(last) && is_letter(next);
        if is_letter(character) && character != 'ʼ' || is_apostrophe || stands_alone {
            if stands_alone || is_name && last.is_ascii_lowercase() && character.is_ascii_uppercase() {
                gap = gap.or(Some(b' '));
            }
            match gap.filter(|_| out.length > start) {
                Some(COMMA) => out.bytes(&[b' ', COMMA, b' ']),
                Some(gap) => out.byte(gap),
                None => {}
            }
            out.bytes(if is_apostrophe { '\'' } else { lower(character) }.encode_utf8(&mut [0; 4]).as_bytes());
            gap = stands_alone.then_some(b' ');
        } else if !is_name
            && (matches!(character, '\n' | '!' | '?' | '。' | '！' | '？') || character == '.' && !is_letter(next))
        {
            gap = Some(END);
        } else if !is_name
            && gap != Some(END)
            && matches!(character, ',' | ';' | '—' | '–' | '，' | '；')
            && !next.is_ascii_digit()
        {
            gap = Some(COMMA);
        } else {
            gap = gap.or(Some(b' '));
        }
        last = character;
    }
}

fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='\u{1fff}' | '\u{ac00}'..='\u{d7a3}')
}

/// Latin-1, Greek and Cyrillic. Unicode's full tables would take a tenth of the firmware.
fn lower(character: char) -> char {
    let offset = match character {
        'A'..='Z' | 'À'..='Þ' | 'Α'..='Ω' | 'А'..='Я' => 0x20,
        'Ѐ'..='Џ' => 0x50,
        _ => 0,
    };
    char::from_u32(u32::from(character) + offset).unwrap_or(character)
}

/// The rest of a folded sentence from each of its words on.
pub(super) fn word_starts(sentence: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::successors(Some(sentence), |rest| {
        rest.iter().position(|byte| *byte == b' ').map(|gap| tail(rest, gap + 1))
    })
}

/// Calls `found` with the class and length of each phrase that `text` starts with; see [`lexicon_bucket`].
pub(super) fn phrases_at(pack: &Pack<'_>, text: &[u8], found: &mut dyn FnMut(u16, usize)) {
    let Some([start, end, ..]) = pack.tables.buckets.get(lexicon_bucket(text)..) else { return };
    let mut entries = between(pack.tables.lexicon, start.get().into(), end.get().into());
    while let [size, low, high, rest @ ..] = entries
        && let Some((phrase, later)) = rest.split_at_checked(usize::from(size & !STEM))
    {
        // The bucket has all but settled the first bytes, so the last one tells soonest.
        let is_there = text.get(phrase.len().wrapping_sub(1)) == phrase.last() && text.starts_with(phrase);
        if is_there && (size & STEM != 0 || matches!(text.get(phrase.len()), None | Some(b' ' | b'\''))) {
            found(u16::from_le_bytes([*low, *high]), phrase.len());
        }
        entries = later;
    }
}
