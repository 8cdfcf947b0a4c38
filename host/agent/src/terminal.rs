//! Text from files stays text: it never gets to move the cursor, set a colour or reorder a line.

use std::fmt::Display;

fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// JSON text with the same value, in which the characters that JSON lets stand and a terminal obeys are escaped.
pub fn plain_json(json: &str) -> String {
    let spelled =
        |it: char| if it > ' ' && is_command(it) { format!("\\u{:04x}", u32::from(it)) } else { it.to_string() };
    json.chars().map(spelled).collect()
}

/// `text` on one line, with control characters spelled out.
pub fn plain(text: impl Display) -> String {
    let mut line = String::new();
    for character in text.to_string().chars() {
        match character {
            '\n' | '\r' | '\t' => line.push(' '),
            _ if is_command(character) => line.extend(character.escape_unicode()),
            _ => line.push(character),
        }
    }
    line
}
