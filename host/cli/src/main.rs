//! The `groundgate` command.

fn main() -> std::process::ExitCode {
    groundgate::run(std::env::args_os()).into()
}
