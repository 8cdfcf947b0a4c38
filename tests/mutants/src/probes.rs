//! Conversations that no test has, made from those that tests have. They show what a surviving mutant does.

use groundgate_core::Event;

use crate::tape::Step;

const MAX_STEPS: usize = 40;

fn is_check(step: &Step<'_>) -> bool {
    matches!(step, Step::CheckCalls(_) | Step::CheckReply(..))
}

/// The steps as a proposal: a call that ran is checked, and so is what was said.
fn as_check<'a>(step: &Step<'a>) -> Option<Step<'a>> {
    match step {
        Step::Event(Event::Dispatched(call)) => Some(Step::CheckCalls(vec![*call])),
        Step::Event(Event::AgentSaid(text)) => Some(Step::CheckReply(text, true)),
        _ => is_check(step).then(|| step.clone()),
    }
}

/// The conversation with every check after every event, with each event left out, and with each check of the next one.
pub fn of<'a>(steps: &[Step<'a>], next: &[Step<'a>]) -> Vec<Vec<Step<'a>>> {
    let [steps, next] = [steps, next].map(|steps| &steps[..steps.len().min(MAX_STEPS)]);
    let (start, checks) = (Step::Event(Event::SetShadow(true)), steps.iter().filter_map(as_check));
    let events = [start].into_iter().chain(steps.iter().filter(|step| !is_check(step)).cloned());
    let everywhere = events.clone().flat_map(|event| [event].into_iter().chain(checks.clone())).collect();
    let crossed = events.chain(next.iter().filter_map(as_check)).collect();
    let without = |gone: usize| [&steps[..gone], &steps[gone + 1..]].concat();
    (0..steps.len()).filter(|index| !is_check(&steps[*index])).map(without).chain([everywhere, crossed]).collect()
}
