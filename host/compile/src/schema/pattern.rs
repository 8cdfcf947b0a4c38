//! From the ECMA-262 expressions of JSON Schema to those of `regex-automata`, which has no look-around and reads
//! several things differently.

use std::iter::Peekable;
use std::str::Chars;

/// ECMA-262's `\s`.
const SPACE: &str = r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";

/// Starts the name of an empty group that stands for a look-ahead. Its index follows.
pub(super) const LOOK_AHEAD: &str = "look.ahead.";

/// A string matches the pattern if it satisfies all of its parts.
pub(super) struct Part {
    pub(super) regex: String,
    pub(super) must_not_match: bool,
    /// Those in the middle of it.
    pub(super) look_aheads: Vec<Part>,
}

/// Look-aheads straight after a leading `^` become parts of their own, as apart their automata are much smaller.
pub(super) fn translate(pattern: &str) -> Result<Vec<Part>, String> {
    let whole = sequence(pattern, 0)?;
    if !whole.rest.is_empty() {
        return Err("a `)` closes no group".to_owned());
    }
    let mut parts = Vec::new();
    let mut rest = pattern.strip_prefix('^').filter(|_| !whole.has_alternatives).unwrap_or_default();
    while let Some((look_ahead, after)) = look_ahead(rest, 0)? {
        parts.push(look_ahead.anchored());
        rest = after;
    }
    parts.push(if parts.is_empty() { whole.part } else { sequence(rest, 0)?.part.anchored() });
    Ok(parts)
}

impl Part {
    fn anchored(self) -> Self {
        Self { regex: format!("^(?:{})", self.regex), ..self }
    }
}

/// The look-ahead that `text` starts with, and what follows it. `outer` is how many it stands in.
fn look_ahead(text: &str, outer: usize) -> Result<Option<(Part, &str)>, String> {
    let Some(inner) = text.strip_prefix("(?=").or(text.strip_prefix("(?!")) else { return Ok(None) };
    if outer > 0 {
        return Err("a look-ahead inside another is not supported".to_owned());
    }
    let group = sequence(inner, outer + 1)?;
    let after = group.rest.strip_prefix(')').ok_or("a group is not closed")?;
    Ok(Some((Part { must_not_match: text.starts_with("(?!"), ..group.part }, after)))
}

struct Sequence<'p> {
    part: Part,
    has_alternatives: bool,
    rest: &'p str,
}

/// Translates up to the first `)` that it has not opened.
fn sequence(pattern: &str, outer: usize) -> Result<Sequence<'_>, String> {
    let (mut regex, mut has_alternatives, mut depth, mut rest) = (String::new(), false, 0usize, pattern);
    let mut look_aheads = Vec::new();
    while let Some(character) = rest.chars().next().filter(|next| *next != ')' || depth > 0) {
        if let Some((look_ahead, after)) = look_ahead(rest, outer)? {
            regex += &format!("(?P<{LOOK_AHEAD}{}>)", look_aheads.len());
            look_aheads.push(look_ahead);
            rest = after;
            continue;
        }
        rest = &rest[character.len_utf8()..];
        match character {
            '\\' | '[' => {
                let mut characters = rest.chars().peekable();
                regex += &if character == '[' { class(&mut characters)? } else { escape(&mut characters, false)? };
                rest = &rest[rest.len() - characters.map(char::len_utf8).sum::<usize>()..];
            }
            '.' => regex += r"[^\n\r\x{2028}\x{2029}]",
            '(' if rest.starts_with("?<=") || rest.starts_with("?<!") => {
                return Err("look-behinds are not supported".to_owned());
            }
            // A brace that starts no count is an ordinary character.
            '{' if !starts_count(rest) => regex += r"\{",
            _ => {
                depth = depth + usize::from(character == '(') - usize::from(character == ')');
                has_alternatives |= character == '|' && depth == 0;
                regex.push(character);
            }
        }
    }
    Ok(Sequence { part: Part { regex, must_not_match: false, look_aheads }, has_alternatives, rest })
}

