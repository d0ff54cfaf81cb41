//! Starts Special Agent.

use std::process::ExitCode;

use special_agent::{Command, USAGE, app};

fn main() -> ExitCode {
    match Command::parse(std::env::args_os().skip(1)) {
        Ok(Command::Help) => println!("{USAGE}"),
        Ok(Command::Version) => println!("special-agent {}", env!("CARGO_PKG_VERSION")),
        Ok(Command::Open(start)) => {
            if app(start).run().is_error() {
                return ExitCode::FAILURE;
            }
        }
        Err(error) => {
            eprintln!("special-agent: {error}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
