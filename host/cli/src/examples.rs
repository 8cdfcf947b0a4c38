//! `groundgate test`.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use groundgate_agent::{Packs, Recording, Replayer, Step};
use miette::{IntoDiagnostic, Result, WrapErr, bail};
use serde::Deserialize;
use serde_json::Value;

use crate::files;
use crate::findings::labelled;
use crate::inputs::{Inputs, Subject};
use crate::terminal::{counted, plain};

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../policies/", $name, "/examples.json")))),*]
    };
}

const BUILT_IN: [(&str, &str); 4] = built_in!["car", "airline", "retail", "shell"];

/// Run the example conversations beside a policy, and name the rules that none of them triggers
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0; 1 when an example fails, or with --strict when a rule is not triggered; \
                        2 when input was bad.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,

    /// These in place of examples.json, examples.jsonl and the JSON files in examples/
    #[arg(long, value_name = "FILE", num_args = 1..)]
    examples: Vec<PathBuf>,

    /// Fail if a rule is not triggered
    #[arg(long)]
    strict: bool,
}

#[derive(Deserialize)]
struct Example {
    messages: Vec<Value>,
}

struct Run {
    replayer: Replayer,
    triggered: BTreeSet<String>,
    passed: usize,
    /// The name of each example that failed, and what is wrong with it.
    failures: Vec<(String, String)>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<u8> {
    let inputs = arguments.subject.inputs();
    let mut packs = inputs.packs()?;
    let setup = packs.get(None).into_diagnostic()?;
    let mut run = Run::new(packs);
    let sources = sources(&inputs, &arguments.examples)?;
    if let Some(policy) = inputs.policy_file().filter(|_| sources.is_empty()) {
        let usual = policy.with_file_name("examples.json");
        bail!("there are no examples; write them in {}, or name files with --examples", usual.display());
    }
    for (name, input) in sources {
        files::each_recording(&name, input, |recording| run.example(&name, recording))?;
    }
    if run.passed + run.failures.len() == 0 {
        bail!("the files of examples have no conversations");
    }
    let pack = setup.pack.pack();
    let rules: BTreeSet<_> = pack.tables().rules.iter().map(|rule| pack.str(rule.id)).collect();
    let untriggered: Vec<_> = rules.iter().filter(|rule| !run.triggered.contains(**rule)).map(plain).collect();
    let mut report = String::from_iter(run.failures.iter().map(|(name, wrong)| format!("FAILED {name}\n{wrong}\n")));
    if !untriggered.is_empty() {
        report += &format!("No example triggers: {}\n", untriggered.join(", "));
    }
    report +=
        &format!("The examples trigger {} of {}.\n", rules.len() - untriggered.len(), counted(rules.len(), "rule"));
    report += &format!("{} passed, {} failed\n", run.passed, run.failures.len());
    files::print(&report)?;
    Ok(u8::from(!run.failures.is_empty() || arguments.strict && !untriggered.is_empty()))
}

/// A policy's own examples, to hold its edits against. It may have none.
pub(crate) struct Examples(Vec<(String, Vec<u8>)>);

impl Examples {
    pub(crate) fn of(inputs: &Inputs) -> Result<Self> {
        let read = |(name, input): NamedInput| {
            let mut text = Vec::new();
            let read = input.and_then(|mut input| input.read_to_end(&mut text));
            read.into_diagnostic().wrap_err_with(|| format!("cannot read {name}")).map(|_| (name, text))
        };
        let examples = Self(sources(inputs, &[])?.into_iter().map(read).collect::<Result<_>>()?);
        examples.run(inputs.packs()?).map(|_| examples)
    }

    fn run(&self, packs: Packs) -> Result<Run> {
        let mut run = Run::new(packs);
        for (name, text) in &self.0 {
            files::each_recording(name, Ok(text.as_slice()), |recording| run.example(name, recording))?;
        }
        Ok(run)
    }

