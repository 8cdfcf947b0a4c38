//! Files as people save them.

use std::io::Read;
use std::path::Path;

use groundgate_core::format::MAGIC;

use crate::Error;

/// Reads UTF-8, or UTF-16 with a byte-order mark, as UTF-8 without one. Invalid UTF-8 is passed on, not replaced.
pub fn decoded(input: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let text = std::fs::File::open(path).and_then(|file| std::io::read_to_string(decoded(file)));
    text.map_err(|source| Error::Read { path: path.to_owned(), source })
}

/// Whether a file is a pack: by its name, or else by its first bytes. A pipe is not looked into, as that would use them up.
pub fn is_pack(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.extension().is_some_and(|extension| extension == "pack")
        || path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == MAGIC
}
