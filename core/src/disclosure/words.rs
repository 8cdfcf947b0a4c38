//! Finding words in replies. Both are first folded to lower-case words between single spaces.

use crate::json::scan::byte;
use crate::memory::{Writer, tail};

/// Ends a sentence in folded text, and a phrase in a word list.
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
    (0..sentence.len()).filter(|at| *at == 0 || byte(sentence, at - 1) == b' ').map(|at| tail(sentence, at))
}

pub(super) fn mentions(list: &[u8], sentence: &[u8]) -> bool {
    word_starts(sentence).any(|rest| phrase_at(list, rest).is_some())
}

/// The length of a phrase of `list` that `text` starts with; see [`Subject::words`](crate::format::Subject::words).
pub(super) fn phrase_at(list: &[u8], text: &[u8]) -> Option<usize> {
    let (first, mut low, mut high) = (*text.first()?, 0, list.len());
    while low < high {
        let mut line = low + (high - low) / 2;
        while line > low && byte(list, line - 1) != END {
            line -= 1;
        }
        if byte(list, line) < first {
            low = line + tail(list, line).iter().take_while(|byte| **byte != END).count() + 1;
        } else {
            high = line;
        }
    }
    let mut phrases = tail(list, low).split(|byte| *byte == END).take_while(|phrase| phrase.first() == Some(&first));
    phrases.find_map(|phrase| match phrase.strip_suffix(b"*") {
        Some(stem) => text.starts_with(stem).then_some(stem.len()),
        None => matches!(text.strip_prefix(phrase)?, [] | [b' ' | b'\'', ..]).then_some(phrase.len()),
    })
}
