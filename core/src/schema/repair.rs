//! Lossless corrections: the same values, spelled as the schema wants them.

use super::walk::{Failure, Room, UNDECLARED, WRONG, walk};
use crate::format::{Applies, Asserts, Node, Span, types};
use crate::json::{Json, Kind, Str, scan};
use crate::memory::{Arena, Writer, between, tail};
use crate::pack::Pack;

/// One value is mended in each round.
const MAX_ROUNDS: usize = 64;

/// Keeps a corrected copy of `text`, whose failures are in `room`, if every failure can be mended.
pub(super) fn correct(
    pack: &Pack<'_>,
    node: u32,
    text: &[u8],
    room: &mut Room<'_, '_>,
    arena: &mut Arena<'_>,
) -> Option<Span> {
    let (start, mut draft) = (arena.top, None::<Span>);
    for _ in 0..MAX_ROUNDS {
        let Some(failure) = room.failures.first().copied() else { return draft };
        let mut mended = false;
        let next = arena.keep(&mut |kept, out| {
            mended = mend(pack, draft.map_or(text, |draft| draft.of(kept)), failure, out).is_some();
        });
        let Some(next) = next.filter(|_| mended) else { break };
        let next = arena.lower(next, start);
        draft = Some(next);
        let (kept, free) = arena.split();
        if room.budget.spend(2 * next.len()).is_err() || walk(pack, node, next.of(kept), room, free).is_err() {
            break;
        }
    }
    arena.top = start;
    None
}

fn mend(pack: &Pack<'_>, text: &[u8], failure: Failure, out: &mut Writer<'_>) -> Option<()> {
    let value = Json { text, at: failure.at.get() as usize };
    if value.kind() == Kind::Null && (failure.what == WRONG || failure.what == UNDECLARED) {
        return drop_member(value, out);
    }
    let node = pack.node(failure.node.get()).filter(|_| failure.what == WRONG)?;
    out.bytes(between(text, 0, value.at));
    match value.kind() {
        Kind::String if node.types & types::STRING == 0 => unquote(value.string(), out)?,
        Kind::String => out.bytes(same_but_for_case(pack, node, value.string())?),
        Kind::Number if node.types & (types::STRING | types::NUMBER) == types::STRING => {
            value.raw().iter().all(u8::is_ascii_digit).then_some(())?;
            [b"\"", value.raw(), b"\""].iter().for_each(|part| out.bytes(part));
        }
        _ => return None,
    }
    out.bytes(tail(text, value.end()));
    Some(())
}

/// `"3"` to `3`, and `"[\"a\"]"` to `["a"]`.
fn unquote(string: Str<'_>, out: &mut Writer<'_>) -> Option<()> {
    let start = out.length;
    string.write(out);
    // Text such as `1, "other": 2` must not get to add members.
    let inner = tail(out.written()?, start);
    scan::validate_bytes(inner).ok().filter(|()| Json::root(inner).kind() != Kind::Null)
}

/// The only choice, of the node or of its branches, that differs from `string` in case alone.
fn same_but_for_case<'a>(pack: &Pack<'a>, node: &Node, string: Str<'_>) -> Option<&'a [u8]> {
    let tables = &pack.tables;
    let unions = node.applicators.of(tables.applicators).iter().filter(|rule| rule.kind == Applies::AnyOf);
    let links = unions.flat_map(|rule| Span::new(rule.a.get() as usize, rule.b.get() as usize).of(tables.links));
    let mut only = None;
    for node in core::iter::once(node).chain(links.filter_map(|link| pack.node(link.get()))) {
        for assertion in node.assertions.of(tables.assertions).iter().filter(|rule| rule.kind == Asserts::Enum) {
            for choice in assertion.data.of(tables.choices).iter().map(|span| Json::root(pack.text(*span))) {
                let alike = choice.kind() == Kind::String && choice.string().equals_ignoring_case(string);
                if alike && only.replace(choice.text).is_some() {
                    return None;
                }
            }
        }
    }
    only
}

/// Writes the text without the member whose value is `value`.
fn drop_member(value: Json<'_>, out: &mut Writer<'_>) -> Option<()> {
    let (key, _) = Json::root(value.text).enclosing_member(value.at).filter(|(_, found)| found.at == value.at)?;
    let before = between(value.text, 0, key.at);
    let (before, after) = match value.next() {
        Some(next) => (before, next.at),
        None => (before.trim_ascii_end().strip_suffix(b",").unwrap_or(before), value.end()),
    };
    out.bytes(before);
    out.bytes(tail(value.text, after));
    Some(())
}
