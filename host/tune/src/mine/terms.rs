//! The values that a rule on one tool could speak of, simplest first. A step is only taken where the samples bear it
//! out: a text is a key of a table if it has found rows there.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

use super::datum::Datum;
use super::samples::{Sample, key_part};
use super::vocabulary::{Tool, Variable};
use crate::text::is_name;
use crate::words::phrase;

/// The most parts that a term may have, and the most terms.
const MAX_COST: u32 = 8;
const MAX_TERMS: usize = 400;

/// What a term turns on.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub(super) arguments: bool,
    pub(super) state: bool,
    pub(super) item: bool,
    pub(super) index: bool,
    /// It picks from a list by a fixed place, such as the first.
    pub(super) place: bool,
}

impl std::ops::BitOr for Uses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            arguments: self.arguments || other.arguments,
            state: self.state || other.state,
            item: self.item || other.item,
            index: self.index || other.index,
            place: self.place || other.place,
        }
    }
}

pub(super) struct Term {
    /// As a condition spells it.
    pub(super) text: String,
    /// As a sentence does.
    pub(super) label: String,
    /// How many parts it has.
    pub(super) cost: u32,
    pub(super) uses: Uses,
    /// For each row.
    pub(super) values: Vec<Datum>,
}

impl Term {
    /// One of its known values, to tell its type by.
    pub(super) fn example(&self) -> &Datum {
        self.values.iter().find(|value| value.is_known()).unwrap_or(&Datum::Absent)
    }

    /// A term made of this one. `make` gets the row's number and a known value.
    fn then(&self, text: String, label: String, cost: u32, make: impl Fn(usize, &Datum) -> Option<Datum>) -> Self {
        let values = self.values.iter().enumerate().map(|(row, it)| Datum::from(&[it], || make(row, it))).collect();
        Self { text, label, cost: self.cost + cost, uses: self.uses, values }
    }

    /// Of a text.
    pub(super) fn length(&self) -> Self {
        let count = |_, text: &Datum| Some(Datum::Number(text.text()?.chars().count() as f64));
        self.then(format!("size({})", self.text), phrase("size", &self.label, ""), 1, count)
    }

    /// A term made of two.
    pub(super) fn with(
        &self,
        other: &Self,
        text: String,
        label: String,
        make: impl Fn(usize, &Datum, &Datum) -> Option<Datum>,
    ) -> Self {
        let pairs = self.values.iter().zip(&other.values).enumerate();
        let values = pairs.map(|(row, (one, other))| Datum::from(&[one, other], || make(row, one, other))).collect();
        Self { text, label, cost: self.cost + other.cost + 1, uses: self.uses | other.uses, values }
    }

    fn using(self, uses: Uses) -> Self {
        Self { uses: self.uses | uses, ..self }
    }

    /// The last name outside its brackets, which says what it is.
    pub(super) fn name(&self) -> Option<String> {
        let mut depth = 0;
        let is_outside = |letter: &char| {
            depth += i32::from(*letter == '[') - i32::from(*letter == ']');
            depth == 0
        };
        let outer: String = self.text.chars().filter(is_outside).collect();
        let is_telling = |name: &&str| is_name(name) && !["item", "sum", "size", "map"].contains(name);
        outer.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find(is_telling).map(str::to_owned)
    }

    /// What it is a field of.
    fn owner(&self) -> Option<&str> {
        self.text.rsplit_once('.').filter(|(_, field)| is_name(field)).map(|(owner, _)| owner)
    }
}

/// A call, or one item of one of its lists.
#[derive(Clone)]
pub(super) struct Row<'s> {
    pub(super) sample: &'s Sample,
    pub(super) index: usize,
    pub(super) item: Datum,
}

pub(super) struct Grower<'a> {
    pub(super) tool: &'a Tool,
    pub(super) variables: &'a [Variable],
    pub(super) rows: &'a [Row<'a>],
}

fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

