//! Checks the types of CEL expressions and compiles them for the core.

mod code;
mod functions;
mod names;
mod operators;
mod parse;
mod term;
mod types;

use std::collections::BTreeSet;

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr};
use code::Code;
use groundgate_core::format::{Input, MAX_STACK, Op, View};
pub(crate) use parse::Expression;
use serde_json::Value;
pub(crate) use term::{Meanings, Term};
pub(crate) use types::Type;

use crate::Mistake;
use crate::policy::Place;
use crate::writer::Writer;

const MAX_INSTRUCTIONS: usize = 8192;

/// How deep the compiler goes into an expression and the named ones that it uses.
const MAX_DEPTH: usize = 160;

/// A fact, a state variable or a table, as expressions see it.
pub(crate) struct Declared {
    pub(crate) name: String,
    pub(crate) is_fact: bool,
    pub(crate) value: Type,
    /// The parts of a table's key.
    pub(crate) key: Vec<Type>,
}

/// A named sub-expression.
#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) parameters: Vec<String>,
    pub(crate) body: Expression,
}

/// What an expression may mention.
#[derive(Clone, Default)]
pub(crate) struct Scope<'s> {
    pub(crate) variables: &'s [Declared],
    pub(crate) definitions: &'s [Definition],
    pub(crate) topics: &'s [String],
    pub(crate) inputs: Vec<(&'static str, Input, Type)>,
    /// Whether there is a batch, and so `after` and `final`.
    pub(crate) predicts: bool,
    /// Whether a record that is written out goes without the fields that are unknown, and is not unknown as a whole.
    pub(crate) stores: bool,
    /// Whether there is a reply to ask about.
    pub(crate) has_reply: bool,
}

impl Scope<'_> {
    pub(crate) fn with(&self, name: &'static str, input: Input, kind: Type) -> Self {
        let mut scope = self.clone();
        scope.inputs.push((name, input, kind));
        scope
    }
}

/// What compiled expressions have mentioned.
#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) variables: Vec<(u32, View)>,
    pub(crate) arguments: BTreeSet<String>,
    pub(crate) all_arguments: bool,
}

/// One program in the making.
pub(crate) struct Compiler<'c> {
    scope: &'c Scope<'c>,
    code: Code<'c>,
    uses: &'c mut Uses,
    /// Loop variables and parameters, with their slots.
    locals: Vec<(String, u32, Type)>,
    /// The named sub-expressions being expanded, innermost last.
    expanding: Vec<&'c Definition>,
    depth: usize,
}

/// A part of an expression.
#[derive(Clone, Copy)]
struct Part<'e> {
    whole: &'e Expression,
    node: &'e IdedExpr,
}

impl<'e> Part<'e> {
    fn of(whole: &'e Expression) -> Self {
        Self { whole, node: &whole.tree }
    }

    fn at(self, node: &'e IdedExpr) -> Self {
        Self { node, ..self }
    }

    fn mistake(self, message: impl Into<String>, help: impl Into<String>) -> Mistake {
        self.whole.place_of(self.node).mistake(message, help)
    }

    fn name_mistake(self, name: &str, message: impl Into<String>, help: impl Into<String>) -> Mistake {
        self.whole.place_of_name(self.node, name).mistake(message, help)
    }

    fn name(self) -> Option<&'e str> {
        if let Expr::Ident(name) = &self.node.expr { Some(name) } else { None }
    }
}

impl<'c> Compiler<'c> {
    pub(crate) fn new(scope: &'c Scope<'c>, uses: &'c mut Uses, out: &'c mut Writer) -> Self {
        Self { scope, code: Code::new(out), uses, locals: Vec::new(), expanding: Vec::new(), depth: 0 }
    }

    /// Returns the program's address. `place` is blamed if it needs too much stack.
    pub(crate) fn finish(self, place: &Place) -> Result<u32, Mistake> {
        if self.code.deepest > MAX_STACK {
            let message = format!(
                "this nests too deeply: it needs {} values at once, and the limit is {MAX_STACK}",
                self.code.deepest
            );
            return Err(place.mistake(message, "split it into simpler parts"));
        }
        Ok(self.code.finish())
    }

