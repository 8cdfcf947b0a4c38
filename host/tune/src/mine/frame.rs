//! The calls of one tool, or the items of one of its lists, with every condition worked out on each.

use std::rc::Rc;

use fixedbitset::FixedBitSet as Rows;
use itertools::Itertools;

use super::conditions::{self, Condition, Kind};
use super::datum::Datum;
use super::literals::Literals;
use super::samples::Sample;
use super::terms::{Grower, Row, Term, Uses};
use super::vocabulary::{Tool, Variable};
use crate::words::phrase;

/// The most parts that a rule's `when` may have.
const MAX_GUARD_COST: u32 = 4;

/// The most items of one list that are looked at.
const MAX_ITEMS: usize = 16;

pub(super) struct Frame {
    pub(super) tool: String,
    /// The argument whose items the rows are.
    pub(super) each: Option<String>,
    /// Of each row, the number of its sample.
    pub(super) samples: Vec<usize>,
    /// The rows of good calls, and those of them that no rule may break: they are not from a failed trial.
    pub(super) good: Rows,
    pub(super) sound: Rows,
    /// For a rule's `require`.
    pub(super) conditions: Vec<Condition>,
    /// For its `when`.
    pub(super) guards: Vec<Condition>,
}

/// A sample as one contrast takes it.
#[derive(Clone, Copy)]
pub(super) struct Labelled<'s> {
    pub(super) number: usize,
    pub(super) sample: &'s Sample,
    pub(super) task: usize,
    pub(super) is_good: bool,
}

