//! What can be required of terms: read-first, id-source, equality, range and confirmation.

use std::cmp::Ordering;
use std::rc::Rc;

use fixedbitset::FixedBitSet as Rows;
use itertools::Itertools;

use super::datum::Datum;
use super::terms::{Term, Uses};

/// Most things differ, so that two do is only worth saying of simple ones.
const MAX_OPPOSITE_COST: u32 = 4;

/// What a condition is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    ReadFirst,
    Source,
    Equality,
    Range,
    Confirmation,
}

/// A condition, and the rows on which it is true, false and unread. On all others it cannot be evaluated.
#[derive(Clone)]
pub(super) struct Condition {
    pub(super) kind: Kind,
    pub(super) text: String,
    /// The name of the phrase that says it, and what it is about.
    pub(super) phrase: &'static str,
    pub(super) terms: Vec<Rc<Term>>,
    /// The constant that it compares with, as it is spoken.
    pub(super) literal: String,
    pub(super) cost: u32,
    pub(super) uses: Uses,
    pub(super) yes: Rows,
    pub(super) no: Rows,
    pub(super) unread: Rows,
}

impl Condition {
    /// `test` gets the number of a row on which all terms are known.
    pub(super) fn new(
        kind: Kind,
        text: String,
        phrase: &'static str,
        terms: &[&Rc<Term>],
        test: impl Fn(usize) -> bool,
    ) -> Self {
        let count = terms[0].values.len();
        let [mut yes, mut no, mut unread] = [(); 3].map(|()| Rows::with_capacity(count));
        for row in 0..count {
            if terms.iter().all(|term| term.values[row].is_known()) {
                if test(row) { yes.insert(row) } else { no.insert(row) }
            } else {
                unread.set(row, terms.iter().any(|term| term.values[row] == Datum::Unread));
            }
        }
        let cost = terms.iter().map(|term| term.cost).sum();
        let uses = terms.iter().fold(Uses::default(), |uses, term| uses | term.uses);
        let terms = terms.iter().copied().cloned().collect();
        Self { kind, text, phrase, terms, literal: String::new(), cost, uses, yes, no, unread }
    }

    pub(super) fn costing(self, more: u32) -> Self {
        Self { cost: self.cost + more, ..self }
    }

    pub(super) fn negated(&self, text: String, phrase: &'static str) -> Self {
        Self { text, phrase, yes: self.no.clone(), no: self.yes.clone(), ..self.clone() }
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        let no = &self.no | &other.no;
        let mut unread = &self.unread | &other.unread;
        unread.difference_with(&no);
        let (text, cost) = (format!("{} && {}", self.text, other.text), self.cost + other.cost);
        Self { text, cost, uses: self.uses | other.uses, yes: &self.yes & &other.yes, no, unread, ..self.clone() }
    }

    /// Whether it asks for a look at something that the call names, as a careful agent would take.
    pub(super) fn is_lookup(&self) -> bool {
        let is_source = self.phrase == "among" && self.kind == Kind::Source && !self.terms[0].uses.state;
        self.uses.arguments && self.uses.state && (self.kind == Kind::ReadFirst || is_source)
    }

    /// The starts of the words by which an error message would speak of it.
    pub(super) fn hints(&self) -> Vec<String> {
        let names = self.terms.iter().filter_map(|term| term.name()).join(" ");
        let source = if self.literal.is_empty() { names } else { self.literal.clone() }.to_lowercase();
        let words = source.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() >= 4);
        words.map(|word| word.chars().take(6).collect::<String>().trim_end_matches('s').to_owned()).collect()
    }

    /// The same for conditions that differ only in the values that they let through.
    pub(super) fn family(&self) -> &str {
        let is_list_of_values =
            self.kind == Kind::Equality && !self.literal.is_empty() && ["equal", "among"].contains(&self.phrase);
        if is_list_of_values { &self.terms[0].text } else { &self.text }
    }
}

/// What needs one term and no constant.
pub(super) fn of_one(term: &Rc<Term>) -> Vec<Condition> {
    let (text, mut conditions) = (&term.text, Vec::new());
    if let Datum::Bool(_) = term.example() {
        let on =
            Condition::new(Kind::Equality, text.clone(), "true", &[term], |row| term.values[row] == Datum::Bool(true));
        conditions.extend([on.negated(format!("!{text}"), "false"), on]);
    }
    let is_stored =
        term.uses.state && (term.cost == 1 || text.ends_with(']') && !term.uses.place && !text.contains(".indexOf("));
    if is_stored {
        conditions.push(Condition::new(Kind::ReadFirst, format!("known({text})"), "known", &[term], |_| true));
    }
    if term.cost == 1 && text.starts_with("args.") && term.values.contains(&Datum::Absent) {
        let mut given = Condition::new(Kind::Source, format!("has({text})"), "given", &[term], |_| true);
        given.no = Rows::from_iter(term.values.iter().positions(|value| !value.is_known()));
        given.no.grow(term.values.len());
        conditions.extend([given.negated(format!("!has({text})"), "not-given"), given]);
    }
    conditions
}

