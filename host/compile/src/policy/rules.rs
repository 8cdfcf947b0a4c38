//! `[[rules]]` and `[let]`.

use groundgate_core::format::{self, Message, Phrase, View};

use super::build::{Build, each};
use super::{Item, Table, template};
use crate::expr::{Definition, Expression, Scope, Uses};
use crate::{Error, Mistake};

const KEYS: [&str; 9] = ["id", "on", "let", "each", "when", "require", "fix", "text", "say"];

const RESERVED: [&str; 11] =
    ["args", "facts", "before", "after", "final", "text", "result", "payload", "item", "index", "key"];

/// Reads `name = …` and `"name(a, b)" = …`. Their types are checked wherever they are used.
pub(super) fn definitions(table: &Table<'_>) -> Result<Vec<Definition>, Mistake> {
    let definition = |item: Item<'_>| {
        let (name, parameters) =
            item.key.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or((item.key, ""));
        let parameters: Vec<String> = parameters.split_terminator(',').map(|name| name.trim().to_owned()).collect();
        let is_name = |name: &str| {
            let is_word = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
            is_word && name.starts_with(|first: char| !first.is_ascii_digit()) && !RESERVED.contains(&name)
        };
        let bad = parameters.iter().map(String::as_str).chain([name]).find(|name| !is_name(name));
        match bad {
            Some(bad) => Err(item.key_place().mistake(
                format!("`{bad}` cannot be a name"),
                format!("use letters, digits and `_`, and none of {}", RESERVED.join(", ")),
            )),
            None => Ok(Definition { name: name.to_owned(), parameters, body: item.expression()? }),
        }
    };
    table.entries_of("let")?.into_iter().map(definition).collect()
}

impl Build<'_, '_> {
    pub(super) fn rules(&mut self) -> Result<(), Error> {
        let names = self.names;
        let mut by_tool = vec![Vec::new(); names.tools.len()];
        let mut ids: Vec<&str> = Phrase::ALL.iter().map(|(_, id, _)| *id).collect();
        each(names.own().items_of("rules"), |item| {
            let table = item.table(&KEYS)?;
            let id = table.require("id", "\"fan-before-ac\"")?;
            if ids.contains(&id.text()?) || id.text()?.is_empty() {
                return Err(id.place().mistake(
                    "this id is empty or taken",
                    "findings name their rule by it, so give it one of its own",
                ));
            }
            ids.push(id.text()?);
            let on = table.require("on", "\"tool_name\"")?;
            if on.items().is_empty() {
                return Err(on.place().mistake("the rule is on no tool", "name one or more"));
            }
            let definitions = [names.definitions.clone(), definitions(&table)?].concat();
            for tool in on.items() {
                let tool = tool.choice("tool", names.tools.iter().copied())?;
                let scope = Scope { definitions: &definitions, predicts: true, ..names.scope_of(tool) };
                by_tool[tool].push(self.rule(id.text()?, tool, &table, &scope)?);
            }
            Ok(())
        })?;
        for (tool, rules) in self.out.tools.iter_mut().zip(by_tool) {
            tool.rules = self.out.rules.add(&rules);
        }
        Ok(())
    }

    fn rule(&mut self, id: &str, tool: usize, table: &Table<'_>, outer: &Scope<'_>) -> Result<format::Rule, Mistake> {
        self.uses = Uses::default();
        let (mut each, scope) = self.each_item(outer, table.get("each"), false)?;
        let (when, require) =
            (table.read("when", Item::expression)?, table.require("require", "\"after.speed > 0\"")?.expression()?);
        // A `when` that is not about the items decides whether there have to be any.
        if let Some((when, items)) = when.as_ref().zip(table.read("each", Item::expression)?) {
            each = self.program(outer, &items.place, |code| code.items_if(when, &items)).unwrap_or(each);
        }
        let holds = self.program(&scope, &require.place, |code| code.implication(when.as_ref(), &require))?;
        let predicted: Vec<u32> =
            self.uses.variables.iter().filter(|(_, view)| *view != View::Before).map(|(used, _)| *used).collect();

        let declared = self.names.schemas.node(self.names.roots[tool]).properties.iter().zip(0..32);
        let parameters = declared
            .filter(|((name, _), _)| self.uses.arguments.contains(name))
            .fold(0u32, |set, (_, bit)| set | 1 << bit);

        let mut fixes = Vec::new();
        for call in table.items_of("fix").into_iter().map(Item::entries).collect::<Result<Vec<_>, _>>()?.concat() {
            let fix = self.offer(&scope, call)?;
            if !self.effects[fix.tool.get() as usize]
                .iter()
                .any(|effect| effect.predicted == 1 && predicted.contains(&effect.variable.get()))
            {
                let help =
                    "a fix joins the batch, so its tool `sets` a variable that the rule reads with `after` or `final`";
                return Err(call
                    .key_place()
                    .mistake(format!("adding `{}` cannot make this rule hold", call.key), help));
            }
            fixes.push(fix);
        }
        let say = table.read("say", |say| self.message(say, &scope))?;
        let text = match (table.read("text", |text| self.message(text, &scope))?, say) {
            (Some(text), _) | (None, Some(text)) => text,
            (None, None) => {
                return Err(table
                    .item
                    .place()
                    .mistake("the rule has no words", "add `say = \"…\"`, a sentence that tells what is wrong"));
            }
        };
        let (id, fixes) = (self.out.text(id), self.out.offers.add(&fixes));
        Ok(format::Rule {
            id,
            each: each.into(),
            holds: holds.into(),
            parameters: parameters.into(),
            fixes,
            text,
            say: say.unwrap_or_default(),
        })
    }

    fn message(&mut self, item: Item<'_>, scope: &Scope<'_>) -> Result<Message, Mistake> {
        let mut holes = Vec::new();
        let template = template::parse(item, |hole, place| {
            holes.push(self.any_value(scope, &Expression::parse(hole, place)?)?.0);
            Ok(holes.len() - 1)
        })?;
        Ok(Message { template: self.out.text(&template), holes: self.out.links(holes) })
    }
}
