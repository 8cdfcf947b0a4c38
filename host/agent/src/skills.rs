//! Instructions for one kind of operation each, as folders of `SKILL.md` files hold them.

use std::path::{Path, PathBuf};

use gray_matter::Matter;
use gray_matter::engine::YAML;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Error;

macro_rules! bank {
    ($policy:literal: $($skill:literal),+) => {
        ($policy, &[$(include_str!(concat!("../../../policies/", $policy, "/skills/", $skill, "/SKILL.md"))),+])
    };
}

const BUILT_IN: [(&str, &[&str]); 1] = [bank!("car":
    "adjust-a-setting", "call-or-email", "clear-the-glass", "cool-the-cabin", "edit-a-trip", "open-the-roof",
    "outside-lights", "plan-a-charge", "start-a-trip"
)];

const FILE_NAME: &str = "SKILL.md";

/// One `SKILL.md`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skill {
    /// One word, by which the model picks it and the log records it.
    pub name: String,
    /// When it applies, on one line.
    pub description: String,
    /// The tools that bring it into play.
    pub tools: Vec<String>,
    /// The instructions.
    pub body: String,
}

#[derive(Deserialize)]
struct FrontMatter {
    name: String,
    description: String,
    tools: Option<Names>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`tools` is neither a list of names nor one line of them")]
enum Names {
    List(Vec<String>),
    Line(String),
}

pub(crate) fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '-' || letter == '_'
}

impl Skill {
    /// The bank that comes with a built-in policy.
    pub fn builtin(policy: &str) -> Result<Vec<Self>, Error> {
        let Some((_, texts)) = BUILT_IN.iter().find(|(name, _)| *name == policy) else {
            let help = groundgate_compile::suggestion(policy, BUILT_IN.iter().map(|(name, _)| *name));
            return Err(mistake(Path::new(policy), format!("there are no such built-in skills; {help}")));
        };
        texts.iter().map(|text| Self::parse(text).map_err(|problem| mistake(Path::new(policy), problem))).collect()
    }

    /// The `SKILL.md` of a folder and of each folder in it, in the order of their paths.
    pub fn load(folder: &Path) -> Result<Vec<Self>, Error> {
        let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut folders: Vec<PathBuf> = entries.map_err(|error| mistake(folder, error))?;
        folders.push(folder.to_owned());
        folders.sort();
        let mut skills = Vec::<Self>::new();
        for path in folders.iter().map(|folder| folder.join(FILE_NAME)).filter(|path| path.is_file()) {
            let text = std::fs::File::open(&path).map(groundgate_compile::decoded).and_then(std::io::read_to_string);
            let skill = text.map_err(|error| error.to_string()).and_then(|text| Self::parse(&text));
            let skill = skill.map_err(|problem| mistake(&path, problem))?;
            if skills.iter().any(|other| other.name.eq_ignore_ascii_case(&skill.name)) {
                return Err(mistake(&path, format!("another skill is called `{}` too", skill.name)));
            }
            skills.push(skill);
        }
        if skills.is_empty() {
            Err(mistake(folder, format!("no {FILE_NAME} is in it or in its folders")))
        } else {
            Ok(skills)
        }
    }

    /// A JSON array, for bindings.
    pub fn to_json(skills: &[Self]) -> String {
        serde_json::to_string(skills).expect("plain data can be written")
    }

    /// The text of its `SKILL.md`.
    pub fn to_file(&self) -> String {
        // JSON is YAML too, and keeps any text from being read as syntax.
        let [name, description, tools] = [json!(self.name), json!(self.description), json!(self.tools)];
        format!("---\nname: {name}\ndescription: {description}\ntools: {tools}\n---\n\n{}\n", self.body)
    }

    /// Writes a bank into a new folder, as [`load`](Self::load) reads it.
    pub fn save(skills: &[Self], folder: &Path) -> std::io::Result<()> {
        std::fs::create_dir(folder)?;
        skills.iter().try_for_each(|skill| {
            std::fs::create_dir(folder.join(&skill.name))?;
            std::fs::write(folder.join(&skill.name).join(FILE_NAME), skill.to_file())
        })
    }

    /// Reads the text of a `SKILL.md`, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let parsed = Matter::<YAML>::new().parse::<FrontMatter>(text.trim_start());
        let parsed = parsed.map_err(|error| format!("in the front matter: {error}"))?;
        let FrontMatter { name, description, tools } =
            parsed.data.ok_or("it does not start with front matter between two lines of `---`")?;
        if name.is_empty() || !name.chars().all(is_in_name) {
            return Err(format!("the name `{name}` is not one word of letters, digits, `-` and `_`"));
        }
        let tools = match tools {
            Some(Names::List(names)) => names,
            Some(Names::Line(line)) => line.replace(',', " ").split_whitespace().map(str::to_owned).collect(),
            None => Vec::new(),
        };
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self { name, description, tools, body: parsed.content.trim().to_owned() })
    }
}

fn mistake(path: &Path, problem: impl ToString) -> Error {
    Error::Skills { origin: path.display().to_string(), problem: problem.to_string() }
}
