//! What holds for any conversation. After each event, a copy of the gate is asked about every call of [`PROBES`].

use std::sync::LazyLock;

use fastrand::Rng;
use groundgate_compile::{Limits, OwnedPack};
use groundgate_core::{Check, Remedy};
use groundgate_simulator::json::pick;
use groundgate_simulator::{car, seeds};
use itertools::{Itertools, izip};

use crate::drive::{Drive, Event, PROBES};
use crate::rig::{Act, Answer, CAR_PACK, CAR_POLICY, Rig, car_pack};

/// Each is asked of a copy, so that none bears on the next.
pub fn probe(rig: &Rig) -> Vec<Answer> {
    PROBES.iter().map(|act| rig.clone().check(std::slice::from_ref(act))).collect()
}

/// The findings on a reply that tells nothing.
pub fn owed(rig: &Rig) -> Answer {
    rig.clone().check_reply("Okay.")
}

fn story(seed: u64, events: &[(Event, serde_json::Value)]) -> String {
    format!("with seed {seed}, after\n{}", events.iter().map(|(event, _)| format!("  {event:.200?}")).join("\n"))
}

/// Fails if `poorer` allows a call that `richer` holds. Returns how many it holds that `richer` allows.
fn assert_only_holds_more(
    poorer: &Rig,
    richer: &Rig,
    is_excused: impl Fn(&Answer) -> bool,
    story: impl Fn() -> String,
) -> usize {
    let answers = izip!(&*PROBES, probe(poorer), probe(richer));
    let count = |(act, poorer, richer): (&Act, Answer, Answer)| {
        assert!(
            !poorer.allows() || richer.allows() || is_excused(&richer),
            "{act:?} passes for {richer:?} {}",
            story()
        );
        usize::from(richer.allows() && !poorer.allows())
    };
    answers.map(count).sum()
}

#[test]
fn whatever_has_happened_no_allowed_call_breaks_a_rule_of_the_true_car() {
    let mut allowed = vec![0; PROBES.len()];
    for (seed, mut rng) in seeds(300) {
        let (events, mut rig) = (Drive::generate(&mut rng), Rig::new(&CAR_PACK));
        for (at, (event, state)) in events.iter().enumerate() {
            event.play(&mut rig);
            for (act, answer, count) in izip!(&*PROBES, probe(&rig), &mut allowed).filter(|(_, it, _)| it.allows()) {
                let broken = car::broken_rule(state, &act.tool, &act.arguments);
                assert_eq!(broken, None, "{act:?} gets {answer:?} {}", story(seed, &events[..=at]));
                *count += 1;
            }
        }
    }
    assert!(allowed.iter().all(|count| *count > 0), "some call was never allowed: {allowed:?}");
}

#[test]
fn a_check_changes_nothing_but_the_count_of_holds_and_the_note_of_what_was_offered() {
    let knowledge = |rig: &Rig| {
        let mut entries = vec![rig.clone().gate().is_settled().to_string()];
        rig.clone().gate().for_each_entry(&mut |entry| entries.push(format!("{entry:?}")));
        entries
    };
    for (seed, mut rng) in seeds(100) {
        let (events, mut quiet, mut offered) = (Drive::generate(&mut rng), Rig::new(&CAR_PACK), Vec::new());
        // In shadow mode the count of holds has no effect.
        quiet.gate().set_shadow(true);
        let mut asked = quiet.clone();
        for (at, (event, _)) in events.iter().enumerate() {
            [&mut quiet, &mut asked].into_iter().for_each(|rig| event.play(rig));
            offered.retain(|_| !matches!(event, Event::User(_)));

            let (before, count) = (asked.state.clone(), rng.usize(..4));
            let answer = match count {
                0 => asked
                    .check_reply(pick(&mut rng, &["Shall I open the trunk?", "I can't get the fan speed.", "Done."])),
                _ => asked.check(&rng.choose_multiple(PROBES.iter().cloned(), count)),
            };
            assert!(
                !answer.allows() || asked.state == before,
                "an allow has left a trace {}",
                story(seed, &events[..=at])
            );
            offered.extend(answer.findings.into_iter().filter_map(|finding| finding.offer));

            assert_eq!(
                (knowledge(&asked), owed(&asked)),
                (knowledge(&quiet), owed(&quiet)),
                "{}",
                story(seed, &events[..=at])
            );
            for (_, asked, quiet) in izip!(&*PROBES, probe(&asked), probe(&quiet)).filter(|it| !offered.contains(it.0))
            {
                assert_eq!(asked, quiet, "{}", story(seed, &events[..=at]));
            }
        }
    }
}

/// The same event as the gate cannot read it: cut off, of another type, or past a limit.
fn garbled(rng: &mut Rng, event: &Event) -> Option<Event> {
    let mut spoil = |json: &str| match rng.bool() {
        true => json[..rng.usize(1..json.len())].to_owned(),
        false => format!("{json}{:9000}", ""),
    };
    Some(match event {
        Event::User(text) => Event::User(format!("{text:3000}")),
        Event::Said(text) => Event::Said(format!("{text:3000}")),
        // This is how a host tells of a message that it could not read.
        Event::Dispatched(..) => Event::Dispatched(String::new(), "{}".to_owned()),
        Event::Confirmed(name, arguments) => Event::Confirmed(name.clone(), spoil(arguments)),
        Event::Returned(number, text) => Event::Returned(*number, Some(spoil(text.as_ref()?))),
        Event::Set(name, _) => Event::Set(name, pick(rng, &["", "\"3\"", "[", "1 2"]).to_owned()),
        Event::Tick(_) => Event::Tick(0),
    })
}