    pub(crate) fn value(&mut self, expression: &Expression) -> Result<Type, Mistake> {
        self.part(Part::of(expression))
    }

    pub(crate) fn value_of(&mut self, expression: &Expression, wanted: &Type) -> Result<(), Mistake> {
        self.typed(Part::of(expression), wanted).map(drop)
    }

    pub(crate) fn key_of(&mut self, expression: &Expression, table: &Declared) -> Result<(), Mistake> {
        self.key(Part::of(expression), table)?;
        if let [only] = table.key.as_slice() {
            self.code.shape(only);
        }
        Ok(())
    }

    /// `!when || require`.
    pub(crate) fn implication(&mut self, when: Option<&Expression>, require: &Expression) -> Result<(), Mistake> {
        let Some(when) = when else { return self.value_of(require, &Type::Bool) };
        self.value_of(when, &Type::Bool)?;
        self.code.emit(Op::Not);
        let skip = self.code.emit(Op::SkipIfTrue);
        self.value_of(require, &Type::Bool)?;
        self.code.emit(Op::Or);
        self.code.land(skip);
        Ok(())
    }

    /// False if `condition` is true, and true if it is false or unknown.
    pub(crate) fn unless(&mut self, condition: &Expression) -> Result<(), Mistake> {
        self.value_of(condition, &Type::Bool)?;
        self.code.emit(Op::Not);
        // A branch is taken only on false.
        let if_met = self.code.emit(Op::Branch);
        self.code.constant(true);
        self.code.emit(Op::Return);
        self.code.land(if_met);
        self.code.constant(false);
        Ok(())
    }

    /// `when ? items : []`.
    pub(crate) fn items_if(&mut self, when: &Expression, items: &Expression) -> Result<(), Mistake> {
        self.choose(
            Part::of(when),
            |this| this.value(items),
            |this| {
                this.code.constant(Value::Array(Vec::new()));
                Ok(Type::Any)
            },
        )
        .map(drop)
    }

    /// An object of these members, each of its type.
    pub(crate) fn object(&mut self, members: &[(&str, Expression, Type)]) -> Result<(), Mistake> {
        let constants = members.iter().map(|(name, value, _)| Some((name.to_string(), value.constant()?)));
        if let Some(whole) = constants.collect() {
            // Only its types are of interest, so that its parts take no room in the pack.
            Compiler::new(self.scope, &mut Uses::default(), &mut Writer::default()).members(members)?;
            self.code.constant(Value::Object(whole));
            return Ok(());
        }
        self.members(members)
    }

    fn members(&mut self, members: &[(&str, Expression, Type)]) -> Result<(), Mistake> {
        self.code.open(b'{');
        for (name, value, wanted) in members {
            self.code.constant(*name);
            self.value_of(value, wanted)?;
            self.code.emit(Op::Put);
        }
        self.code.emit(Op::Close);
        Ok(())
    }

    /// An object of the `named` arguments and of further members.
    pub(crate) fn arguments_with(
        &mut self,
        named: &BTreeSet<String>,
        further: &[(String, Expression, Type)],
    ) -> Result<(), Mistake> {
        self.code.input(Input::Args);
        self.code.open(b'{');
        named.iter().for_each(|name| self.code.copy_field(0, name, &Type::Any));
        for (name, value, wanted) in further {
            self.code.constant(name.as_str());
            self.value_of(value, wanted)?;
            self.code.emit(Op::Put);
        }
        self.code.emit(Op::Close);
        Ok(())
    }

    /// An input with just what `kind` declares.
    pub(crate) fn shaped_input(&mut self, input: Input, kind: &Type) {
        self.code.input(input);
        self.code.shape(kind);
    }

    fn typed(&mut self, part: Part<'_>, wanted: &Type) -> Result<Type, Mistake> {
        let found = self.part(part)?;
        if !found.fits(wanted) {
            return Err(
                part.mistake(format!("this is {found}, and {wanted} is needed"), conversion_help(&found, wanted))
            );
        }
        check_choice(part, wanted).map(|()| found)
    }

