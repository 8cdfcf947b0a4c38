//! Reads what `record.rs` has written: a folder for each pack, with the pack and the tapes of its gates.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Shelf {
    pub pack: Vec<u8>,
    /// Each with the name of its test.
    pub tapes: Vec<(String, Vec<u8>)>,
}

fn sorted(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The shelves in the folder that `GROUNDGATE_TAPES` names.
pub fn shelves() -> Vec<Shelf> {
    let folder = std::env::var_os("GROUNDGATE_TAPES").expect("GROUNDGATE_TAPES names the folder of tapes");
    let tape = |path: &PathBuf| (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read(path).unwrap());
    let shelf = |folder: &PathBuf| Shelf {
        pack: fs::read(folder.join("pack")).unwrap(),
        tapes: sorted(&folder.join("tapes")).iter().map(tape).collect(),
    };
    sorted(Path::new(&folder)).iter().map(shelf).collect()
}