fn starts_count(rest: &str) -> bool {
    let is_count = |inner: &str| {
        inner.starts_with(|first: char| first.is_ascii_digit())
            && inner.chars().all(|it| it.is_ascii_digit() || it == ',')
    };
    rest.split_once('}').is_some_and(|(inner, _)| is_count(inner))
}

fn literal(code: impl Into<u32>) -> String {
    format!(r"\x{{{:x}}}", code.into())
}

/// Every member is written as an escape, since `[`, `&&`, `--` and `~~` mean something in a class of `regex`.
fn class(characters: &mut Peekable<Chars<'_>>) -> Result<String, String> {
    let negated = characters.next_if_eq(&'^').is_some();
    let member = |characters: &mut Peekable<Chars<'_>>| match characters.next().ok_or("a `[` is not closed")? {
        '\\' => escape(characters, true),
        character => Ok(literal(character)),
    };
    let mut members = String::new();
    while characters.next_if_eq(&']').is_none() {
        let first = member(characters)?;
        members += &first;
        if characters.next_if_eq(&'-').is_some() {
            let last = if characters.peek() == Some(&']') { String::new() } else { member(characters)? };
            let is_range = first.starts_with(r"\x") && last.starts_with(r"\x");
            members += &(if is_range { "-".to_owned() } else { literal('-') } + &last);
        }
    }
    Ok(match (members.is_empty(), negated) {
        (true, true) => r"(?s:.)".to_owned(),
        (true, false) => r"[a&&b]".to_owned(),
        (false, _) => format!("[{}{members}]", if negated { "^" } else { "" }),
    })
}

fn escape(characters: &mut Peekable<Chars<'_>>, in_class: bool) -> Result<String, String> {
    let character = characters.next().ok_or("it ends in a backslash")?;
    let set = |members: &str| format!("[{}{members}]", if character.is_ascii_uppercase() { "^" } else { "" });
    let braced =
        |characters: &mut Peekable<Chars<'_>>| characters.skip(1).take_while(|it| *it != '}').collect::<String>();
    let hex = |digits: String| {
        u32::from_str_radix(&digits, 16).map_err(|_| format!("`\\{character}{digits}` is no character"))
    };
    Ok(match character {
        'd' | 'D' => set("0-9"),
        'w' | 'W' => set("0-9A-Za-z_"),
        's' | 'S' => set(SPACE),
        'b' if in_class => literal('\x08'),
        'b' | 'B' => format!(r"(?-u:\{character})"),
        'p' | 'P' if characters.peek() == Some(&'{') => format!(r"\{character}{{{}}}", braced(characters)),
        'u' if characters.peek() == Some(&'{') => literal(hex(braced(characters))?),
        'u' => {
            let code = hex(characters.take(4).collect())?;
            let is_pair = (0xd800..0xdc00).contains(&code) && characters.clone().take(2).eq(r"\u".chars());
            let low = if is_pair { hex(characters.skip(2).take(4).collect())? } else { 0 };
            literal(if is_pair { 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff) } else { code })
        }
        'x' => literal(hex(characters.take(2).collect())?),
        'c' => literal(u32::from(characters.next_if(char::is_ascii_alphabetic).ok_or("`\\c` needs a letter")?) % 32),
        't' => literal('\t'),
        'n' => literal('\n'),
        'v' => literal('\x0b'),
        'f' => literal('\x0c'),
        'r' => literal('\r'),
        '0' if !characters.peek().is_some_and(char::is_ascii_digit) => literal('\0'),
        '0'..='9' | 'k' => return Err("back-references are not supported".to_owned()),
        // Python's and Rust's anchors, which pydantic and schemars pass on.
        'A' if !in_class => "^".to_owned(),
        'Z' | 'z' if !in_class => "$".to_owned(),
        _ if character.is_ascii_alphabetic() => return Err(format!("`\\{character}` is no escape")),
        _ => literal(character),
    })
}
