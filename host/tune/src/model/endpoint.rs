//! A model behind OpenAI's chat completions.

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::tls::TlsConfig;

use crate::Error;
use crate::text::clipped;
use crate::words::WORDS;

/// How often a model is asked for one answer, each time with what was wrong with the last.
const ATTEMPTS: usize = 3;

/// Anything shorter is a placeholder for a local server, such as `none`, and may be a word of the answer.
const MIN_KEY_BYTES: usize = 8;

const TIMEOUT: Duration = Duration::from_secs(600);

/// Where a model is. It has no `Debug`, as it holds the key.
pub struct Endpoint {
    agent: ureq::Agent,
    url: String,
    pub(super) model: String,
    key: Option<String>,
}

impl Endpoint {
    /// Holds the key. On the command line, other users of the machine could read it.
    pub const KEY_VARIABLE: &str = "GROUNDGATE_API_KEY";

    /// `url` is the API's base, which usually ends in `/v1`.
    pub fn new(url: &str, model: &str, key: Option<String>) -> Self {
        #[allow(deprecated, reason = "it only lacks post-quantum key exchange")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            // Conversations go to the address that was named, and to no other.
            .max_redirects(0);
        let url = format!("{}/chat/completions", url.trim_end_matches('/').trim_end_matches("/chat/completions"));
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Self { agent: config.build().into(), url, model: model.to_owned(), key }
    }

    /// Asks for a JSON object until `fault_of` has nothing against it. Returns the last that could be read, if any.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        prompt: &str,
        data: &Value,
        fault_of: impl Fn(&T) -> Option<String>,
    ) -> Result<T, Error> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let (mut messages, mut last) = (vec![message("system", prompt), message("user", &data.to_string())], None);
        for _ in 0..ATTEMPTS {
            let text = self.complete(&messages)?;
            let fault = match object_in(&text) {
                Ok(answer) => fault_of(last.insert(answer)),
                Err(error) => Some(format!("it is not one JSON object of that form: {error}")),
            };
            let Some(fault) = fault else { break };
            messages
                .extend([message("assistant", &text), message("user", &format!("{} {fault}", WORDS.prompts.retry))]);
        }
        last.ok_or_else(|| {
            Error::Endpoint(format!("none of its {ATTEMPTS} answers was the JSON object that it was asked for"))
        })
    }

    fn complete(&self, messages: &[Value]) -> Result<String, Error> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let failed = |error: ureq::Error| match error {
            // Its text would repeat the address, which may have a password in it.
            ureq::Error::BadUri(_) => Error::Endpoint("the endpoint is not a URL such as https://HOST/v1".to_owned()),
            other => Error::Endpoint(self.without_key(&other.to_string())),
        };
        let mut response =
            request.send(json!({"model": self.model, "messages": messages}).to_string()).map_err(failed)?;
        let body = self.without_key(&response.body_mut().read_to_string().map_err(failed)?);
        let answer: Value = serde_json::from_str(&body).unwrap_or_default();
        match answer["choices"][0]["message"]["content"].as_str().filter(|_| response.status().is_success()) {
            Some(text) => Ok(text.to_owned()),
            None => Err(Error::Endpoint(format!(
                "it answered {} with no message: {}",
                response.status(),
                clipped(&body, 300)
            ))),
        }
    }

    /// Servers quote a key that they reject.
    fn without_key(&self, text: &str) -> String {
        self.key
            .as_ref()
            .filter(|key| key.len() >= MIN_KEY_BYTES)
            .map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

/// Models put fences and remarks around what they were asked for.
fn object_in<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let start = text.find('{').unwrap_or(0);
    T::deserialize(&mut serde_json::Deserializer::from_str(&text[start..]))
}
