//! `groundgate._native`. It takes and gives JSON text, and the Python package around it converts.

#![forbid(unsafe_code)]

mod convert;
mod dialogue;
mod gate;
mod policy;
mod verdict;

use std::ops::ControlFlow;

use groundgate_agent::{Error, ErrorKind};
use pyo3::prelude::*;

pyo3::import_exception!(groundgate._errors, PolicyError);
pyo3::import_exception!(groundgate._errors, InputError);
pyo3::import_exception!(groundgate._errors, EventError);

fn raise(error: Error) -> PyErr {
    let text = groundgate_agent::plain(&error);
    match error.kind() {
        ErrorKind::Policy => PolicyError::new_err(text),
        ErrorKind::Input => InputError::new_err(text),
        ErrorKind::Event => EventError::new_err(text),
    }
}

#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| groundgate::run(words))
}

/// What `diff` or `tune` finds, as JSON. Ctrl-C ends a search between two rounds.
#[pyfunction]
fn report(py: Python<'_>, words: Vec<std::ffi::OsString>) -> PyResult<String> {
    let mut signal = Ok(());
    let report = py.detach(|| {
        groundgate::report(words, &mut || {
            signal = Python::attach(|py| py.check_signals());
            if signal.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    });
    signal.and(report.map_err(InputError::new_err))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        dialogue::Dialogue, dialogue::Relay, dialogue::builtin_skills, dialogue::load_skills, gate::Gate,
        policy::Policy, report, run_command, verdict::Verdict,
    };
}
