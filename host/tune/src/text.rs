//! Small things to do with text.

/// At most so many characters of it.
pub fn clipped(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Whether a condition can spell it after a dot.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !["in", "true", "false", "null"].contains(&text)
}

/// Whether `text` has `part`, other than inside a longer word or number.
pub(crate) fn has_whole(text: &str, part: &str) -> bool {
    let is_apart = |at: usize| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(part).any(|(at, _)| is_apart(at))
}

/// In lower case, without punctuation.
pub(crate) fn words(text: &str) -> Vec<String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
