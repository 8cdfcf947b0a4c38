//! The built-in proposer on the shop, and the files of a search.

use serde_json::{Value, json};

use crate::harness::run_in;
use crate::shop::{IS_PAID, POLICY, Slip, rule, run, runs, shop};
use crate::{lines, list, read, report, write};

const TUNE: &str = "tune policy.toml runs.jsonl --out new.toml";

#[test]
fn each_kind_of_rule_is_mined_and_holds_on_unseen_tasks() {
    for (slip, mined) in [
        (Slip::Unread, r#"require = "known(before.orders[args.id])""#),
        (Slip::OtherCard, r#"require = "args.card in before.orders[args.id].cards""#),
        (Slip::Unheard, r#"require = "heard(args.id)""#),
        (Slip::Unpaid, IS_PAID),
        (Slip::TooMuch, r#"require = "args.amount <= before.orders[args.id].total""#),
        (Slip::Unasked, "confirm = true"),
    ] {
        let folder = shop(&runs(&[slip]));
        let (tuned, new) = (report(&folder, TUNE), read(&folder, "new.toml"));
        assert!(new.contains(mined) && list(&tuned["kept"]).len() == 1, "{mined} is not all that is new in\n{new}");
        let unseen = &tuned["figures"][2];
        assert_eq!((&unseen["part"], &unseen["before"]["rejected"]["count"]), (&json!("unseen"), &json!(0)));
        assert_eq!(unseen["after"]["rejected"], json!({"count": 8, "of": 8}));
        assert_eq!(unseen["after"]["stopped"], json!({"count": 0, "of": 8}));
        assert_eq!(tuned["rounds"][0]["outcome"], "effective");
    }
}

#[test]
fn a_limit_is_a_round_number_and_not_some_run_s_amount() {
    let refund = |task: usize| {
        let (mut run, amount) = (run(task, Slip::None), 404 + task * 5 + usize::from(task >= 19) * 7);
        run["messages"][2]["content"]["total"] = 1000.into();
        run["messages"][5]["tool_calls"][0]["arguments"]["amount"] = amount.into();
        run["messages"][3]["content"] = "Shall I?".into();
        run["messages"][6]["content"] = if amount > 500 { "Error: over the limit" } else { "done" }.into();
        run
    };
    let folder = shop(&Vec::from_iter((0..40).map(refund)));
    report(&folder, TUNE);
    assert!(read(&folder, "new.toml").contains("args.amount <= 500\""), "{}", read(&folder, "new.toml"));
}

#[test]
fn rules_on_arguments_alone_need_no_state() {
    let time = |hour: usize| json!(format!("2025-03-08T{hour:02}:00:00"));
    type Arguments<'a> = &'a dyn Fn(usize, bool) -> [Value; 2];
    let cases: [(&str, Arguments<'_>); 4] = [
        ("args.a < args.b", &|n, is_bad| [json!(n), json!(if is_bad { n - n % 2 } else { n + 1 + n % 5 })]),
        ("timestamp(args.a) < timestamp(args.b)", &|n, is_bad| {
            [time(n % 9 + 1), time(if is_bad { n % 9 + n % 2 } else { n % 9 + 2 + n % 5 })]
        }),
        ("size(args.a) <= 100", &|n, is_bad| [json!("x".repeat(if is_bad { 103 + n } else { 97 - n })), json!(1)]),
        ("args.a != ''", &|n, is_bad| [json!(if is_bad { String::new() } else { format!("note {n}") }), json!(1)]),
    ];
    // `in` is a word of the conditions.
    let tools = json!([{"name": "book", "parameters": {"properties": {"a": {}, "b": {}, "in": {"type": "string"}}, "required": ["in"]}}]);
    for (mined, arguments) in cases {
        let run = |task: usize| {
            let is_bad = task.is_multiple_of(3);
            let [a, b] = arguments(task + 1, is_bad);
            let call = json!({"name": "book", "arguments": {"a": a, "b": b, "in": "here"}});
            let result = json!({"role": "tool", "content": if is_bad { "Error: no" } else { "done" }});
            json!({"messages": [{"role": "assistant", "tool_calls": [call]}, result]})
        };
        let runs = lines(&Vec::from_iter((0..90).map(run)));
        let files = [("policy.toml", "format = 1"), ("tools.json", &tools.to_string()), ("runs.jsonl", &runs)];
        let folder = crate::harness::folder(&files);
        let (tuned, new) = (report(&folder, &format!("{TUNE} --tools tools.json")), read(&folder, "new.toml"));
        assert!(
            new.contains(&format!("\"{mined}\"")) && list(&tuned["kept"]).len() == 1,
            "{mined} is not all in\n{new}"
        );
    }
}

#[test]
fn outages_and_single_tasks_teach_nothing() {
    for (result, cause) in [
        (json!({"content": "Error: 503"}), None),
        (json!({"content": "Error: timeout"}), None),
        (json!({"content": "Error executing tool refund: Request timed out"}), None),
        (json!({"content": r#"{"error": {"code": 500}}"#}), None),
        (json!({"content": "503 Service Unavailable", "outcome": "failed"}), None),
        (json!({"content": "Not paid", "outcome": "failed"}), Some("refund: not paid")),
        (json!({"content": "Error: room 503 is closed"}), Some("refund: error: room … is closed")),
        (json!({"content": "Error: timeout is too long"}), Some("refund: error: timeout is too long")),
    ] {
        let mut runs = runs(&[Slip::Unpaid]);
        for run in runs.iter_mut().skip(1).step_by(2) {
            run["messages"][6].as_object_mut().unwrap().extend(result.as_object().unwrap().clone());
        }
        let missed = &report(shop(&runs), &format!("{TUNE} --budget 0"))["evidence"]["missed"];
        assert_eq!(missed[0]["name"].as_str(), cause, "{result}");
    }

    let once = [runs(&[Slip::None]), vec![run(0, Slip::Unread); 3]].concat();
    let tuned = report(shop(&once), TUNE);
    assert_eq!(
        (&tuned["kept"], &tuned["rounds"][0]["dropped"]),
        (&json!([]), &json!("it serves fewer than two tasks"))
    );
}

#[test]
fn unseen_tasks_have_no_say() {
    let mut runs = runs(&[Slip::Unpaid]);
    let first = report(shop(&runs), TUNE);
    // Under the rule that was found, each of these is now a wrong stop.
    let unseen = runs.iter_mut().filter(|run| first["parts"][run["task"].as_str().unwrap()] == "unseen");
    unseen.for_each(|run| run["messages"][2]["content"]["status"] = "open".into());
    let second = report(shop(&runs), TUNE);
    assert_eq!(first["rounds"], second["rounds"]);
    assert_eq!(second["figures"][2]["after"]["stopped"], json!({"count": 8, "of": 8}));
}

#[test]
fn a_search_repeats_and_resumes() {
    let runs = runs(&[Slip::Unpaid, Slip::TooMuch, Slip::OtherCard, Slip::Unasked]);
    let [whole, broken] = [shop(&runs), shop(&runs)];
    let unbroken = report(&whole, TUNE);
    assert_eq!(list(&unbroken["kept"]).len(), 4);
    assert_eq!(list(&report(&broken, &format!("{TUNE} --budget 2"))["rounds"]).len(), 2);
    assert_eq!(report(&broken, TUNE), unbroken);
    assert_eq!(report(&broken, TUNE), unbroken);
    ["new.toml", "new.journal.jsonl", "new.html"]
        .iter()
        .for_each(|name| assert_eq!(read(&broken, name), read(&whole, name)));
    assert_ne!(report(&whole, &format!("{TUNE} --seed 1"))["parts"], unbroken["parts"]);
}

#[test]
fn the_output_keeps_the_comments_and_runs_anywhere() {
    let folder = shop(&runs(&[Slip::Unpaid, Slip::Unasked]));
    write(&folder, "policy.toml", &format!("\u{feff}{}", POLICY.replace('\n', "\r\n")));
    let printed = run_in(&folder, TUNE).out;
    assert!(printed.contains("Kept 2 of") && !printed.contains('\u{1b}'), "{printed}");
    let (new, diff, page) = (read(&folder, "new.toml"), read(&folder, "new.diff"), read(&folder, "new.html"));
    assert!(new.replace("confirm = true\n", "").starts_with(POLICY.trim_end_matches("# The last word.\n")), "{new}");
    assert!(new.contains("# The last word."));
    assert!(
        diff.contains(&format!("+require = \"{IS_PAID}\"")) && !diff.lines().skip(3).any(|line| line.starts_with('-'))
    );
    assert!(
        page.contains("<svg")
            && page.contains("&lt;b&gt;refused")
            && !page.contains("<b>refused")
            && !page.contains('\u{1b}')
    );

    std::fs::create_dir(folder.path().join("far")).unwrap();
    report(&folder, "tune new.toml runs.jsonl --out far/again.toml");
    assert_eq!(report(&folder, "diff new.toml far/again.toml runs.jsonl")["flipped"], 0);

    let folder = shop(&runs(&[Slip::Unpaid]));
    report(&folder, TUNE);
    assert!(read(&folder, "new.toml").starts_with(POLICY), "a new rule comes after the last comment");
}

#[test]
fn evidence_keeps_missed_calls_apart_from_held_ones_and_shows_where_trials_part() {
    let folder = shop(&runs(&[Slip::Unpaid, Slip::TooMuch]));
    write(
        &folder,
        "policy.toml",
        &format!("{POLICY}{}{}", rule("paid", IS_PAID), rule("small", "args.amount != 40 && args.amount != 67")),
    );
    write(&folder, "runs.jsonl", &lines(&[runs(&[Slip::Unpaid, Slip::TooMuch]), vec![run(1, Slip::None)]].concat()));
    let tuned = report(&folder, &format!("{TUNE} --budget 0"));
    let evidence = &tuned["evidence"];
    assert_eq!([&evidence["missed"][0]["tasks"], &evidence["held"][0]["tasks"]], [20, 20]);
    assert_eq!(evidence["missed"][0]["places"][0], json!({"task": "job-1", "trial": "job-1/3", "message": 5}));
    let parting = &evidence["tasks"][1]["parting"];
    assert_eq!(parting["passed"]["did"], r#"refund {"id":"ord7001","amount":67,"card":"card301"}"#);
    assert_eq!(parting["failed"]["did"], r#"refund {"id":"ord7001","amount":82,"card":"card301"}"#);
    assert!(
        tuned["suggestions"][0].as_str().unwrap().starts_with("`small` stops 2 passed trials"),
        "{}",
        tuned["suggestions"]
    );
    assert!(read(&folder, "new.toml").contains("id = \"small\""));
}

#[test]
fn nothing_of_the_user_s_is_overwritten() {
    let folder = shop(&runs(&[Slip::Unpaid]));
    let fails = |arguments: &str, cause: &str| {
        let ran = run_in(&folder, arguments);
        assert!(ran.status == 2 && ran.err.contains(cause), "{arguments}: {}", ran.err);
    };
    fails("tune policy.toml runs.jsonl --out ./policy.toml", "it is an input");
    fails("tune . runs.jsonl --out runs.jsonl", "it is an input");
    fails("tune . runs.jsonl --out tools.json", "is there");
    fails("tune . runs.jsonl --out no/new.toml", "cannot write no/new");
    fails("tune . tools.json --out new.toml", "tools.json:2: ");
    std::fs::create_dir(folder.path().join("far")).unwrap();
    for name in ["policy.v1", "policy.v1", "policy.v2"] {
        report(&folder, &format!("tune . runs.jsonl --out far/{name}"));
    }
    write(&folder, "far/policy.v1.tools.json", &read(&folder, "far/policy.v2.tools.json").replace("number", "integer"));
    fails("tune . runs.jsonl --out far/policy.v1", "cannot write far/policy.v1.tools.json");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("gone/new.toml", folder.path().join("link.toml")).unwrap();
        fails("tune . runs.jsonl --out link.toml", "a link to a file that is not there");
    }
    report(&folder, TUNE);
    fails("tune new.toml runs.jsonl --out new.toml", "it is an input");
    write(&folder, "new.journal.jsonl", r#"{"journal": 2}"#);
    fails(TUNE, "this journal has format 2");
    write(&folder, "new.journal.jsonl", "my notes");
    fails(TUNE, "not a journal");
    let edited = read(&folder, "new.toml").replace("has to be", "must be");
    write(&folder, "new.toml", &edited);
    fails(TUNE, "cannot write new.toml");
    assert_eq!([read(&folder, "policy.toml"), read(&folder, "new.toml")], [POLICY, &edited]);
}