    fn part(&mut self, part: Part<'_>) -> Result<Type, Mistake> {
        if self.depth > MAX_DEPTH || self.code.len() > MAX_INSTRUCTIONS {
            return Err(part
                .whole
                .place
                .mistake("the expression is too long, once its names are written out", "split it into several rules"));
        }
        self.depth += 1;
        let kind = self.dispatch(part)?;
        self.depth -= 1;
        Ok(kind)
    }

    fn dispatch(&mut self, part: Part<'_>) -> Result<Type, Mistake> {
        if let Some(value) = parse::constant(part.node) {
            let kind = type_of(&value);
            self.code.constant(value);
            return Ok(kind);
        }
        match &part.node.expr {
            Expr::Ident(name) => self.name(part, name),
            Expr::Select(select) => self.select(part, part.at(&select.operand), &select.field),
            Expr::Call(call) => {
                let arguments: Vec<Part<'_>> =
                    call.target.as_deref().into_iter().chain(&call.args).map(|node| part.at(node)).collect();
                match self.operator(part, &call.func_name, &arguments)? {
                    Some(kind) => Ok(kind),
                    None => self.function(part, &call.func_name, &arguments),
                }
            }
            Expr::List(list) => {
                self.code.open(b'[');
                let mut items = Vec::new();
                for item in &list.elements {
                    items.push(self.part(part.at(item))?);
                    self.code.emit(Op::Append);
                }
                self.code.emit(Op::Close);
                Ok(Type::list(common_type(items)))
            }
            Expr::Map(map) => {
                self.code.open(b'{');
                let mut fields = Vec::new();
                for entry in &map.entries {
                    let EntryExpr::MapEntry(entry) = &entry.expr else { continue };
                    let Some(Value::String(name)) = parse::constant(&entry.key) else {
                        return Err(part
                            .at(&entry.key)
                            .mistake("a key must be written out", "write it as a string, as in `{'level': 1}`"));
                    };
                    self.code.constant(name.as_str());
                    fields.push((name, self.part(part.at(&entry.value))?));
                    self.code.emit_with(Op::Put, self.scope.stores.into());
                }
                self.code.emit(Op::Close);
                Ok(Type::Record(fields.into()))
            }
            _ => Err(part.mistake("this part of CEL is not supported", "use numbers, strings, bools, lists and maps")),
        }
    }
}

fn common_type(types: impl IntoIterator<Item = Type>) -> Type {
    types.into_iter().reduce(|one, other| one.either(&other).unwrap_or(Type::Any)).unwrap_or(Type::Any)
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Null => Type::Null,
        Value::Bool(_) => Type::Bool,
        Value::Number(_) => Type::Number,
        Value::String(_) => Type::STRING,
        Value::Array(items) => Type::list(common_type(items.iter().map(type_of))),
        Value::Object(members) => {
            Type::Record(members.iter().map(|(name, value)| (name.clone(), type_of(value))).collect())
        }
    }
}

/// A string that is written out has to be one that the schema lists.
fn check_choice(part: Part<'_>, against: &Type) -> Result<(), Mistake> {
    match (&part.node.expr, parse::constant(part.node), against) {
        (_, Some(Value::String(text)), Type::String(Some(choices))) if !choices.contains(&text) => {
            let help = crate::suggestion(&text, choices.iter().map(String::as_str));
            Err(part.mistake(format!("'{text}' is not among the values that the schema allows"), help))
        }
        (Expr::List(list), _, Type::List(item)) => {
            list.elements.iter().try_for_each(|node| check_choice(part.at(node), item))
        }
        _ => Ok(()),
    }
}

fn conversion_help(found: &Type, wanted: &Type) -> String {
    match (found, wanted) {
        (_, Type::Bool) => "compare it with something, as in `x > 0` or `x == 'on'`".to_owned(),
        (_, Type::Timestamp) => "make one from text with `timestamp(…)`".to_owned(),
        (_, Type::Duration) => "write one as `duration('24h')`".to_owned(),
        (Type::String(_), Type::Number) => "write a number without quotes".to_owned(),
        _ => format!("write {wanted} here, or change the declared type"),
    }
}
