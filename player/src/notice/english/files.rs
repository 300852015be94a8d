//! The English for what is wrong with a file, and for where a save has been kept.

use super::lists::list_of_names;
use crate::notice::{ConfigMistake, ConfigProblem, FileProblem, KeptSave, UrlFault};

/// For a file past `storage::MAX_TEXT_LEN`.
const TOO_LARGE: &str = "too large (the limit is 1 MiB)";

pub(super) fn config_problem(problem: &ConfigProblem) -> String {
    match problem {
        ConfigProblem::Misplaced { is_in_save_folder, path } => format!(
            "{path} in the {} folder is misplaced, and is not read. Move it to the system folder itself, then try again.",
            if *is_in_save_folder { "save" } else { "system" }
        ),
        ConfigProblem::TwoFiles { read, unread } => {
            format!("{unread} has settings that are not read, since {read} is beside it. Keep one, then try again.")
        }
        ConfigProblem::CantRead(error) => format!("Can't read contra.toml: {error}. Fix or remove it, then try again."),
        ConfigProblem::TooLarge => format!("contra.toml is {TOO_LARGE}. Fix or remove it, then try again."),
        ConfigProblem::NotText => "Can't read contra.toml as text. Save it as UTF-8, then try again.".into(),
        ConfigProblem::Line(number, mistake) => {
            format!("contra.toml, line {number}: {}. Fix it, then try again.", config_mistake(mistake))
        }
        ConfigProblem::TokenWithoutRelays => {
            "The relay_token in contra.toml is not used, since the file lists no relays of your own.".into()
        }
    }
}

fn config_mistake(mistake: &ConfigMistake) -> String {
    match mistake {
        ConfigMistake::CurlyQuotes => "it has curly quotes, where straight ones are needed".into(),
        ConfigMistake::Syntax(what) => format!("it is not like key = \"value\" ({what})"),
        ConfigMistake::UnknownKey { key, known } => {
            let key = key.as_ref().map_or(String::new(), |key| format!(" `{key}`"));
            format!("unknown key{key}. The keys are {}", list_of_names(known))
        }
        ConfigMistake::RepeatedKey(key) => format!("{key} is set twice"),
        ConfigMistake::NeedsText(key) => format!("{key} must be text in quotes"),
        ConfigMistake::BadBind => "bind must be an IP address, with or without a port".into(),
        ConfigMistake::BadWebPlayer => "web_player must be a page's address that starts with https://".into(),
        ConfigMistake::BadHostAddress => "host_address must be an IP address and port, with a colon between".into(),
        ConfigMistake::BadUrl { key, entry, fault } => {
            let fault = match fault {
                UrlFault::NotHttp => "is not a URL that starts with https:// or http://",
                UrlFault::TlsToBareIpv6 => "needs a host name, since TLS to a bare IPv6 address fails",
                UrlFault::BeyondLoopback => "is not on this machine, and a loopback bind lets nothing leave it",
            };
            format!("entry {entry} of {key} {fault}")
        }
        ConfigMistake::CantReadCertificate(error) => format!("can't read the relay_certificate: {error}"),
        ConfigMistake::CertificateTooLarge => format!("the relay_certificate is {TOO_LARGE}"),
    }
}

pub(super) fn save_kept(which: KeptSave, name: &str) -> String {
    let place = format!("in your save folder as contra/saves/{name}");
    match which {
        KeptSave::OfMatch => format!("The match's save is {place}. Yours is untouched."),
        KeptSave::OfGameOnScreen => format!("The save of the game on screen is {place}. Yours is untouched."),
        KeptSave::ForOwner => format!("The match's save is kept for its owner {place}."),
        KeptSave::Earlier => format!("The match writes to your save again. The earlier one is {place}."),
        KeptSave::Replaced => format!("The match's save is now yours. Your old one is {place}."),
        KeptSave::BeforeGoingBack => format!("The save went back with the game. The later one is {place}."),
    }
}

pub(super) fn file_problem(name: &str, problem: &FileProblem) -> String {
    let file = format!("contra/{name} in the system folder");
    match problem {
        FileProblem::CantRead(error) => format!("Can't read {file}: {error}."),
        FileProblem::TooLarge => format!("{file} is {TOO_LARGE}, and is left alone. Move it away."),
        FileProblem::CantWrite(error) => format!("Can't write {file}: {error}."),
        FileProblem::FromNewerVersion => format!("{file} is from a newer version, and is left alone. Update Contra."),
        FileProblem::SetAside { new_name } => format!("{file} is damaged, so it was set aside as {new_name}."),
        FileProblem::CantSetAside(error) => format!("{file} is damaged, and can't be set aside: {error}."),
    }
}