    pub(crate) fn failing(&self, packs: Packs) -> BTreeSet<String> {
        let names = |run: Run| run.failures.into_iter().map(|(name, _)| name).collect();
        self.run(packs).map_or_else(|error| [error.to_string()].into(), names)
    }
}

type NamedInput = (String, io::Result<Box<dyn Read + Send>>);

fn sources(inputs: &Inputs, named: &[PathBuf]) -> Result<Vec<NamedInput>> {
    let paths = match inputs.policy_file() {
        _ if !named.is_empty() => named.to_vec(),
        Some(policy) => beside(&policy)?,
        None => {
            let own = BUILT_IN.iter().filter(|(name, _)| inputs.policy_name().as_deref() == Some(name));
            return Ok(own
                .map(|(name, text)| (format!("{name}/examples.json"), Ok(Box::new(text.as_bytes()) as _)))
                .collect());
        }
    };
    Ok(paths.iter().map(|path| (files::name(path).into_owned(), files::open(path))).collect())
}

fn beside(policy: &Path) -> Result<Vec<PathBuf>> {
    let folder = policy.with_file_name("examples");
    let mut paths = vec![folder.with_extension("json"), folder.with_extension("jsonl")];
    if folder.is_dir() {
        for entry in folder.read_dir().into_diagnostic()? {
            paths.push(entry.into_diagnostic()?.path());
        }
    }
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|ending| ending == "json" || ending == "jsonl"));
    paths.sort();
    Ok(paths)
}

/// What each message expects, if it says so.
fn expectations(text: &[u8]) -> Result<Vec<Option<Vec<String>>>, String> {
    let example: Example = serde_json::from_slice(text).map_err(|_| "an example is an object with `messages`")?;
    let read = |(index, message): (usize, &Value)| {
        let expected = message.get("expect").map(Vec::deserialize).transpose();
        expected
            .map_err(|_| format!("message {index}: `expect` is a list such as [\"read my-rule\"], or [] for an allow"))
    };
    example.messages.iter().enumerate().map(read).collect()
}

/// Each finding as an example spells it, with its text.
fn findings(step: &Step<'_>) -> Vec<(String, String)> {
    labelled(&step.verdict)
        .map(|(remedy, finding)| (format!("{remedy} {}", finding.rule), finding.text.to_string()))
        .collect()
}

impl Run {
    fn new(packs: Packs) -> Self {
        Self { replayer: Replayer::new(packs), triggered: BTreeSet::new(), passed: 0, failures: Vec::new() }
    }

    fn example(&mut self, file: &str, recording: Recording<'_>) -> Result<(), String> {
        let conversation = recording.conversation.map_err(|error| error.to_string())?;
        let (mut expected, mut wrong, mut checks) = (expectations(recording.text)?, String::new(), 0);
        let replayed = self.replayer.replay(&conversation, |step| {
            let (found, mut wanted) = (findings(&step), expected[step.index].take().unwrap_or_default());
            let mut names: Vec<_> = found.iter().map(|(name, _)| name.clone()).collect();
            self.triggered.extend(names.iter().filter_map(|name| Some(name.split_once(' ')?.1.to_owned())));
            checks += 1;
            names.sort();
            wanted.sort();
            if names != wanted {
                let [wanted, names] = [wanted, names].map(|names| plain(Value::from(names)));
                wrong += &format!("  message {}: expected {wanted}, found {names}\n", step.index);
                wrong.extend(found.iter().map(|(name, text)| format!("    {}: {}\n", plain(name), plain(text))));
            }
        });
        wrong.extend(
            replayed.map_err(|error| error.to_string())?.iter().map(|warning| format!("  {}\n", plain(warning))),
        );
        if let Some(index) = expected.iter().position(Option::is_some) {
            return Err(format!("message {index} has an `expect`, but only the assistant's messages are checked"));
        }
        if checks == 0 {
            return Err("this example has no message of the assistant, so it tests nothing".to_owned());
        }
        if wrong.is_empty() {
            self.passed += 1;
        } else {
            let id = if recording.id.is_null() { String::new() } else { format!("{} ", recording.id) };
            self.failures.push((plain(format_args!("{id}at {file}:{}", recording.line)), wrong));
        }
        Ok(())
    }
}
