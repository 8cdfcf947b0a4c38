//! A replay as JSON, one line for each conversation.

use std::io::{self, Write};

use groundgate_agent::{Conversation, Step};
use serde_json::{Value, json};

use crate::replay::Format;

#[derive(Default)]
pub(crate) struct Lines {
    checks: Vec<u8>,
    verdict: Vec<u8>,
}

impl Format for Lines {
    fn step(&mut self, _: &Conversation<'_>, step: &Step<'_>) {
        let length = loop {
            match step.verdict.write_json(&mut self.verdict) {
                Ok(length) => break length,
                Err(needed) => self.verdict.resize(needed, 0),
            }
        };
        let separator = if self.checks.is_empty() { "" } else { "," };
        self.checks.extend(format!("{separator}{{\"message\":{},", step.index).bytes());
        // The verdict's own opening brace has been written with the index.
        self.checks.extend(&self.verdict[1..length]);
    }

    fn end(&mut self, id: &Value, _place: &str, error: Option<&str>, out: &mut Vec<u8>) -> io::Result<()> {
        let checks = std::mem::take(&mut self.checks);
        if let Some(error) = error {
            return writeln!(out, "{}", json!({"id": id, "error": error}));
        }
        write!(out, "{{\"id\":{id},\"checks\":[")?;
        out.extend(checks);
        writeln!(out, "]}}")
    }
}
