//! The files of a search. Each replaces only what an earlier search wrote, and nobody has edited since.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use groundgate_agent::Skill;
use groundgate_core::format::checksum;
use groundgate_tune::{Draft, Report, Run};
use miette::{IntoDiagnostic, Result, WrapErr, bail};
use serde::Serialize;
use similar::TextDiff;

use super::Arguments;
use crate::inputs::Inputs;
use crate::{files, page};

/// Starts the last line of a tuned policy, which goes on with the checksum of the lines before it.
const SEAL: &str = "# Written by groundgate tune: ";

/// In a folder of skills, the file with that line.
const SEAL_FILE: &str = ".groundgate";

/// The first line of a diff.
const DIFF_HEADING: &str = "Changes by groundgate tune\n";

#[derive(Serialize)]
pub(super) struct Outputs {
    /// The policy, or the folder of skills.
    pub(super) out: PathBuf,
    pub(super) diff: PathBuf,
    pub(super) page: PathBuf,
    pub(super) journal: PathBuf,
    /// A copy of the catalogue, if the policy's own path does not lead to it from there.
    pub(super) tools: Option<PathBuf>,
    #[serde(skip)]
    is_for_skills: bool,
}

fn seal(text: &str) -> String {
    format!("{SEAL}{:08x}\n", checksum(text.as_bytes()))
}

pub(super) fn unsealed(policy: &str) -> &str {
    policy.rsplit_once(SEAL).filter(|(_, rest)| rest.trim_end().len() == 8).map_or(policy, |(text, _)| text)
}

fn is_untouched_policy(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| {
        text.replace("\r\n", "\n").rsplit_once(SEAL).is_some_and(|(own, sum)| seal(own).ends_with(sum))
    })
}

fn is_untouched_bank(folder: &Path) -> bool {
    let (skills, entries) =
        (Skill::load(folder).unwrap_or_default(), |folder: &Path| folder.read_dir().map_or(0, Iterator::count));
    fs::read_to_string(folder.join(SEAL_FILE)).is_ok_and(|line| line == seal(&bank(&skills)))
        && entries(folder) == skills.len() + 1
        && skills.iter().all(|skill| entries(&folder.join(&skill.name)) == 1)
}

fn bank(skills: &[Skill]) -> String {
    let mut files = Vec::from_iter(skills.iter().map(Skill::to_file));
    files.sort();
    files.concat()
}

fn is_diff(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.starts_with(DIFF_HEADING))
}

