//! Runs the command in a folder.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

pub(crate) fn run_in(folder: impl AsRef<Path>, arguments: &str) -> Ran {
    Ran::of(Command::new(env!("CARGO_BIN_EXE_groundgate")).current_dir(folder.as_ref()).args(arguments.split(' ')))
}

/// A folder with the sample drive and these files.
pub(crate) fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(format!("{ROOT}/examples/drive.json"), folder.path().join("drive.json")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

pub(crate) fn block<'p>(page: &'p str, language: &str) -> &'p str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}