/// The holds that only the event's content could have brought. In a later turn, a call that was not read cannot be seen
/// to be repeated. A result that was not read brings no preference that outweighs the user's earlier words.
fn cannot_know(garbled: &Event, since: &[(Event, serde_json::Value)], check: Check) -> bool {
    match garbled {
        Event::Dispatched(..) => check == Check::Progress && since.iter().any(|(it, _)| matches!(it, Event::User(_))),
        Event::Returned(..) => check == Check::Grounding,
        _ => false,
    }
}

#[test]
fn an_unreadable_event_only_turns_allow_into_hold() {
    let mut turned = 0;
    for (seed, mut rng) in seeds(60) {
        let (events, mut rig) = (Drive::generate(&mut rng), Rig::new(&CAR_PACK));
        for (at, (event, _)) in events.iter().enumerate() {
            let (garbled, mut poorer) = (garbled(&mut rng, event), rig.clone());
            event.play(&mut rig);
            let Some(garbled) = garbled else { continue };
            garbled.play(&mut poorer);
            let mut richer = rig.clone();
            for (later, (event, _)) in events.iter().enumerate().skip(at + 1).take(8) {
                let story = || format!("{}\nof which this was {garbled:.60?}", story(seed, &events[..later]));
                let is_excused = |answer: &Answer| {
                    answer.findings.iter().all(|it| cannot_know(&garbled, &events[at..later], it.check))
                };
                turned += assert_only_holds_more(&poorer, &richer, is_excused, story);
                [&mut poorer, &mut richer].into_iter().for_each(|rig| event.play(rig));
            }
        }
    }
    println!("unreadable events: {turned} allows became holds");
    assert!(turned > 1000);
}

const IN_FLIGHT: u16 = 2;

/// Readings last for their own turn, and for half a second at most. Every table and list is full at once.
static FORGETFUL: LazyLock<OwnedPack> = LazyLock::new(|| {
    let (head, rest) = CAR_POLICY.split_once("[state]\n").unwrap();
    let rest = rest.replace(r#"{ type = "number""#, r#"{ life = 0, type = "number""#);
    let rest = rest.replace(
        r#"{ type = "bool", label = "the h"#,
        r#"{ life = 3, max_age = "500ms", type = "bool", label = "the h"#,
    );
    let limits = Limits {
        remarks: 2,
        heard_bytes: 32,
        speech_bytes: 48,
        calls: IN_FLIGHT,
        history: 4,
        debts: 2,
        ..Limits::FIRMWARE
    };
    car_pack(&format!("{head}[state]\n{}", rest.replace("rows = 24", "rows = 1")), limits)
});

#[test]
fn eviction_and_expiry_only_turn_allow_into_hold() {
    let mut turned = 0;
    for (seed, mut rng) in seeds(200) {
        let (events, mut poorer, mut richer) = (Drive::generate(&mut rng), Rig::new(&FORGETFUL), Rig::new(&CAR_PACK));
        let (mut in_flight, mut tickets) = (Vec::new(), 1..);
        for (at, (event, _)) in events.iter().enumerate() {
            match event {
                Event::Dispatched(..) => in_flight.extend(tickets.next()),
                Event::Returned(number, _) => in_flight.retain(|open| open != number),
                _ => {}
            }
            // A call that there is no room for has timed out, which is more than to forget it.
            if in_flight.len() > IN_FLIGHT.into() {
                Event::Returned(in_flight.remove(0), None).play(&mut richer);
            }
            [&mut poorer, &mut richer].into_iter().for_each(|rig| event.play(rig));
            turned += assert_only_holds_more(&poorer, &richer, |_| false, || story(seed, &events[..=at]));
        }
    }
    println!("eviction and expiry: {turned} allows became holds");
    assert!(turned > 1000);
}

#[test]
fn a_restored_gate_owes_what_it_owed() {
    let mut kept = std::collections::BTreeMap::<String, u32>::new();
    for (seed, mut rng) in seeds(300) {
        let (events, mut rig) = (Drive::generate(&mut rng), Rig::new(&CAR_PACK));
        for (at, (event, _)) in events.iter().enumerate() {
            event.play(&mut rig);
            let (mut restored, mut snapshot) = (Rig::new(&CAR_PACK), [0; 4096]);
            let length = rig.gate().snapshot(&mut snapshot).unwrap();
            restored.gate().restore(&snapshot[..length]).unwrap();
            let (still, story) = (owed(&restored), || story(seed, &events[..=at]));
            for debt in owed(&rig).with(Remedy::Tell) {
                // A notice that turns on a reading asks for it again.
                let is_kept =
                    still.findings.iter().any(|it| it == debt || it.rule == debt.rule && it.remedy == Remedy::Read);
                assert!(is_kept, "{debt:?} is not in {still:?} {}", story());
                *kept.entry(debt.rule.clone()).or_default() += 1;
            }
            let is_about_words = |answer: &Answer| answer.findings.iter().all(|it| it.check == Check::Grounding);
            assert_only_holds_more(&restored, &rig, is_about_words, story);
        }
    }
    println!("debts that outlasted a restart: {kept:?}");
    assert!(kept.len() >= 6);
}
