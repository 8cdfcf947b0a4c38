//! A scripted model on the loopback interface.

use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::Ran;

pub(crate) const KEY: &str = "sk-not-for-logs";

pub(crate) struct Model {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Model {
    /// `answer` gets each request's messages. The status 401 stands for a key that is turned down.
    pub(crate) fn new(mut answer: impl FnMut(&Value) -> Value + Send + 'static) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let model = Self { url: format!("http://{}/v1", server.server_addr()), requests: Arc::default() };
        let requests = model.requests.clone();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
                let has_key = request.headers().iter().any(|header| header.value == format!("Bearer {KEY}").as_str());
                assert!(has_key && request.url() == "/v1/chat/completions" && body["model"] == "small");
                requests.lock().unwrap().push(body["messages"].clone());
                let (status, body) = match answer(&body["messages"]) {
                    status if status == 401 => (401, json!({"error": format!("The key {KEY} is wrong.")})),
                    answer => (200, json!({"choices": [{"message": {"content": format!("```json\n{answer}\n```")}}]})),
                };
                request.respond(tiny_http::Response::from_string(body.to_string()).with_status_code(status)).unwrap();
            }
        });
        model
    }

    /// Gives these answers in turn, and then has no more ideas.
    pub(crate) fn scripted(answers: Vec<Value>) -> Self {
        let mut answers = answers.into_iter();
        Self::new(move |_| answers.next().unwrap_or(json!({})))
    }

    pub(crate) fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    pub(crate) fn run(&self, folder: &TempDir, arguments: &[&str]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_groundgate"));
        command.current_dir(folder).env("GROUNDGATE_API_KEY", KEY).env("NO_PROXY", "127.0.0.1");
        command.args(["tune", "policy.toml", "runs.jsonl", "--json", "--endpoint", &self.url, "--model", "small"]);
        Ran::of(command.args(arguments))
    }

    pub(crate) fn tune(&self, folder: &TempDir, arguments: &[&str]) -> Value {
        let ran = self.run(folder, arguments);
        assert_eq!(ran.status, 0, "{}", ran.err);
        serde_json::from_str(&ran.out).unwrap()
    }
}

/// The data of a request.
pub(crate) fn shown(messages: &Value) -> Value {
    serde_json::from_str(messages[1]["content"].as_str().unwrap()).unwrap()
}
