//! The parts of a run that a model is shown. They have only what the agent could see, without its prompt.

use std::ops::Range;

use serde_json::{Value, json};

use crate::Run;
use crate::text::clipped;

const MAX_CHARACTERS: usize = 1500;

/// Each message with its number, as it was recorded.
pub(super) fn excerpt(run: &Run, positions: Range<usize>) -> Value {
    let message = |position| {
        let (role, text) = run.said_at(position)?;
        Some(json!({"message": run.conversation.indexes[position], role: clipped(&text, MAX_CHARACTERS)}))
    };
    positions.take_while(|position| *position < run.conversation.messages.len()).filter_map(message).collect()
}
