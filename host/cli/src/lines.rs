//! A replay as JSON, one line for each conversation.

use std::io;

use groundgate_agent::{Conversation, ReplayLine, Step};
use serde_json::Value;

use crate::replay::Format;

#[derive(Default)]
pub(crate) struct Lines {
    line: ReplayLine,
    verdict: Vec<u8>,
}

impl Format for Lines {
    fn step(&mut self, _: &Conversation<'_>, step: &Step<'_>) {
        loop {
            match step.verdict.write_json(&mut self.verdict) {
                Ok(length) => return self.line.push(step.index, &self.verdict[..length]),
                Err(needed) => self.verdict.resize(needed, 0),
            }
        }
    }

    fn end(&mut self, id: &Value, _place: &str, error: Option<&str>, out: &mut Vec<u8>) -> io::Result<()> {
        self.line.finish(id, error, out)
    }
}
