//! The words of mined rules and of prompts.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Words {
    pub(crate) outages: Vec<String>,
    pub(crate) before_a_status: Vec<String>,
    phrases: HashMap<String, String>,
    pub(crate) prompts: Prompts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prompts {
    pub(crate) rules: String,
    pub(crate) retry: String,
    pub(crate) draft: String,
    pub(crate) merge: String,
    pub(crate) diagnose: String,
    pub(crate) rewrite: String,
    pub(crate) skills: String,
}

pub(crate) static WORDS: LazyLock<Words> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../../policies/base/tuning.toml")).expect("the file is part of the build")
});

/// The phrase of that name, with `{a}` and `{b}` filled in.
pub(crate) fn phrase(name: &str, a: &str, b: &str) -> String {
    let values = HashMap::from([('a', a), ('b', b)]);
    strfmt::strfmt(&WORDS.phrases[name], &values).expect("the file is part of the build")
}