/// How two terms can be related. At least one is about the call, and a relation is only tried if it has ever held.
pub(super) fn of_two(one: &Rc<Term>, other: &Rc<Term>) -> Vec<Condition> {
    let (a, b) = (&one.text, &other.text);
    let ever = |test: &dyn Fn(&Datum, &Datum) -> bool| {
        one.values.iter().zip(&other.values).any(|(a, b)| a.is_known() && test(a, b))
    };
    let relate = |kind, text, phrase, test: &dyn Fn(&Datum, &Datum) -> bool| {
        Condition::new(kind, text, phrase, &[one, other], |row| test(&one.values[row], &other.values[row]))
    };
    let uses = one.uses | other.uses;
    let with_opposite = |condition: Condition, text, phrase| {
        let opposite = (condition.cost <= MAX_OPPOSITE_COST).then(|| condition.negated(text, phrase).costing(1));
        opposite.into_iter().chain([condition]).collect()
    };
    let is_in = |item: &Datum, list: &Datum| list.position_of(item).is_some();
    match (one.example(), other.example()) {
        _ if !uses.arguments => Vec::new(),
        // A place in a list is only compared with a text, and one of the two is stored.
        (a, b) if uses.place && !(uses.state && a.text().is_some() && b.text().is_some()) => Vec::new(),
        (Datum::List(_), Datum::Text(_)) => of_two(other, one),
        (Datum::Text(_), Datum::List(_)) if ever(&is_in) => {
            let among = relate(Kind::Source, format!("{a} in {b}"), "among", &is_in);
            with_opposite(among, format!("!({a} in {b})"), "not-among")
        }
        // Times that are written alike are in the order of their texts.
        (Datum::Text(first), Datum::Text(second)) if is_date(first) && is_date(second) => {
            let order = |operator, phrase, test: fn(Ordering) -> bool| {
                let text = format!("timestamp({a}) {operator} timestamp({b})");
                relate(Kind::Range, text, phrase, &|a, b| test(a.text().cmp(&b.text()))).costing(2)
            };
            let equal = relate(Kind::Equality, format!("{a} == {b}"), "equal", &Datum::eq);
            let loose = [order("<=", "not-later", Ordering::is_le), order(">=", "not-earlier", Ordering::is_ge)];
            let strict = [order("<", "earlier", Ordering::is_lt), order(">", "later", Ordering::is_gt)];
            loose.into_iter().chain(strict.into_iter().chain([equal]).filter(|_| ever(&Datum::eq))).collect()
        }
        (Datum::Text(_), Datum::Text(_)) if ever(&Datum::eq) => {
            let equal = relate(Kind::Equality, format!("{a} == {b}"), "equal", &Datum::eq);
            with_opposite(equal, format!("{a} != {b}"), "unequal")
        }
        (Datum::Number(_), Datum::Number(_)) => {
            // Any two numbers are in some order, so that is weaker evidence than being equal.
            let mut conditions = vec![
                relate(Kind::Range, format!("{a} <= {b}"), "at-most", &|a, b| a.number() <= b.number()).costing(2),
                relate(Kind::Range, format!("{a} >= {b}"), "at-least", &|a, b| a.number() >= b.number()).costing(2),
            ];
            if ever(&Datum::eq) {
                conditions.extend([
                    relate(Kind::Equality, format!("{a} == {b}"), "equal", &Datum::eq),
                    relate(Kind::Range, format!("{a} < {b}"), "below", &|a, b| a.number() < b.number()).costing(3),
                    relate(Kind::Range, format!("{a} > {b}"), "above", &|a, b| a.number() > b.number()).costing(3),
                ]);
            }
            conditions
        }
        _ => Vec::new(),
    }
}

fn is_date(text: &str) -> bool {
    text.len() >= 10
        && text.bytes().zip(*b"0000-00-00").all(|(byte, form)| byte == form || byte.is_ascii_digit() && form == b'0')
}
