//! Every round of every search for one output, as JSON lines. It is how a search resumes, and remembers.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Outcome, PassRates, Round};

const FORMAT: u64 = 1;

/// The line that starts a search.
#[derive(Serialize, Deserialize)]
struct Heading {
    journal: u64,
    /// A checksum of all that decides the search's course.
    search: String,
    /// Of the input.
    benchmark: Option<PassRates>,
}

pub(crate) struct Journal {
    path: Option<PathBuf>,
    earlier: Vec<(Heading, Vec<Round>)>,
    heading: Heading,
    pub(crate) rounds: Vec<Round>,
}

impl Journal {
    /// Goes on with the search of that checksum, if the file has it.
    pub(crate) fn open(path: Option<&Path>, search: String) -> Result<Self, Error> {
        let mut earlier = match path.filter(|path| path.exists()) {
            Some(path) => read(path).map_err(|problem| Error::Journal { path: path.to_owned(), problem })?,
            None => Vec::new(),
        };
        let own = earlier.extract_if(.., |(heading, _)| heading.search == search).next();
        let (heading, rounds) = own.unwrap_or((Heading { journal: FORMAT, search, benchmark: None }, Vec::new()));
        Ok(Self { path: path.map(Path::to_owned), earlier, heading, rounds })
    }

    /// The dropped rounds of this search. Of earlier ones, only those that did harm: more runs could bear out the rest.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &Round> {
        let earlier = self.earlier.iter().flat_map(|(_, rounds)| rounds);
        let harmful = earlier.filter(|round| round.outcome == Outcome::Harmful || round.benchmark.is_some());
        harmful.chain(&self.rounds).filter(|round| round.dropped.is_some())
    }

    pub(crate) fn baseline(&self) -> Option<&PassRates> {
        self.heading.benchmark.as_ref()
    }

    pub(crate) fn set_baseline(&mut self, rates: PassRates) -> Result<(), Error> {
        self.heading.benchmark = Some(rates);
        self.save()
    }

    pub(crate) fn push(&mut self, round: Round) -> Result<(), Error> {
        self.rounds.push(round);
        self.save()
    }

    fn save(&self) -> Result<(), Error> {
        let Some(path) = &self.path else { return Ok(()) };
        self.write(path).map_err(|error| self.fault(format!("cannot be written: {error}")))
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let mut file = AtomicWriteFile::open(path)?;
        let earlier = self.earlier.iter().map(|(heading, rounds)| (heading, rounds));
        for (heading, rounds) in earlier.chain([(&self.heading, &self.rounds)]) {
            writeln!(file, "{}", serde_json::to_string(heading)?)?;
            rounds.iter().try_for_each(|round| writeln!(file, "{}", serde_json::to_string(round)?))?;
        }
        file.commit()
    }

    pub(crate) fn fault(&self, problem: String) -> Error {
        Error::Journal { path: self.path.clone().unwrap_or_default(), problem }
    }
}

fn read(path: &Path) -> Result<Vec<(Heading, Vec<Round>)>, String> {
    let text = std::fs::File::open(path).map(groundgate_compile::decoded).and_then(io::read_to_string);
    let (text, mut searches) = (text.map_err(|error| error.to_string())?, Vec::<(Heading, Vec<Round>)>::new());
    let damaged =
        |error: &dyn std::fmt::Display| format!("not a journal of `tune` ({error}); remove it to start afresh");
    for entry in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let entry = entry.map_err(|error| damaged(&error))?;
        match (entry.get("journal"), searches.last_mut()) {
            (Some(format), _) if format.as_u64() != Some(FORMAT) => {
                return Err(format!("this journal has format {format}, and this version of groundgate reads {FORMAT}"));
            }
            (Some(_), _) => searches.push((Heading::deserialize(entry).map_err(|it| damaged(&it))?, Vec::new())),
            (None, Some((_, rounds))) => rounds.push(Round::deserialize(entry).map_err(|it| damaged(&it))?),
            (None, None) => return Err(damaged(&"it does not start with its format")),
        }
    }
    Ok(searches)
}
