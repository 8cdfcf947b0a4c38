//! Splits a file into texts that can be parsed apart, so that one broken line spoils no other.

use std::io::{self, BufRead};

use serde::de::IgnoredAny;

/// Calls `take` with the number and text of each line, or with the whole of a file whose JSON spans lines.
pub(super) fn texts(mut input: impl BufRead, mut take: impl FnMut(usize, &[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut head = Vec::new();
    while head.trim_ascii().is_empty() && input.read_until(b'\n', &mut head)? > 0 {}
    let first = head.len();
    while head[first..].trim_ascii().is_empty() && input.read_until(b'\n', &mut head)? > 0 {}
    if spans_lines(head[..first].trim_ascii(), &head[first..]) {
        input.read_to_end(&mut head)?;
        return take(1, &head);
    }
    let (mut input, mut line) = (io::Read::chain(head.as_slice(), input), Vec::new());
    for number in 1.. {
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if !line.trim_ascii().is_empty() {
            take(number, line.trim_ascii_end())?;
        }
    }
    Ok(())
}

/// An unfinished first line is a cut-off conversation if the next line starts another.
fn spans_lines(first: &[u8], second: &[u8]) -> bool {
    let is_unfinished = || serde_json::from_slice::<IgnoredAny>(first).is_err_and(|error| error.is_eof());
    let starts_another =
        first.starts_with(b"{") && second.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"{"));
    !second.trim_ascii().is_empty() && !starts_another && is_unfinished()
}