type Kind = (&'static str, fn(&Path) -> bool);

const POLICY: Kind = ("tuned policy as it was written", is_untouched_policy);
const DIFF: Kind = ("diff of a search", is_diff);
const PAGE: Kind = ("page of a search", page::tuning::is_page);
/// Somebody may have edited a copy, and other policies may name it. So it is never replaced.
const TOOLS: Kind = ("copy of this catalogue", |_| false);

impl Outputs {
    /// Fails now, and not after the search, if a file could not be written.
    pub(super) fn plan(arguments: &Arguments, inputs: &Inputs, input: &Draft) -> Result<Self> {
        let (out, policy) = (arguments.out.components().collect::<PathBuf>(), inputs.policy_file());
        let is_beside_policy = policy.as_ref().is_some_and(|policy| is_same(&folder_of(policy), &folder_of(&out)));
        let needs_tools = !arguments.curate && arguments.tools.is_none() && !is_beside_policy;
        let stem = if out.extension().is_some_and(|it| it == "toml") { out.with_extension("") } else { out.clone() };
        let [diff, page, journal, tools] =
            ["diff", "html", "journal.jsonl", "tools.json"].map(|it| stem.with_added_extension(it));
        if out.file_name().is_none() {
            bail!("cannot write {}: give it a name such as tuned.toml", out.display());
        }
        let outputs =
            Self { out, diff, page, journal, tools: needs_tools.then_some(tools), is_for_skills: arguments.curate };
        let read =
            Vec::from_iter(policy.iter().chain(&arguments.files).chain(&arguments.tools).chain(&arguments.skills));
        for path in [&outputs.out, &outputs.diff, &outputs.page, &outputs.journal].into_iter().chain(&outputs.tools) {
            if read.iter().any(|input| is_same(input, path)) {
                bail!("cannot write {}: it is an input, and those are never changed", path.display());
            }
        }
        let is_inside = |bank: &PathBuf| {
            folder_of(&outputs.out).canonicalize().is_ok_and(|it| it.ancestors().any(|it| is_same(it, bank)))
        };
        if arguments.skills.as_ref().is_some_and(is_inside) {
            bail!("cannot write {}: it is inside an input, and those are never changed", outputs.out.display());
        }
        if outputs.is_for_skills {
            outputs.require_room_for_skills()?;
        }
        outputs
            .files(input)
            .try_for_each(|(path, (kind, is_of_kind))| files::replace(path, kind, is_of_kind).map(drop))?;
        Ok(outputs)
    }

    /// Where the catalogue has to be copied to, unless that copy is there.
    fn missing_tools(&self, input: &Draft) -> Option<&PathBuf> {
        self.tools.as_ref().filter(|path| fs::read_to_string(path).ok() != Some(input.catalogue.to_full_json()))
    }

    fn files(&self, input: &Draft) -> impl Iterator<Item = (&PathBuf, Kind)> {
        let policy = (!self.is_for_skills).then_some((&self.out, POLICY));
        [(&self.diff, DIFF), (&self.page, PAGE)]
            .into_iter()
            .chain(policy)
            .chain(self.missing_tools(input).map(|it| (it, TOOLS)))
    }

    fn require_room_for_skills(&self) -> Result<()> {
        let is_empty = self.out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if self.out.exists() && !is_empty && !is_untouched_bank(&self.out) {
            bail!(
                "cannot write {}: something that is not a bank as it was written is there; choose another name",
                self.out.display()
            );
        }
        Ok(())
    }

    pub(super) fn write(&self, input: &Draft, report: &Report, runs: &[Run]) -> Result<()> {
        let text = |draft: &Draft| if self.is_for_skills { bank(&draft.skills) } else { draft.policy.clone() };
        let (old, mut new) = (text(input), text(&report.draft));
        let diff = TextDiff::from_lines(&old, &new).unified_diff().header("input", "tuned").to_string();
        self.missing_tools(input).into_iter().try_for_each(|path| put(path, TOOLS, &input.catalogue.to_full_json()))?;
        if let Some(tools) = &self.tools {
            new = report.draft.policy_with_catalogue(&tools.file_name().unwrap_or_default().to_string_lossy());
        }
        if self.is_for_skills {
            self.require_room_for_skills()?;
            self.put_skills(&report.draft.skills)
                .into_diagnostic()
                .wrap_err_with(|| format!("cannot write {}", self.out.display()))?;
        } else {
            let new = new.trim_end().to_owned() + "\n\n";
            put(&self.out, POLICY, &(new.clone() + &seal(&new)))?;
        }
        put(&self.diff, DIFF, &(DIFF_HEADING.to_owned() + &diff))?;
        put(&self.page, PAGE, &page::tuning::page(report, &diff, input.packs()?, runs).0)
    }

    /// The bank is made beside its place, and then moved there whole.
    fn put_skills(&self, skills: &[Skill]) -> std::io::Result<()> {
        let scratch = tempfile::tempdir_in(folder_of(&self.out))?;
        let new = scratch.path().join("new");
        Skill::save(skills, &new)?;
        fs::write(new.join(SEAL_FILE), seal(&bank(skills)))?;
        if self.out.exists() {
            fs::rename(&self.out, scratch.path().join("old"))?;
        }
        fs::rename(new, &self.out)
    }
}

fn put(path: &Path, (kind, is_of_kind): Kind, text: &str) -> Result<()> {
    let mut file = files::replace(path, kind, is_of_kind)?;
    let written = file.write_all(text.as_bytes()).and_then(|()| file.commit());
    written.into_diagnostic().wrap_err_with(|| format!("cannot write {}", path.display()))
}

fn folder_of(path: &Path) -> PathBuf {
    path.with_file_name(".")
}

fn is_same(one: &Path, other: &Path) -> bool {
    // Opening a pipe to compare it would use it up.
    [one, other].iter().all(|path| path.is_file() || path.is_dir())
        && same_file::is_same_file(one, other).unwrap_or(false)
}
