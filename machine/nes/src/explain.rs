//! `contra-explain FOLDER` names the first part in which a desync report's two states differ.

use std::{path::Path, process::ExitCode};

fn explain(report: &Path) -> Result<String, String> {
    let read = |name| {
        let path = report.join(name);
        std::fs::read(&path)
            .map_err(|error| format!("Can't read {}: {error}. Try the other player's report.", path.display()))
    };
    match contra_nes::first_difference(&read("host.state")?, &read("guest.state")?) {
        Ok(Some(difference)) => Ok(format!("First difference, host against guest: {difference}")),
        Ok(None) => Ok("The two states are equal.".into()),
        Err(error) => Err(format!("Can't read a state: {error}.")),
    }
}

fn main() -> ExitCode {
    let report = std::env::args_os().nth(1).ok_or_else(|| "Usage: contra-explain REPORT_FOLDER".to_owned());
    match report.and_then(|report| explain(report.as_ref())) {
        Ok(text) => {
            println!("{text}");
            ExitCode::SUCCESS
        }
        Err(text) => {
            eprintln!("{text}");
            ExitCode::FAILURE
        }
    }
}
