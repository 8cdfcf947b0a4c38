//! Folds text to lower-case words between single spaces.

use crate::json::scan::byte;
use crate::memory::{Writer, between, tail};

/// Ends a sentence in folded text.
pub(crate) const END: u8 = b'\n';

/// Stands as a word of its own where a clause ends.
pub(crate) const COMMA: u8 = b',';

/// Folds `text` as the gate folds replies, or with `is_name` as it folds `snake_case` and `camelCase`.
/// Returns nothing if `buffer` is too small; twice the text's length is enough.
pub fn fold_words<'b>(text: &str, is_name: bool, buffer: &'b mut [u8]) -> Option<&'b str> {
    let mut out = Writer::new(buffer);
    fold(text.as_bytes(), is_name, &mut out);
    let length = out.length;
    core::str::from_utf8(buffer.get(..length)?).ok()
}

/// `text` is UTF-8. Numbers, clock times and email addresses stay whole, and `%` and `°` are words. So is `?`, but
/// not in a name, which a tool may have written and which must not be spoken as a question.
#[inline(never)]
pub(crate) fn fold(text: &[u8], is_name: bool, out: &mut Writer<'_>) {
    let (start, mut at, mut gap) = (out.length, 0, b' ');
    let has_address = text.contains(&b'@');
    while at < text.len() {
        if byte(text, at) == b' ' {
            at += 1;
            continue;
        }
        let (character, next) = decode(text, at);
        let is_word = character.is_ascii_lowercase()
            || is_letter(character)
            || character == '-' && gap == b' ' && starts_negative_number(text, at);
        // Chinese and Japanese have no spaces, so each of their characters counts as a word.
        if is_word || matches!(character, '\u{3040}'..='\u{9fff}' | '%' | '°') || character == '?' && !is_name {
            if out.length > start {
                if gap == COMMA {
                    out.bytes(&[b' ', COMMA]);
                }
                out.byte(if gap == END { END } else { b' ' });
            }
            gap = if character == '?' { END } else { b' ' };
            at = match if has_address { address_end(text, at) } else { None } {
                Some(end) => (between(text, at, end).iter().for_each(|it| out.byte(it.to_ascii_lowercase())), end).1,
                None if is_word => word(text, at, character, is_name, out),
                None => (put(character, out), next).1,
            };
            continue;
        }
        if !is_name {
            let after = decode(text, next).0;
            if matches!(character, '\n' | '!' | '。') || character == '.' && !is_letter(after) {
                gap = END;
            } else if gap != END && matches!(character, ',' | ';' | '—' | '–' | '、') {
                gap = COMMA;
            }
        }
        at = next;
    }
}

/// Writes one word, and returns where it ends.
fn word(text: &[u8], mut at: usize, start: char, is_name: bool, out: &mut Writer<'_>) -> usize {
    let (first, is_number) = (at, matches!(start, '0'..='9' | '-'));
    loop {
        // Most of any text is this.
        let letters = tail(text, at).iter().take_while(|letter| !is_number && letter.is_ascii_lowercase()).count();
        out.bytes(between(text, at, at + letters));
        at += letters;
        if byte(text, at) <= b' ' {
            return at;
        }
        let (character, next) = decode(text, at);
        let written = match character {
            '0'..='9' => character,
            _ if at == first => character,
            '.' | ',' | ':' if is_number && byte(text, next).is_ascii_digit() => character,
            _ if is_number => return at,
            'A'..='Z' if is_name && byte(text, at - 1).is_ascii_lowercase() => return at,
            '\'' | '’' | 'ʼ' if is_letter(decode(text, next).0) => '\'',
            // macOS and PDF files may spell an umlaut as its vowel and a separate mark.
            '\u{308}' if matches!(byte(text, at - 1) | 0x20, b'a' | b'o' | b'u') => {
                out.length -= 1;
                match byte(text, at - 1) | 0x20 {
                    b'a' => 'ä',
                    b'o' => 'ö',
                    _ => 'ü',
                }
            }
            _ if is_letter(character) => character,
            _ => return at,
        };
        put(written, out);
        at = next;
    }
}

fn starts_negative_number(text: &[u8], at: usize) -> bool {
    byte(text, at + 1).is_ascii_digit() && (at == 0 || byte(text, at - 1) == b' ')
}

fn address_end(text: &[u8], at: usize) -> Option<usize> {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'+' | b'-' | b'@');
    // No address is longer, and a longer run is not read again for each of its words.
    let run = between(text, at, at + tail(text, at).iter().take(254).take_while(is_part).count());
    run.contains(&b'@').then(|| at + 1 + run.iter().rposition(u8::is_ascii_alphanumeric).unwrap_or(0))
}

/// The character at an offset, with full-width forms as ASCII and `℃` as `°`, and the offset after it. Past the end it is a space.
#[inline(never)]
fn decode(text: &[u8], at: usize) -> (char, usize) {
    let first = text.get(at).copied().unwrap_or(b' ');
    if first < 0x80 {
        return (first.into(), at + 1);
    }
    let length = first.leading_ones() as usize;
    let further = between(text, at + 1, at + length).iter();
    let code = further.fold(u32::from(first) & 0x7f >> length, |code, byte| code << 6 | u32::from(byte & 0x3f));
    let code = match code {
        0xff01..=0xff5e => code - 0xfee0,
        0x2103 => '°'.into(),
        _ => code,
    };
    (char::from_u32(code).unwrap_or(' '), at + length)
}

fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ʻ' | 'ʽ'..='\u{1fff}' | '\u{ac00}'..='\u{d7a3}')
}

/// Lowers Latin-1, Greek and Cyrillic. Unicode's full tables would take a tenth of the firmware.
fn put(character: char, out: &mut Writer<'_>) {
    let offset = match character {
        'A'..='Z' | 'À'..='Þ' | 'Α'..='Ω' | 'А'..='Я' => 0x20,
        'Ѐ'..='Џ' => 0x50,
        _ => 0,
    };
    match char::from_u32(u32::from(character) + offset).unwrap_or(character) {
        lower if lower.is_ascii() => out.byte(lower as u8),
        lower => out.bytes(lower.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}
