//! Text with `{holes}`. In a pack, each hole is one byte that numbers its value.

use groundgate_core::format::MAX_SLOTS;

use super::{Item, Place};
use crate::Mistake;

/// `number` gives each hole's text the index of its value. `{{` and `}}` are braces.
pub(super) fn parse(
    item: Item<'_>,
    mut number: impl FnMut(&str, Place) -> Result<usize, Mistake>,
) -> Result<String, Mistake> {
    let text = item.text()?;
    let (mut template, mut at) = (String::new(), 0);
    while let Some(character) = text[at..].chars().next() {
        let rest = &text[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            template.push(character);
            at += 2;
        } else if character == '{' {
            let unclosed = || {
                item.place()
                    .within(text, at..at + 1)
                    .mistake("this `{` is not closed", "add a `}`, or write `{{` for a brace")
            };
            let end = at + rest.find('}').ok_or_else(unclosed)?;
            let place = item.place().within(text, at + 1..end);
            let slot =
                u8::try_from(number(&text[at + 1..end], place.clone())? + 1).ok().filter(|slot| *slot <= MAX_SLOTS);
            template.push(
                slot.ok_or_else(|| {
                    place.mistake(format!("a text may have at most {MAX_SLOTS} values"), "leave some out")
                })?
                .into(),
            );
            at = end + 1;
        } else {
            template.push(if character.is_control() { ' ' } else { character });
            at += character.len_utf8();
        }
    }
    Ok(template.trim_matches(' ').to_owned())
}
