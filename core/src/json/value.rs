//! Moving about in text that is known to be JSON. On any other text these give nonsense, but they end.

use super::scan::{byte, plain_run, space};
use super::{Number, Str};
use crate::budget::{Budget, Spent};
use crate::memory::{between, tail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    False,
    True,
    Number,
    String,
    Array,
    Object,
}

/// The value that starts at `at`.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> Json<'a> {
    pub(crate) fn root(text: &'a [u8]) -> Self {
        Self { text, at: space(text, 0) }
    }

    #[inline(always)]
    pub(crate) fn moved(self, at: usize) -> Self {
        Self { at, ..self }
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        match byte(self.text, self.at) {
            b'"' => Kind::String,
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b't' => Kind::True,
            b'f' => Kind::False,
            b'-' | b'0'..=b'9' => Kind::Number,
            _ => Kind::Null,
        }
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(byte(self.text, self.at), b'[' | b'{')
    }

    #[inline]
    pub(crate) fn number(self) -> Number<'a> {
        Number::parse(tail(self.text, self.at))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn string(self) -> Str<'a> {
        let (end, escaped) = closing_quote(self.text, self.at);
        Str { raw: between(self.text, self.at + 1, end), escaped }
    }

    #[inline(always)]
    pub(crate) fn is_string(self) -> bool {
        byte(self.text, self.at) == b'"'
    }

    pub(crate) fn as_string(self) -> Option<Str<'a>> {
        self.is_string().then(|| self.string())
    }

    /// Whether two strings decode to the same. Up to an escape they are compared as they stand, and not measured first.
    pub(crate) fn compare_strings(self, other: Json<'_>, budget: &mut Budget) -> Result<bool, Spent> {
        let mut length = 1;
        let is_same = loop {
            match (byte(self.text, self.at + length), byte(other.text, other.at + length)) {
                (b'\\', _) | (_, b'\\') => {
                    let (one, other) = (self.string(), other.string());
                    length = one.raw.len() + other.raw.len();
                    break one.equals(other);
                }
                (one, other) if one != other || matches!(one, b'"' | 0) => break one == other,
                _ => length += 1,
            }
        };
        budget.spend(length).map(|()| is_same)
    }

    pub(crate) fn end(self) -> usize {
        let (mut at, mut depth) = (self.at, 0usize);
        while let Some(next) = self.text.get(at) {
            match next {
                b'"' => at = closing_quote(self.text, at).0,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth = depth.saturating_sub(1),
                _ if depth == 0 => {
                    while matches!(byte(self.text, at + 1), b'0'..=b'9' | b'a'..=b'z' | b'.' | b'+' | b'-' | b'E') {
                        at += 1;
                    }
                }
                _ => {}
            }
            at += 1;
            if depth == 0 {
                break;
            }
        }
        at
    }

    pub(crate) fn raw(self) -> &'a [u8] {
        between(self.text, self.at, self.end())
    }

    /// The next item, key or member value from `at` on, unless the container closes first.
    #[inline]
    pub(crate) fn seek(self, mut at: usize) -> Option<Self> {
        loop {
            match self.text.get(at)? {
                b' ' | b'\n' | b'\t' | b'\r' | b',' | b':' => at += 1,
                b'}' | b']' => return None,
                _ => return Some(self.moved(at)),
            }
        }
    }

    pub(crate) fn first(self) -> Option<Self> {
        if self.is_container() { self.seek(self.at + 1) } else { None }
    }

    /// What follows in the same container: after a key, its value.
    pub(crate) fn next(self) -> Option<Self> {
        self.seek(self.end())
    }

    /// An array's items, or an object's keys and values in turn.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        core::iter::successors(self.first(), |child| child.next())
    }

    pub(crate) fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut key = self.first().filter(|_| byte(self.text, self.at) == b'{');
        let mut value: Option<Self> = None;
        core::iter::from_fn(move || {
            // Stepping over a value waits until the next member is wanted.
            key = value.map_or(key, Self::next);
            value = key?.next();
            key.zip(value)
        })
    }

    pub(crate) fn member(self, name: Str<'_>) -> Option<Self> {
        self.first().filter(|_| self.kind() == Kind::Object)?.member_from(name).ok()
    }

    /// The value of that name, from this key on. Fails with where the last value ends.
    pub(crate) fn member_from(mut self, name: Str<'_>) -> Result<Self, usize> {
        loop {
            let key = self.string();
            let value = self.seek(self.at + key.raw.len() + 2).ok_or(self.at)?;
            if key.equals(name) {
                return Ok(value);
            }
            let end = value.end();
            self = self.seek(end).ok_or(end)?;
        }
    }

    /// The next string, number or bool before `end`, at any depth. Keys are passed over.
    #[inline(never)]
    pub(crate) fn next_scalar(mut self, end: usize) -> Option<Self> {
        while self.at < end {
            if matches!(self.kind(), Kind::Null | Kind::Array | Kind::Object) {
                self.at += 1;
            } else if byte(self.text, space(self.text, self.end())) == b':' {
                self.at = self.end();
            } else {
                return Some(self);
            }
        }
        None
    }

    pub(crate) fn scalars(self) -> impl Iterator<Item = Self> {
        let end = self.end();
        core::iter::successors(self.next_scalar(end), move |scalar| scalar.moved(scalar.end()).next_scalar(end))
    }

    /// The number of items or members.
    pub(crate) fn count(self) -> usize {
        self.children().count() >> usize::from(self.kind() == Kind::Object)
    }

    /// The key, or else the index, and the value of the child that holds the offset `inner`.
    pub(crate) fn toward(self, inner: usize) -> Option<(Result<Self, usize>, Self)> {
        if self.at >= inner {
            None
        } else if self.kind() == Kind::Object {
            self.members().find(|(_, value)| inner < value.end()).map(|(key, value)| (Ok(key), value))
        } else {
            self.children().enumerate().find(|(_, item)| inner < item.end()).map(|(index, item)| (Err(index), item))
        }
    }

    /// The innermost key above the offset `inner`, and its value.
    pub(crate) fn enclosing_member(self, inner: usize) -> Option<(Self, Self)> {
        let steps = core::iter::successors(self.toward(inner), |(_, value)| value.toward(inner));
        steps.filter_map(|(key, value)| Some((key.ok()?, value))).last()
    }
}

/// Where the string that opens at an offset closes, and whether it has an escape.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn closing_quote(text: &[u8], at: usize) -> (usize, bool) {
    let (mut end, mut escaped) = (plain_run(text, at + 1), false);
    while byte(text, end) == b'\\' {
        (end, escaped) = (plain_run(text, end + 2), true);
    }
    (end, escaped)
}