impl Grower<'_> {
    /// `each` is the argument whose items the rows are.
    pub(super) fn terms(&self, each: Option<&str>) -> Vec<Rc<Term>> {
        let (mut waiting, mut terms) = (BTreeMap::<u32, Vec<Term>>::new(), Vec::<Rc<Term>>::new());
        waiting.insert(1, self.seeds(each));
        while let Some((_, cheapest)) = waiting.pop_first() {
            for term in cheapest.into_iter().take(MAX_TERMS - terms.len()).map(Rc::new) {
                let mut grown = self.parts(&term, each);
                grown.extend(self.rows_of(&[&term]));
                for (one, other) in terms.iter().flat_map(|earlier| [(earlier, &term), (&term, earlier)]) {
                    grown.extend(self.rows_of(&[one, other]));
                    grown.extend(neighbours(one, other, &terms));
                }
                for term in grown.into_iter().filter(|term| term.cost <= MAX_COST && term.example().is_known()) {
                    waiting.entry(term.cost).or_default().push(term);
                }
                terms.push(term);
            }
        }
        terms
    }

    fn seed(&self, text: String, label: String, uses: Uses, value: impl Fn(&Row<'_>) -> Datum) -> Term {
        Term { text, label, cost: 1, uses, values: self.rows.iter().map(value).collect() }
    }

    fn seeds(&self, each: Option<&str>) -> Vec<Term> {
        let (given, state) = (Uses { arguments: true, ..Uses::default() }, Uses { state: true, ..Uses::default() });
        let label = |name: &str| phrase("argument", &spoken(name), "");
        let arguments = self.tool.arguments.iter().map(|it| &it.name);
        let arguments = arguments
            .map(|name| self.seed(format!("args.{name}"), label(name), given, |row| row.sample.arguments.field(name)));
        let item = each.map(|list| {
            self.seed("item".into(), phrase("item", &label(list), ""), Uses { item: true, ..given }, |row| {
                row.item.clone()
            })
        });
        let variables = self.variables.iter().filter(|variable| variable.key_parts == 0).map(|variable| {
            let value = |row: &Row<'_>| read(variable, row, Vec::new());
            self.seed(variable.spelled_for(&self.tool.name), variable.label.clone(), state, value)
        });
        item.into_iter().chain(arguments).chain(variables).filter(|term| term.example().is_known()).collect()
    }

    /// The fields of a record, and what can be said of a list.
    fn parts(&self, term: &Term, each: Option<&str>) -> Vec<Term> {
        let Term { text, label, .. } = term;
        let field = |name: &String| {
            // An argument's fields are as plain as arguments.
            let cost = u32::from(term.uses.state);
            term.then(format!("{text}.{name}"), phrase("field", label, &spoken(name)), cost, |_, it| {
                Some(it.field(name))
            })
        };
        if term.example().items().is_none() {
            return shared_fields(term.values.iter()).into_iter().map(field).collect();
        }
        let part = |text: String, name: &str, cost: u32, make: &dyn Fn(usize, &[Datum]) -> Option<Datum>| {
            term.then(text, phrase(name, label, ""), cost, |row, list| make(row, list.items()?))
        };
        let from_end =
            |back: usize| move |_: usize, items: &[Datum]| items.get(items.len().checked_sub(back)?).cloned();
        let placed = Uses { place: true, ..Uses::default() };
        let mut parts =
            vec![part(format!("size({text})"), "size", 1, &|_, items| Some(Datum::Number(items.len() as f64)))];
        if term.cost == 1 {
            parts.push(part(format!("{text}[0]"), "first", 1, &|_, items| items.first().cloned()).using(placed));
            parts.push(part(format!("{text}[size({text}) - 1]"), "last", 1, &from_end(1)).using(placed));
            parts.push(part(format!("{text}[size({text}) - 2]"), "last-but-one", 2, &from_end(2)).using(placed));
        }
        if each.is_some_and(|each| term.cost == 1 && !term.uses.state && self.runs_beside(term, each)) {
            let indexed = Uses { item: true, index: true, ..Uses::default() };
            let at = |back: usize| {
                move |row: usize, items: &[Datum]| items.get(self.rows[row].index.checked_sub(back)?).cloned()
            };
            parts.push(part(format!("{text}[index - 1]"), "previous", 1, &at(1)).using(indexed | placed));
            if text.strip_prefix("args.") != each {
                parts.push(part(format!("{text}[index]"), "matching", 1, &at(0)).using(indexed));
            }
        }
        let items = || term.values.iter().filter_map(Datum::items).flatten();
        for name in shared_fields(items()) {
            let label = phrase("field", label, &spoken(name));
            let column =
                |_, list: &Datum| Some(Datum::List(list.items()?.iter().map(|item| item.field(name)).collect()));
            // A column is there for `in` and `sum`. Its other parts are those of the list again.
            parts.push(term.then(format!("{text}.map(it, it.{name})"), label, 1, column));
        }
        if text.ends_with(')') {
            parts.clear();
        }
        if items().next().is_some_and(|item| item.number().is_some()) {
            parts.push(part(format!("{text}.sum()"), "sum", 1, &|_, items| Some(Datum::sum(items.iter()))));
            parts.extend(self.by_choice(term));
        }
        parts
    }

    /// Whether a list is as long as the argument `each` in every call that was accepted.
    fn runs_beside(&self, list: &Term, each: &str) -> bool {
        let is_as_long = |(row, list): (&Row<'_>, &Datum)| row.sample.arguments.field(each).length() == list.length();
        self.rows.iter().zip(&list.values).filter(|(row, _)| !row.sample.is_rejected).all(is_as_long)
    }

    /// Of a list that has a number for each choice of an enum, the one that the call has chosen.
    fn by_choice(&self, list: &Term) -> impl Iterator<Item = Term> {
        let fits = |length| list.values.iter().filter_map(Datum::items).all(|items| items.len() == length);
        let enums = self.tool.arguments.iter().filter(move |it| it.choices.len() > 1 && fits(it.choices.len()));
        enums.map(|argument| {
            let choices = argument.choices.iter().map(|choice| quoted(choice)).join(", ");
            let text = format!("{}[[{choices}].indexOf(args.{})]", list.text, argument.name);
            let chosen = list.then(text, phrase("matching", &list.label, ""), 1, |row, list| {
                let choice = self.rows[row].sample.arguments.field(&argument.name);
                list.item(argument.choices.iter().position(|it| Some(it.as_str()) == choice.text())?)
            });
            chosen.using(Uses { arguments: true, ..Uses::default() })
        })
    }

    /// The rows of each table that these terms are a key of.
    fn rows_of(&self, key: &[&Rc<Term>]) -> Vec<Term> {
        let cost = 1 + key.iter().map(|part| part.cost).sum::<u32>();
        let is_key = |part: &&Rc<Term>| key_part(part.example()).is_some() && (part.uses.arguments || part.cost == 1);
        if cost > MAX_COST || !key.iter().all(is_key) {
            return Vec::new();
        }
        let rows = self.variables.iter().filter(|table| table.key_parts == key.len()).filter_map(|table| {
            let find = |number: usize| {
                let parts = key.iter().map(|part| &part.values[number]).collect_vec();
                let row = &self.rows[number];
                Datum::from(&parts, || {
                    Some(read(table, row, parts.iter().map(|it| key_part(it)).collect::<Option<_>>()?))
                })
            };
            // Most terms are no key, which a few rows are enough to show.
            let probed = (0..self.rows.len()).step_by(self.rows.len().div_ceil(32));
            if probed.clone().filter(|number| find(*number).is_known()).count() * 8 < probed.count() {
                return None;
            }
            let parts = key.iter().map(|part| &part.text).join(", ");
            let spelled = if key.len() > 1 { format!("[{parts}]") } else { parts };
            Some(Term {
                text: format!("{}[{spelled}]", table.spelled_for(&self.tool.name)),
                label: table.label.clone(),
                cost,
                uses: key.iter().fold(Uses { state: true, ..Uses::default() }, |uses, part| uses | part.uses),
                values: (0..self.rows.len()).map(find).collect(),
            })
        });
        rows.collect()
    }
}

fn read(variable: &Variable, row: &Row<'_>, key: Vec<String>) -> Datum {
    let missing = if variable.has_lookup { Datum::Unread } else { Datum::Absent };
    row.sample.state.get(&(variable.name.clone(), key)).cloned().unwrap_or(missing)
}

/// The fields that most of the records have. A map that is keyed by id has none.
fn shared_fields<'d>(values: impl Iterator<Item = &'d Datum>) -> Vec<&'d String> {
    let records = values.filter_map(Datum::fields).collect_vec();
    let counts = records.iter().flat_map(|fields| fields.keys()).counts().into_iter();
    counts.filter(|(name, count)| is_name(name) && count * 2 > records.len()).map(|(name, _)| name).sorted().collect()
}

