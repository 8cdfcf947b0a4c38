//! `groundgate tune`.

mod outputs;
mod summary;

use std::ops::ControlFlow;
use std::path::PathBuf;

use groundgate_agent::Skill;
use groundgate_tune::{
    Benchmark, Curator, Draft, Endpoint, FOLDS, Miner, Proposer, Report, RuleWriter, Runs, Search, Settings,
};
use indicatif::{ProgressBar, ProgressStyle};
use miette::{IntoDiagnostic, Result, bail, miette};
use outputs::Outputs;
use serde::Serialize;

use crate::examples::Examples;
use crate::files;
use crate::inputs::{Inputs, Source};

/// Improve a policy, or a bank of skills, from recorded runs
#[derive(clap::Args)]
#[command(after_help = "It also writes a diff, a page and a journal beside NEW. The same command resumes a search.")]
pub(crate) struct Arguments {
    /// A built-in policy, or a policy file or its folder. It is never changed
    policy: PathBuf,

    /// Runs, as for `replay`. `task` and `reward` make them more useful
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The new policy, or with --curate the folder of the new skills
    #[arg(long, value_name = "NEW")]
    out: PathBuf,

    /// The tools, if the policy has no catalogue
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,

    /// The most candidates to try. With 0 it shows the evidence and adds nothing
    #[arg(long, value_name = "N", default_value_t = 40)]
    budget: usize,

    /// For the split and the sampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Which fifth of the tasks the search never sees
    #[arg(long, value_name = "0..4", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..i64::from(FOLDS)))]
    fold: u8,

    /// Keep no tasks unseen
    #[arg(long, conflicts_with = "fold")]
    all_tasks: bool,

    /// The share of passed trials that the new rules may stop
    #[arg(long, value_name = "PERCENT", default_value_t = Settings::default().max_stopped, value_parser = percentage)]
    max_stopped: f64,

    /// The share of passed trials that they may send to read
    #[arg(long, value_name = "PERCENT", default_value_t = Settings::default().max_read, value_parser = percentage)]
    max_read: f64,

    /// Ask a model for edits, at this OpenAI-compatible API. Conversations are sent to it. Its key is GROUNDGATE_API_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,

    /// The model's name there
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,

    /// A benchmark that settles each round. It runs {policy} or {skills} on all tasks, and writes its trials to {out}
    #[arg(long, value_name = "COMMAND")]
    eval: Option<String>,

    /// Improve skills in place of the policy. Only a benchmark can judge them
    #[arg(long, requires_all = ["endpoint", "eval"])]
    curate: bool,

    /// The bank to start from. Without it, one is started from the runs
    #[arg(long, value_name = "FOLDER", requires = "curate")]
    skills: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub(crate) struct Tuned {
    #[serde(flatten)]
    report: Report,
    files: Outputs,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=100.0).contains(share)).ok_or("it is a number from 0 to 100")
}

pub(crate) fn run(arguments: &Arguments) -> Result<u8> {
    let tuned = tune(arguments, &mut || ControlFlow::Continue(()))?;
    files::print(&if arguments.json { files::json(&tuned)? + "\n" } else { summary::text(&tuned) })?;
    Ok(0)
}

/// `between_rounds` may stop the search.
pub(crate) fn tune(arguments: &Arguments, between_rounds: &mut dyn FnMut() -> ControlFlow<()>) -> Result<Tuned> {
    let inputs = Inputs::of(&arguments.policy, arguments.tools.as_deref());
    let (input, settings) = (arguments.draft(&inputs)?, arguments.settings()?);
    let (examples, outputs) = (Examples::of(&inputs)?, Outputs::plan(arguments, &inputs, &input)?);
    let (runs, mut proposer) = (arguments.runs()?, arguments.proposer());
    let failing = |packs| examples.failing(packs);
    let search = Search::new(input.clone(), &runs, &failing, &mut *proposer, settings, Some(&outputs.journal))?;

    let style =
        ProgressStyle::with_template("{wide_bar} {pos} of at most {len} rounds, {msg} kept").into_diagnostic()?;
    let bar = ProgressBar::new(arguments.budget as u64).with_style(style);
    let report = search.run(arguments.budget, &mut |rounds| {
        bar.set_position(rounds.len() as u64);
        bar.set_message(rounds.iter().filter(|round| round.dropped.is_none()).count().to_string());
        between_rounds()
    });
    bar.finish_and_clear();
    let report = report?;
    outputs.write(&input, &report, &runs)?;
    Ok(Tuned { report, files: outputs })
}

impl Arguments {
    fn draft(&self, inputs: &Inputs) -> Result<Draft> {
        let Source::Policy(policy) = inputs.source()? else {
            bail!("a pack cannot be tuned; name its policy file");
        };
        let catalogue = match (policy.catalogue().cloned(), inputs.tools()?) {
            (Some(_), Some(_)) => {
                return Err(miette!("the policy has a catalogue, so it is tuned for that; leave out --tools"));
            }
            (own, given) => own.or(given).ok_or(groundgate_compile::Error::NoTools)?,
        };
        // Here its mistakes are still shown with their file and line.
        policy.compile(Some(&catalogue), &inputs.options())?;
        let skills = self.skills.as_deref().map(Skill::load).transpose().into_diagnostic()?.unwrap_or_default();
        let policy = outputs::unsealed(policy.source().1).to_owned();
        Ok(Draft { policy, catalogue, options: inputs.options(), skills })
    }

    fn settings(&self) -> Result<Settings> {
        let measured = if self.curate { "{skills}" } else { "{policy}" };
        Ok(Settings {
            seed: self.seed,
            unseen: (!self.all_tasks).then_some(self.fold),
            max_stopped: self.max_stopped,
            max_read: self.max_read,
            benchmark: self.eval.as_deref().map(|command| Benchmark::parse(command, measured)).transpose()?,
        })
    }

    fn runs(&self) -> Result<Runs> {
        let (mut runs, progress) =
            (if self.curate { Runs::for_skills() } else { Runs::default() }, files::progress(&self.files));
        for path in &self.files {
            let (name, file) = (files::name(path), files::open(path).map(|file| progress.wrap_read(file)));
            files::each_recording(&name, file, |recording| runs.add(&name, recording))?;
        }
        progress.finish_and_clear();
        if runs.is_empty() { Err(miette!("the files have no conversations")) } else { Ok(runs) }
    }

    fn proposer(&self) -> Box<dyn Proposer> {
        let named = self.endpoint.as_ref().zip(self.model.as_ref());
        match named.map(|(url, model)| Endpoint::new(url, model, std::env::var(Endpoint::KEY_VARIABLE).ok())) {
            Some(endpoint) if self.curate => Box::new(Curator(endpoint)),
            Some(endpoint) => Box::new(RuleWriter(endpoint)),
            None => Box::new(Miner::default()),
        }
    }
}
