//! A replay as JSON, one line for each conversation.

use std::io;

use groundgate_agent::{Conversation, ReplayLine, Step, plain_json};
use serde_json::Value;

use crate::replay::{Format, Part};

pub(crate) struct Lines {
    pub(crate) is_for_a_terminal: bool,
}

#[derive(Default)]
pub(crate) struct Line {
    line: ReplayLine,
    verdict: Vec<u8>,
}

impl Part for Line {
    fn step(&mut self, _: &Conversation<'_>, step: &Step<'_>) {
        loop {
            match step.verdict.write_json(&mut self.verdict) {
                Ok(length) => return self.line.push(step.index, &self.verdict[..length]),
                Err(needed) => self.verdict.resize(needed, 0),
            }
        }
    }
}

impl Format for Lines {
    type Part = Line;

    fn add(&mut self, mut part: Line, id: &Value, _: &str, error: Option<&str>, out: &mut Vec<u8>) -> io::Result<()> {
        part.line.finish(id, error, out)?;
        // Anywhere else the bytes stay those that every other language gives.
        if self.is_for_a_terminal {
            *out = plain_json(&String::from_utf8_lossy(out)).into_bytes();
        }
        Ok(())
    }
}
