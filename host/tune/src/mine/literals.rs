//! Conditions that compare a term with a constant. A constant is one that several tasks show, or a round number.

use std::collections::BTreeMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet as Rows;
use itertools::Itertools;

use super::conditions::{Condition, Kind};
use super::datum::Datum;
use super::terms::{Term, quoted};
use crate::manifest::MIN_TASKS;
use crate::text::is_name;

/// A text with more values than this is no category.
const MAX_VALUES: usize = 12;

/// How many bounds are tried from each end of a number's range.
const MAX_BOUNDS: usize = 16;

/// Shorter texts are ids and names, whose length is no limit of anything.
const MIN_LIMIT_BYTES: usize = 48;

pub(super) struct Literals<'a> {
    /// Of each row.
    pub(super) tasks: &'a [usize],
    /// Rows that no rule may break.
    pub(super) good: &'a Rows,
}

impl Literals<'_> {
    /// `scopes` are the rows that a rule might be limited to. Each has its own list of good values.
    pub(super) fn conditions(&self, term: &Rc<Term>, scopes: &[&Rows]) -> Vec<Condition> {
        match term.example() {
            _ if term.uses.place => Vec::new(),
            Datum::Number(_) => [1.0, -1.0].into_iter().flat_map(|sign| self.bounds(term, sign)).collect(),
            Datum::Text(_) => [self.categories(term, scopes), self.prefixes(term), self.lengths(term)].concat(),
            _ => Vec::new(),
        }
    }

    fn recurs(&self, rows: &[usize]) -> bool {
        rows.iter().map(|row| self.tasks[*row]).unique().nth(MIN_TASKS - 1).is_some()
    }

    /// Upper bounds, or with a negative `sign` lower ones, wherever a good value is followed by one that is not.
    fn bounds(&self, term: &Rc<Term>, sign: f64) -> Vec<Condition> {
        let numbers = term.values.iter().enumerate().filter_map(|(row, value)| Some((sign * value.number()?, row)));
        let sorted = numbers.sorted_by(|one, other| other.0.total_cmp(&one.0)).chunk_by(|(number, _)| *number);
        let levels =
            sorted.into_iter().map(|(number, rows)| (number, rows.map(|(_, row)| row).collect_vec())).collect_vec();
        let is_good = |row: &usize| self.good.contains(*row);
        let edges = levels
            .iter()
            .tuple_windows()
            .filter(|(beyond, own)| !beyond.1.iter().all(is_good) && own.1.iter().any(is_good));
        let bounds = edges
            .filter_map(|(beyond, own)| if self.recurs(&own.1) { Some(own.0) } else { round_between(own.0, beyond.0) });
        let (operator, phrase) = if sign > 0.0 { ("<=", "at-most") } else { (">=", "at-least") };
        let condition = |bound: f64| {
            // Adding zero makes -0 into 0.
            let (literal, values) = ((sign * bound + 0.0).to_string(), &term.values);
            let is_within = |row: usize| values[row].number().is_some_and(|number| sign * number <= bound);
            let text = format!("{} {operator} {literal}", term.text);
            Condition { literal, ..Condition::new(Kind::Range, text, phrase, &[term], is_within).costing(2) }
        };
        bounds.take(MAX_BOUNDS).map(condition).collect()
    }

    fn categories(&self, term: &Rc<Term>, scopes: &[&Rows]) -> Vec<Condition> {
        let values = rows_by(term, Some);
        if values.len() > MAX_VALUES
            || values.keys().any(|value| value.contains(|it: char| it.is_numeric() || it.is_control()))
        {
            return Vec::new();
        }
        let among = |allowed: &[&str]| {
            let list = allowed.iter().map(|value| quoted(value)).join(", ");
            let (text, phrase) = match allowed {
                [_] => (format!("{} == {list}", term.text), "equal"),
                _ => (format!("{} in [{list}]", term.text), "among"),
            };
            let is_allowed = |row: usize| term.values[row].text().is_some_and(|text| allowed.contains(&text));
            let cost = 1 + u32::from(allowed.len() > 1);
            Condition {
                literal: allowed.join(", "),
                ..Condition::new(Kind::Equality, text, phrase, &[term], is_allowed).costing(cost)
            }
        };
        let recurring = values.iter().filter(|(_, rows)| self.recurs(rows)).map(|(value, _)| *value).collect_vec();
        let mut conditions = Vec::new();
        for value in &recurring {
            let equal = among(&[value]);
            conditions
                .extend([equal.negated(format!("{} != {}", term.text, quoted(value)), "unequal").costing(1), equal]);
        }
        let good_in = |scope: &Rows| {
            let is_seen = |rows: &[usize]| rows.iter().any(|row| self.good.contains(*row) && scope.contains(*row));
            values.iter().filter(|(_, rows)| is_seen(rows)).map(|(value, _)| *value).collect_vec()
        };
        let lists = std::iter::once(self.good).chain(scopes.iter().copied()).map(good_in).unique();
        let lists = lists.filter(|list| list.len() > 1 && list.iter().all(|value| recurring.contains(value)));
        conditions.into_iter().chain(lists.map(|list| among(&list))).collect()
    }

    /// A text that the call gives may be empty, or too long.
    fn lengths(&self, term: &Rc<Term>) -> Vec<Condition> {
        let (texts, mut conditions) = (|| term.values.iter().filter_map(Datum::text), Vec::new());
        if !term.uses.state && texts().any(str::is_empty) {
            let is_filled = |row: usize| term.values[row].text() != Some("");
            conditions.push(Condition::new(
                Kind::Range,
                format!("{} != ''", term.text),
                "not-blank",
                &[term],
                is_filled,
            ));
        }
        if !term.uses.state && texts().any(|text| text.len() > MIN_LIMIT_BYTES) {
            conditions.extend(self.bounds(&Rc::new(term.length()), 1.0).into_iter().map(|it| it.costing(1)));
        }
        conditions
    }

    /// An id often starts with its kind, as `voucher_17` does.
    fn prefixes(&self, term: &Rc<Term>) -> Vec<Condition> {
        let kinds = rows_by(term, |id| {
            Some(&id[..id.find(char::is_numeric)?]).filter(|kind| kind.ends_with('_') && is_name(kind))
        });
        let is_categorical = !term.uses.state && (2..=MAX_VALUES).contains(&kinds.len());
        let pairs = kinds.iter().filter(|(_, rows)| is_categorical && self.recurs(rows)).map(|(kind, _)| {
            let kind = kind.trim_end_matches('_');
            let text = format!("{}.startsWith({})", term.text, quoted(kind));
            let starts = |row: usize| term.values[row].text().is_some_and(|id| id.starts_with(kind));
            let starts =
                Condition { literal: kind.to_owned(), ..Condition::new(Kind::Source, text, "prefix", &[term], starts) };
            [starts.negated(format!("!{}", starts.text), "not-prefix").costing(1), starts.costing(2)]
        });
        pairs.flatten().collect()
    }
}

fn rows_by<'t>(term: &'t Term, key: impl Fn(&'t str) -> Option<&'t str>) -> BTreeMap<&'t str, Vec<usize>> {
    let keyed = term.values.iter().enumerate().filter_map(|(row, value)| Some((key(value.text()?)?, row)));
    keyed.into_group_map().into_iter().collect()
}

/// The roundest number above `low` and below `high`.
fn round_between(low: f64, high: f64) -> Option<f64> {
    let steps = (-2..12).rev().flat_map(|power| [5.0, 1.0].map(|digit| digit * 10f64.powi(power)));
    steps
        .filter_map(|step| Datum::rounded((low / step).floor() * step + step).number())
        .find(|round| low < *round && *round < high)
}
