//! The user's own benchmark, as a command.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use groundgate_agent::{Grade, Skill, read_recordings};

use crate::score::Share;
use crate::{Draft, Endpoint, Error, PassRates, Runs};

/// A command line with `{policy}` or `{skills}` for what to measure, and `{out}` for where its trials go.
#[derive(Clone, Debug)]
pub struct Benchmark {
    pub(crate) words: Vec<String>,
}

impl Benchmark {
    /// Splits it as a shell does, and runs no shell. `measured` is the place that it has to have.
    pub fn parse(command: &str, measured: &str) -> Result<Self, Error> {
        let words = shlex::split(command).ok_or_else(|| Error::Benchmark("command has a quote left open".into()))?;
        match [measured, "{out}"].into_iter().find(|place| !command.contains(place)) {
            Some(place) => Err(Error::Benchmark(format!("command has no {place}; it needs {measured} and {{out}}"))),
            None => Ok(Self { words }),
        }
    }

    /// Also returns those of its trials that have their messages. It has to run the same tasks as for the `baseline`.
    pub(crate) fn run(&self, draft: &Draft, baseline: Option<&PassRates>) -> Result<(PassRates, Runs), Error> {
        let cannot_run = |error| Error::Benchmark(format!("cannot be run: {error}"));
        let folder = tempfile::tempdir().map_err(cannot_run)?;
        let status = self.start(draft, folder.path()).map_err(cannot_run)?;
        if !status.success() {
            return Err(Error::Benchmark(format!("has failed ({status})")));
        }
        let (rates, runs) = read(&folder.path().join("trials.json"))
            .map_err(|error| Error::Benchmark(format!("has left no trials in {{out}} that can be read: {error}")))?;
        match baseline.filter(|baseline| !baseline.0.keys().eq(rates.0.keys())) {
            Some(baseline) => Err(Error::Benchmark(format!(
                "has run other tasks than at first ({} against {}), so the two cannot be compared",
                rates.0.len(),
                baseline.0.len()
            ))),
            None => Ok((rates, runs)),
        }
    }

    fn start(&self, draft: &Draft, folder: &Path) -> io::Result<std::process::ExitStatus> {
        fs::write(folder.join("policy.toml"), draft.policy_with_catalogue("tools.json"))?;
        fs::write(folder.join("tools.json"), draft.catalogue.to_full_json())?;
        Skill::save(&draft.skills, &folder.join("skills"))?;
        let places = [("{policy}", "policy.toml"), ("{skills}", "skills"), ("{out}", "trials.json")];
        let mut words = self.words.iter().map(|word| {
            places
                .iter()
                .fold(word.clone(), |word, (place, name)| word.replace(place, &folder.join(name).to_string_lossy()))
        });
        let mut command = Command::new(words.next().unwrap_or_default());
        // What it prints must not get into the report.
        command.args(words).env_remove(Endpoint::KEY_VARIABLE).stdin(Stdio::null()).stdout(io::stderr()).status()
    }
}

fn read(path: &Path) -> io::Result<(PassRates, Runs)> {
    let (mut tasks, mut runs) = (BTreeMap::<String, Share>::new(), Runs::for_skills());
    read_recordings(fs::File::open(path)?, |recording| {
        let line = recording.line;
        let fault = |problem: String| io::Error::other(format!("line {line}: {problem}"));
        let Some(Grade { task: Some(task), passed }) = Grade::read(recording.text).map_err(fault)? else {
            return Err(fault("a trial needs `task` and `reward`".to_owned()));
        };
        tasks.entry(task).or_default().add(passed);
        if recording.conversation.is_ok() { runs.add("benchmark", recording).map_err(fault) } else { Ok(()) }
    })?;
    if tasks.is_empty() {
        return Err(io::Error::other("it is empty"));
    }
    Ok((PassRates(tasks.into_iter().map(|(task, passed)| (task, passed.percent())).collect()), runs))
}