/// A frame for each list among the tool's arguments, and one for the calls themselves.
pub(super) fn frames(tool: &Tool, variables: &[Variable], calls: &[Labelled<'_>]) -> Vec<Frame> {
    let (mut frames, mut sums) = (Vec::new(), Vec::new());
    for list in tool.arguments.iter().map(|argument| argument.name.as_str()) {
        let items = calls.iter().flat_map(|call| {
            let items = call.sample.arguments.field(list).items().unwrap_or_default().to_vec();
            items
                .into_iter()
                .take(MAX_ITEMS)
                .enumerate()
                .map(|(index, item)| (*call, Row { sample: call.sample, index, item }))
        });
        let (owners, rows): (Vec<_>, Vec<_>) = items.unzip();
        if !rows.is_empty() {
            let terms = Grower { tool, variables, rows: &rows }.terms(Some(list));
            sums.extend(terms.iter().filter_map(|term| sum(term, list, &owners, calls)));
            frames.push(Frame::new(tool, Some(list), &owners, &terms));
            frames.last_mut().into_iter().for_each(|frame| frame.guards.push(after_the_first(&rows)));
        }
    }
    let rows = calls.iter().map(|call| Row { sample: call.sample, index: 0, item: Datum::Absent }).collect_vec();
    let mut terms = Grower { tool, variables, rows: &rows }.terms(None);
    let products = products(&sums, &terms);
    terms.extend(sums.into_iter().chain(products));
    let mut frame = Frame::new(tool, None, calls, &terms);
    frame.conditions.extend(spoken(tool, calls, &terms));
    frames.push(frame);
    frames
}

impl Frame {
    fn new(tool: &Tool, each: Option<&str>, rows: &[Labelled<'_>], terms: &[Rc<Term>]) -> Self {
        let mut good = Rows::with_capacity(rows.len());
        good.extend(rows.iter().positions(|row| row.is_good));
        let mut sound = good.clone();
        rows.iter().positions(|row| row.sample.has_failed).for_each(|row| sound.remove(row));
        let literals = Literals { tasks: &rows.iter().map(|row| row.task).collect_vec(), good: &good };
        let of_one =
            |term, scopes: &[&Rows]| conditions::of_one(term).into_iter().chain(literals.conditions(term, scopes));

        let (plain, others): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.cost == 1 && !term.uses.state);
        let mut conditions = plain.into_iter().flat_map(|term| of_one(term, &[])).collect_vec();
        let switches = conditions.iter().filter(|it| it.kind == Kind::Equality && it.phrase != "among").collect_vec();
        let pairs =
            switches.iter().cartesian_product(&switches).filter(|(one, other)| one.terms[0].text < other.terms[0].text);
        let mut guards = pairs.map(|(one, other)| one.and(other)).filter(|it| it.cost <= MAX_GUARD_COST).collect_vec();
        let bounds = conditions.iter().filter(|it| it.phrase == "at-most");
        guards.extend(bounds.map(|it| it.negated(format!("{} > {}", it.terms[0].text, it.literal), "at-least")));
        let scopes = conditions.iter().chain(&guards).map(|guard| &guard.yes).collect_vec();
        let of_others = others.into_iter().flat_map(|term| of_one(term, &scopes)).collect_vec();
        conditions.extend(of_others);
        for (number, one) in terms.iter().enumerate() {
            let others = terms[number + 1..]
                .iter()
                .filter(|other| each.is_none() || (one.uses | other.uses).item || other.cost < MAX_GUARD_COST);
            conditions.extend(others.flat_map(|other| conditions::of_two(one, other)));
        }

        let is_guard = |it: &&Condition| {
            let is_plain = it.kind != Kind::ReadFirst && !(it.uses.state && it.terms[0].example().number().is_some());
            is_plain && it.uses.arguments && it.cost <= MAX_GUARD_COST && !it.yes.is_clear() && !it.no.is_clear()
        };
        guards.extend(conditions.iter().filter(is_guard).cloned());
        // What is not about the item is found on the calls themselves.
        conditions.retain(|condition| each.is_none() || condition.uses.item);
        let samples = rows.iter().map(|row| row.number).collect();
        Self { tool: tool.name.clone(), each: each.map(str::to_owned), samples, good, sound, conditions, guards }
    }
}

fn own_term(text: &str, values: Vec<Datum>) -> Rc<Term> {
    Rc::new(Term { text: text.to_owned(), label: String::new(), cost: 1, uses: Uses::default(), values })
}

fn after_the_first(rows: &[Row<'_>]) -> Condition {
    let index = own_term("index", rows.iter().map(|row| Datum::Number(row.index as f64)).collect());
    Condition::new(Kind::Range, "index > 0".to_owned(), "at-least", &[&index], |row| rows[row].index > 0)
}

/// For each call, the sum of a number that is stored about each of its items.
fn sum(term: &Term, list: &str, owners: &[Labelled<'_>], calls: &[Labelled<'_>]) -> Option<Rc<Term>> {
    let Uses { item: true, state: true, index: false, place: false, .. } = term.uses else { return None };
    term.example().number().filter(|_| !term.text.starts_with("size(") && !term.text.ends_with(".sum()"))?;
    let by_call = owners.iter().map(|owner| owner.number).zip(&term.values).into_group_map();
    Some(Rc::new(Term {
        text: format!("args.{list}.map(item, {}).sum()", term.text),
        label: phrase("sum", &term.label, ""),
        cost: term.cost + 1,
        uses: Uses { item: false, ..term.uses },
        values: calls.iter().map(|call| Datum::sum(by_call.get(&call.number).into_iter().flatten().copied())).collect(),
    }))
}

/// Each sum times the length of each list among the arguments, as a price is for each of a party.
fn products(sums: &[Rc<Term>], terms: &[Rc<Term>]) -> Vec<Rc<Term>> {
    let counts = terms.iter().filter(|term| !term.uses.state && term.text.starts_with("size("));
    let product = |(sum, count): (&Rc<Term>, &Rc<Term>)| {
        let (text, label) = (format!("{} * {}", sum.text, count.text), phrase("product", &sum.label, &count.label));
        Rc::new(sum.with(count, text, label, |_, sum, count| Some(Datum::rounded(sum.number()? * count.number()?))))
    };
    sums.iter().cartesian_product(counts).map(product).collect()
}

/// What the gate has read in the user's words: a yes, and the source of each text.
fn spoken(tool: &Tool, calls: &[Labelled<'_>], terms: &[Rc<Term>]) -> Vec<Condition> {
    let texts = tool.arguments.iter().filter(|argument| argument.is_free_text && argument.is_required);
    let heard = texts.filter_map(|argument| {
        let term = terms.iter().find(|term| term.text.strip_prefix("args.") == Some(&argument.name))?;
        let is_heard = |row: usize| !calls[row].sample.unheard.contains(&argument.name);
        Some(Condition::new(Kind::Source, format!("heard({})", term.text), "heard", &[term], is_heard).costing(1))
    });
    let call = own_term("confirm", vec![Datum::Bool(true); calls.len()]);
    let confirmed =
        Condition::new(Kind::Confirmation, call.text.clone(), "true", &[&call], |row| calls[row].sample.is_confirmed);
    heard.chain((!tool.is_confirmed).then_some(confirmed)).collect()
}
