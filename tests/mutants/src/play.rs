//! Plays steps on the woven core, and notes what comes of each.

use std::sync::atomic::Ordering::Relaxed;

use groundgate_core::{Gate, Pack, Verdict, switch};

use crate::tape::Step;

#[derive(Default, PartialEq)]
pub struct Seen {
    /// Nothing unless it is a check.
    pub allows: Option<bool>,
    /// What the tests assert on: each finding's remedy and rule, or an event's error.
    pub summary: Vec<String>,
    /// All else, such as texts and offered calls.
    pub rest: Vec<u8>,
}

fn written(write: impl FnOnce(&mut [u8]) -> Result<usize, usize>, buffer: &mut [u8]) -> Vec<u8> {
    write(buffer).map(|length| buffer[..length].to_vec()).unwrap_or_default()
}

fn of_verdict(verdict: Verdict<'_>, buffer: &mut [u8]) -> Seen {
    let mut summary: Vec<_> = verdict.findings().map(|it| [it.remedy.name(), it.rule].join(" ")).collect();
    summary.sort();
    summary.push(verdict.decision().name().to_owned());
    Seen { allows: Some(verdict.allows()), summary, rest: written(|buffer| verdict.write_json(buffer), buffer) }
}

fn take(gate: &mut Gate<'_>, step: &Step<'_>, buffer: &mut [u8]) -> Seen {
    let mut seen = Seen::default();
    match step {
        Step::CheckCalls(calls) => seen = of_verdict(gate.check_calls(calls), buffer),
        Step::CheckReply(text, is_final) => seen = of_verdict(gate.check_reply(text, *is_final), buffer),
        Step::PassesSchema(call) => seen.allows = Some(gate.passes_schema(*call)),
        Step::Event(event) => seen.summary.extend(gate.apply(event).err().map(|error| error.to_string())),
        Step::Options => seen.rest = written(|buffer| gate.write_options(buffer), buffer),
        Step::Inspect => {
            seen.summary.push(format!("settled: {}", gate.is_settled()));
            gate.for_each_entry(&mut |entry| seen.rest.extend(format!("{entry:?}").bytes()));
        }
        Step::Restart => {
            let snapshot = written(|buffer| gate.snapshot(buffer), buffer);
            seen.summary.extend(gate.restore(&snapshot).err().map(|error| error.to_string()));
        }
    }
    seen
}

/// A gate's memory, and room for what it writes.
pub struct Player([Vec<u8>; 3]);

impl Player {
    pub fn new() -> Self {
        Self([(); 3].map(|()| vec![0xa5; 4 << 20]))
    }

    pub fn play(&mut self, pack: &Pack<'_>, steps: &[Step<'_>]) -> Vec<Seen> {
        let [state, scratch, buffer] = &mut self.0;
        let mut gate = Gate::new(pack, &mut state[..pack.state_bytes()], &mut scratch[..pack.scratch_bytes()]).unwrap();
        steps.iter().map(|step| take(&mut gate, step, buffer)).collect()
    }

    /// Also returns the work that it took, and for each mutant whether it was reached.
    pub fn survey(&mut self, pack: &Pack<'_>, steps: &[Step<'_>]) -> (Vec<Seen>, usize, Vec<bool>) {
        switch::PASSED.store(0, Relaxed);
        let seen = self.play(pack, steps);
        let reached = switch::REACHED.iter().map(|flag| flag.load(Relaxed) && flag.swap(false, Relaxed));
        (seen, switch::PASSED.load(Relaxed), reached.collect())
    }
}