/// Where an argument is found in a stored list: what stands before and after it, and beside it in sibling lists.
fn neighbours(list: &Term, wanted: &Term, terms: &[Rc<Term>]) -> Vec<Term> {
    let is_plain = list.uses.state && !wanted.uses.state && !wanted.uses.place && wanted.example().text().is_some();
    let places = || list.values.iter().zip(&wanted.values).map(|(list, wanted)| list.position_of(wanted));
    if !is_plain || list.example().items().is_none() || places().flatten().count() * 4 < list.values.len() {
        return Vec::new();
    }
    let (place, places) = (format!("{}.indexOf({})", list.text, wanted.text), places().collect_vec());
    let beside = |other: &Term, shift: &str, label: String, by: isize| {
        let text = format!("{}[{place}{shift}]", other.text);
        other.with(wanted, text, label, |row, other, _| other.item(places[row]?.checked_add_signed(by)?))
    };
    let is_sibling = |other: &&Rc<Term>| {
        let is_as_long = other.values.iter().map(Datum::length).eq(list.values.iter().map(Datum::length));
        other.text != list.text && other.owner().is_some() && other.owner() == list.owner() && is_as_long
    };
    let siblings =
        terms.iter().filter(is_sibling).map(|other| beside(other, "", phrase("matching", &other.label, ""), 0));
    let around = [(" - 1", "before", -1), (" + 1", "after", 1)];
    siblings
        .chain(around.map(|(shift, name, by)| beside(list, shift, phrase(name, &list.label, &wanted.label), by)))
        .collect()
}

/// A string as a condition spells it.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}
