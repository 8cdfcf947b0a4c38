//! The files that commands read and write.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use groundgate_agent::{Recording, read_recordings};
use indicatif::{ProgressBar, ProgressStyle};
use miette::{IntoDiagnostic, Result, WrapErr, bail, miette};

/// Input of more bytes than this gets a progress bar.
const LONG_INPUT: u64 = 8 << 20;

/// `-` is standard input.
pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    if path == Path::new("-") { Ok(Box::new(io::stdin())) } else { File::open(path).map(|file| Box::new(file) as _) }
}

pub(crate) fn name(path: &Path) -> Cow<'_, str> {
    if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() }
}

/// For reading these files.
pub(crate) fn progress(paths: &[PathBuf]) -> ProgressBar {
    let bytes = paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left").expect("it is valid");
    if bytes > LONG_INPUT { ProgressBar::new(bytes).with_style(style) } else { ProgressBar::hidden() }
}

/// Calls `visit` with each recording of a file, and ends at the first that it finds fault with.
pub(crate) fn each_recording(
    name: &str,
    input: io::Result<impl Read>,
    mut visit: impl FnMut(Recording<'_>) -> Result<(), String>,
) -> Result<()> {
    let mut fault = None;
    let read = input.and_then(|input| {
        read_recordings(input, |recording| {
            let line = recording.line;
            fault = visit(recording).err().map(|problem| format!("{name}:{line}: {problem}"));
            if fault.is_some() { Err(io::ErrorKind::InvalidData.into()) } else { Ok(()) }
        })
    });
    match fault {
        Some(fault) => Err(miette!("{fault}")),
        None => read.into_diagnostic().wrap_err_with(|| format!("cannot read {name}")),
    }
}

/// A file that takes the place of `path` once it is committed. A slip of the hand must not cost a policy or a
/// recording, so only a file of the same `kind` may be there.
pub(crate) fn replace(path: &Path, kind: &str, is_of_kind: fn(&Path) -> bool) -> Result<AtomicWriteFile> {
    let cannot = || format!("cannot write {}", path.display());
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > 0 && !is_of_kind(path)) {
        bail!("{}: something that is not a {kind} is there; remove it or choose another name", cannot());
    }
    if path.is_symlink() && !path.exists() {
        bail!("{}: it is a link to a file that is not there", cannot());
    }
    // A link stays, and the file that it leads to is replaced.
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path)).into_diagnostic().wrap_err_with(cannot)
}

pub(crate) fn json(report: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(report).into_diagnostic()
}

pub(crate) fn print(text: &str) -> Result<()> {
    printed(io::stdout().write_all(text.as_bytes()))
}

/// The end of writing a command's output.
pub(crate) fn printed(written: io::Result<()>) -> Result<()> {
    match written {
        // Whoever reads the output has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.into_diagnostic().wrap_err("cannot write the output"),
    }
}
