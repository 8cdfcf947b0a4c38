//! From rules on single tools to edits. Tools that show the same rule get it together.

use itertools::Itertools;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use super::conditions::Kind;
use super::contrast::{Contrast, Finding};
use super::datum::Datum;
use crate::Edit;
use crate::words::phrase;

/// A tool with no bad calls joins a rule that holds in this many of its tasks, and is this much evidence for it.
const JOINING_SUPPORT: usize = 3;
const JOINING_BITS: f64 = 0.5;

/// One rule, on one tool or several.
pub(super) struct Idea<'f> {
    pub(super) findings: Vec<Finding<'f>>,
    /// The bits of evidence beyond its price.
    pub(super) worth: f64,
}

/// Those that are worth their price.
pub(super) fn ideas(findings: Vec<Finding<'_>>, contrast: Contrast) -> Vec<Idea<'_>> {
    let key = |it: &Finding<'_>| {
        (it.require.family().to_owned(), it.frame.each.clone(), it.when.map(|when| when.text.clone()))
    };
    let families = findings.into_iter().into_group_map_by(key).into_iter();
    let families = families.filter(|(_, family)| family.iter().any(|finding| !finding.held.is_empty()));
    let families = families.sorted_by(|one, other| one.0.cmp(&other.0));
    let ideas = families.flat_map(|(_, family)| Idea::of(family, contrast)).filter(|idea| idea.worth > 0.0);
    ideas.collect()
}

impl<'f> Idea<'f> {
    /// The rule on all tools that bear it out, and then only on those where it holds something, in case that fails.
    fn of(family: Vec<Finding<'f>>, contrast: Contrast) -> Vec<Self> {
        let best_first = family.into_iter().sorted_by(|one, other| {
            other.bits.total_cmp(&one.bits).then(one.price(contrast).total_cmp(&other.price(contrast)))
        });
        let by_tool = best_first.unique_by(|finding| &finding.frame.tool);
        let (needed, others): (Vec<_>, Vec<_>) =
            by_tool.partition(|finding| !finding.held.is_empty() && finding.bits > 0.0);
        let Some(first) = needed.first() else { return Vec::new() };
        let worth = needed.iter().map(|finding| finding.bits).sum::<f64>() - first.price(contrast);
        // What is only about state or the user's words says nothing of other tools.
        let spreads =
            contrast == Contrast::Rejections && first.require.uses.arguments && first.require.phrase != "heard";
        let support = if first.require.is_lookup() { 1 } else { JOINING_SUPPORT };
        let joining = others.into_iter().filter(|it| spreads && it.support >= support && it.delayed.len() < it.support);
        let all = needed.iter().cloned().chain(joining).collect_vec();
        let bonus = JOINING_BITS * (all.len() - needed.len()) as f64;
        let wide = (bonus > 0.0).then_some(Self { findings: all, worth: worth + bonus });
        wide.into_iter().chain([Self { findings: needed, worth }]).collect()
    }

    pub(super) fn held(&self) -> Vec<usize> {
        self.findings.iter().flat_map(|finding| &finding.held).copied().sorted().collect()
    }

    /// Its rules get ids that `policy` does not have.
    pub(super) fn edit(&self, policy: &str) -> Edit {
        let (mut document, mut rules, mut taken) = (DocumentMut::new(), ArrayOfTables::new(), policy.to_owned());
        let findings = self.findings.iter().sorted_by_key(|finding| (&finding.require.text, &finding.frame.tool));
        for (_, same) in &findings.chunk_by(|finding| &finding.require.text) {
            let same = same.collect_vec();
            if same[0].require.kind == Kind::Confirmation {
                let confirmed =
                    |finding: &&Finding<'_>| (finding.frame.tool.clone(), Table::from_iter([("confirm", true)]));
                let mut tools = Table::from_iter(same.iter().map(confirmed));
                tools.set_implicit(true);
                document["tools"] = Item::Table(tools);
                continue;
            }
            let name = name(same[0]);
            let mut ids = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
            let id = ids.find(|id| !crate::text::has_whole(&taken, id)).unwrap_or_default();
            taken += &format!("\n{id}");
            rules.push(rule(&id, &same));
        }
        if !rules.is_empty() {
            document["rules"] = Item::ArrayOfTables(rules);
        }
        Edit::Add(document.to_string().trim_start().to_owned())
    }
}

/// From the last name in the rule's first term, and what it requires of that.
fn name(finding: &Finding<'_>) -> String {
    let subject = finding.require.terms[0].name().or(finding.frame.each.clone()).unwrap_or_default();
    let require = finding.require;
    let value = Some(&*require.literal).filter(|literal| require.phrase == "equal" && crate::text::is_name(literal));
    format!("{subject}-{}", value.unwrap_or(require.phrase)).replace('_', "-").to_lowercase()
}

fn rule(id: &str, findings: &[&Finding<'_>]) -> Table {
    let (Finding { frame, when, require, .. }, mut rule) = (findings[0], Table::new());
    rule.decor_mut().set_prefix(format!("\n# {}\n", phrase("comment", "", "")));
    rule["id"] = value(id);
    rule["on"] = match findings {
        [_] => value(&frame.tool),
        _ => value(Array::from_iter(findings.iter().map(|finding| &finding.frame.tool))),
    };
    rule.extend(frame.each.iter().map(|list| ("each", format!("args.{list}"))));
    rule.extend(when.iter().map(|when| ("when", &when.text)));
    rule["require"] = value(&require.text);
    let other = require.terms.get(1).map_or(&require.literal, |term| &term.label);
    let say = sentence(require.phrase, &require.terms[0].label, &braced(other));
    // The model needs the values to mend its call. The user may not be entitled to them.
    let shown = require.terms.iter().filter(|term| term.uses.state && require.kind != Kind::ReadFirst);
    let shown = shown.filter(|term| !matches!(term.example(), Datum::Bool(_)) && !term.text.contains('}'));
    let values = shown.map(|term| sentence("value", &term.label, &format!("{{{}}}", term.text))).join(" ");
    rule["say"] = value(&say);
    rule.extend((!values.is_empty()).then(|| ("text", format!("{say} {values}"))));
    rule
}

/// In a rule's sentence, a brace would start an expression.
fn braced(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn sentence(name: &str, subject: &str, rest: &str) -> String {
    let mut letters = subject.chars();
    let subject: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    phrase(name, &braced(&subject), rest)
}
