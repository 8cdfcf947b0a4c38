//! Text from files stays text: it never gets to move the cursor, set a colour or reorder a line.

use std::fmt::Display;

fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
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
