//! Runs each mutant of `woven.txt`, in a process of its own, on the tapes that reach it.
//!
//! A mutant is caught if a test's tape gets other findings, or it panics or hangs there. One that survives is run on
//! probes, to see whether it turns a hold into an allow. `judge [WORD]` takes only the mutants that have the word.

#[path = "../../tapes/library.rs"]
mod library;
mod play;
mod probes;
#[allow(dead_code, reason = "no tape is written here")]
#[path = "../../tapes/tape.rs"]
mod tape;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use groundgate_core::{Pack, switch};
use play::{Player, Seen};
use tape::Step;

/// The most work that one mutant gets on tests, and on probes. The shortest conversations come first.
const TEST_WORK: usize = 300_000_000;
const PROBE_WORK: usize = 60_000_000;

/// What may come of a mutant. Its process ends with the index.
const FATES: [&str; 5] = ["caught", "allows", "differs", "same", "unreached"];

struct Run<'a> {
    name: &'a str,
    pack: &'a Pack<'a>,
    steps: Vec<Step<'a>>,
    expected: Vec<Seen>,
    work: usize,
    reached: Vec<bool>,
}

impl<'a> Run<'a> {
    fn new(name: &'a str, pack: &'a Pack<'a>, steps: Vec<Step<'a>>, player: &mut Player) -> Self {
        let (expected, work, reached) = player.survey(pack, &steps);
        Self { name, pack, steps, expected, work, reached }
    }

    /// Each step's outcome, as it should be and as it is. The process is ended if it takes far too long.
    fn repeat(&self, player: &mut Player) -> impl Iterator<Item = (&Seen, Seen)> {
        let time = |micros: i64| libc::timeval { tv_sec: micros / 1_000_000, tv_usec: micros % 1_000_000 };
        let timer = libc::itimerval { it_interval: time(0), it_value: time(200_000 + self.work as i64 / 10) };
        // SAFETY: it only reads `timer`.
        unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &timer, std::ptr::null_mut()) };
        self.expected.iter().zip(player.play(self.pack, &self.steps))
    }
}

fn reaching<'r, 'a>(runs: &'r [Run<'a>], mutant: usize, most_work: usize) -> impl Iterator<Item = &'r Run<'a>> {
    let mut work = 0;
    runs.iter().filter(move |run| run.reached[mutant]).take_while(move |run| {
        work += run.work;
        work - run.work < most_work
    })
}

/// Runs `judge` with the mutant on. If that panics or hangs, the fate is `if_it_dies`.
fn fate(mutant: usize, if_it_dies: &'static str, judge: impl FnOnce() -> &'static str) -> &'static str {
    let mut status = 0;
    // SAFETY: this program has one thread, so its copy can go on as it likes.
    unsafe {
        if libc::fork() == 0 {
            std::panic::set_hook(Box::new(|_| {}));
            switch::CURRENT.store(mutant, Relaxed);
            let fate = judge();
            libc::_exit(FATES.iter().position(|known| *known == fate).unwrap() as i32);
        }
        assert!(libc::wait(&mut status) > 0);
    }
    FATES.get(libc::WEXITSTATUS(status) as usize).filter(|_| libc::WIFEXITED(status)).map_or(if_it_dies, |fate| fate)
}

fn run_tests(tests: &[Run<'_>], mutant: usize, player: &mut Player) -> &'static str {
    let mut fate = "unreached";
    for (expected, seen) in reaching(tests, mutant, TEST_WORK).flat_map(|run| run.repeat(player).collect::<Vec<_>>()) {
        if (expected.allows, &expected.summary) != (seen.allows, &seen.summary) {
            return "caught";
        }
        fate = if fate == "differs" || *expected != seen { "differs" } else { "same" };
    }
    fate
}

/// Writes the conversation that shows a wrong allow into `witnesses`.
fn run_probes(probes: &[Run<'_>], mutant: usize, mut fate: &'static str, player: &mut Player) -> &'static str {
    for run in reaching(probes, mutant, PROBE_WORK) {
        for (index, (expected, seen)) in run.repeat(player).enumerate() {
            if (expected.allows, seen.allows) == (Some(false), Some(true)) {
                let events = run.steps[..index].iter().filter(|step| matches!(step, Step::Event(_) | Step::Restart));
                let lines: String = events.chain([&run.steps[index]]).map(|step| format!("{step:?}\n")).collect();
                let witness = format!("From {}:\n{lines}should be {:?}\n", run.name, expected.summary);
                std::fs::write(format!("witnesses/{mutant}"), witness).unwrap();
                return "allows";
            }
            fate = if fate == "differs" || *expected != seen { "differs" } else { "same" };
        }
    }
    fate
}

fn main() -> ExitCode {
    let (shelves, word, player) = (library::shelves(), std::env::args().nth(1).unwrap_or_default(), &mut Player::new());
    let packs: Vec<_> = shelves.iter().map(|shelf| Pack::load(&shelf.pack).unwrap()).collect();
    let (mut tests, mut probes) = (Vec::new(), Vec::new());
    for (shelf, pack) in shelves.iter().zip(&packs) {
        for ((name, tape), (_, next)) in shelf.tapes.iter().zip(shelf.tapes.iter().cycle().skip(1)) {
            let run = Run::new(name, pack, tape::steps(tape).collect(), player);
            if name.contains("probe") {
                probes.push(run);
                continue;
            }
            if run.work < PROBE_WORK / 100 {
                let varied = probes::of(&run.steps, &tape::steps(next).collect::<Vec<_>>());
                probes.extend(varied.into_iter().map(|steps| Run::new(name, pack, steps, player)));
            }
            tests.push(run);
        }
    }
    tests.sort_by_key(|run| run.work);
    // Probes are many, so they are mixed, and those that need little work for each step come first.
    probes.sort_by_cached_key(|run| run.work * (1 + run.work % 16) / run.steps.len().max(1));
    eprintln!("{} tapes of tests, {} probes", tests.len(), probes.len());

    let (woven, mut counts) = (std::fs::read_to_string("woven.txt").unwrap(), BTreeMap::new());
    for (mutant, name) in woven.lines().filter(|line| line.contains(&word)).filter_map(|line| line.split_once(' ')) {
        let mutant = mutant.parse().unwrap();
        let found = match fate(mutant, "caught", || run_tests(&tests, mutant, player)) {
            "caught" => "caught",
            so_far => fate(mutant, "differs", || run_probes(&probes, mutant, so_far, player)),
        };
        println!("{found} {mutant} {name}");
        *counts.entry(found).or_insert(0) += 1;
    }
    eprintln!("{counts:?}");
    ExitCode::from(u8::from(counts.contains_key("allows")))
}
