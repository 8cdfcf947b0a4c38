//! `[results]`: how to tell a result's payload, a failure and an unknown field.

use groundgate_core::format::{Input, Results};
use serde_json::Value;

use super::Item;
use super::build::Build;
use crate::Mistake;
use crate::expr::{Scope, Type};

pub(super) fn with_result<'s>(scope: &Scope<'s>) -> Scope<'s> {
    scope.with("text", Input::Text, Type::STRING).with("result", Input::Result, Type::Any)
}

pub(super) fn with_payload<'s>(scope: &Scope<'s>) -> Scope<'s> {
    with_result(scope).with("payload", Input::Payload, Type::Any)
}

impl Build<'_, '_> {
    /// What `item` says, and for the rest what `outer` says.
    pub(super) fn results(
        &mut self,
        scope: &Scope<'_>,
        item: Option<Item<'_>>,
        outer: Results,
    ) -> Result<Results, Mistake> {
        let Some(item) = item else { return Ok(outer) };
        let (table, mut results) = (item.table(&["payload", "failed", "succeeded", "unknown"])?, outer);
        if let Some(payload) = table.get("payload") {
            results.payload.set(self.typed_value(&with_result(scope), Some(payload), &Type::Any)?);
        }
        if let Some(failed) = table.get("failed") {
            results.failed.set(self.typed_value(&with_payload(scope), Some(failed), &Type::Bool)?);
        }
        if let Some(succeeded) = table.get("succeeded") {
            let (place, scope) = (succeeded.place(), with_payload(scope));
            if table.get("failed").is_some() {
                return Err(place.mistake("`succeeded` takes the place of `failed`", "keep one of the two"));
            }
            results.failed.set(self.program(&scope, &place, |code| code.unless(&succeeded.expression()?))?);
        }
        if let Some(unknown) = table.get("unknown") {
            let markers = unknown.items().into_iter().map(Item::text).collect::<Result<Value, _>>()?;
            results.unknown = self.out.text(&markers.to_string());
        }
        Ok(results)
    }
}
