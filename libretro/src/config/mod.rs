//! `contra.toml`, in the frontend's system folder: the settings that need free text.
//!
//! With no settings, a player uses the public relays. So a setting that was meant, but can't be read or understood, keeps
//! the player offline until it is put right.

mod entries;
mod location;
#[cfg(test)]
mod tests;
mod values;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use contra_netplay::transport::{Prepare, Purpose, Settings, Setup};
use contra_player::{
    Notice, WebPlayer,
    notice::{ConfigMistake, ConfigProblem},
};

use self::entries::{Entries, Mistake, starts_invite, without_broken_invite};
pub(crate) use self::location::Folders;
use crate::identity::open_identity;

/// Reads the settings and the identity, when and where the transport chooses. Only a room needs a slot.
pub(crate) fn prepare(folders: Folders) -> Prepare {
    Arc::new(move |purpose| {
        let settings = load(&folders).map_err(|problem| Notice::Config(problem).to_string())?;
        let mut notices = Vec::new();
        if settings.relay_token.is_some() && settings.relays.is_none() {
            notices.push(Notice::Config(ConfigProblem::TokenWithoutRelays));
        }
        let identity = open_identity(folders.system.as_deref(), purpose == Purpose::Room, &mut notices);
        Ok(Setup { settings, identity, web_rtc: None, messages: notices.iter().map(ToString::to_string).collect() })
    })
}

/// In a file with a mistake, it is all but the comments: an invite may still be found there, and joining names the mistake.
pub(crate) fn invite(folders: &Folders) -> Result<Option<String>, ConfigProblem> {
    let text = read(folders)?;
    if let Ok(entries) = Entries::parse(&text)
        && let Ok(invite) = entries.text("invite")
    {
        return Ok(invite.map(|invite| invite.into_inner().into()));
    }
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with('#')));
    Ok(lines.iter().any(|line| starts_invite(line)).then(|| lines.join("\n")))
}

/// A file with a mistake opens no room, and so needs no link.
pub(crate) fn web_player(folders: &Folders) -> Option<WebPlayer> {
    let text = without_broken_invite(read(folders).ok()?);
    values::web_player(&Entries::parse(&text).ok()?).ok()?
}

/// A file with a mistake has none, and opening a room names the mistake.
pub(crate) fn game_folders(folders: &Folders) -> Option<Vec<PathBuf>> {
    let text = without_broken_invite(read(folders).ok()?);
    values::game_folders(&Entries::parse(&text).ok()?, folders.system.as_deref()?).ok()
}

fn load(folders: &Folders) -> Result<Settings, ConfigProblem> {
    let text = without_broken_invite(read(folders)?);
    let Some(folder) = &folders.system else { return Ok(Settings::default()) };
    let settings = Entries::parse(&text).and_then(|entries| values::settings(&entries, folder));
    settings.map_err(|mistake| on_its_line(mistake, &text))
}

/// With no file, it is empty.
fn read(folders: &Folders) -> Result<String, ConfigProblem> {
    folders.check_for_misplaced_file()?;
    let text = folders.system.as_deref().map(read_in).transpose()?.unwrap_or_default();
    match folders.save.as_deref().and_then(|folder| first_with_other_settings(folder, &text)) {
        Some(path) => Err(ConfigProblem::Misplaced { is_in_save_folder: true, path }),
        None => Ok(text),
    }
}

fn read_in(folder: &Path) -> Result<String, ConfigProblem> {
    let Some(name) = location::names_in(folder).into_iter().next() else { return Ok(String::new()) };
    let text = location::read(&folder.join(&name))?;
    match first_with_other_settings(folder, &text) {
        Some(unread) => Err(ConfigProblem::TwoFiles { read: name, unread }),
        None => Ok(text),
    }
}

/// The name of a file in that folder that could be `contra.toml`, and may have a setting that `text` lacks.
fn first_with_other_settings(folder: &Path, text: &str) -> Option<String> {
    let is_overruled = |other: String| other == text || sets_all_of(text, &other);
    location::names_in(folder).into_iter().find(|name| !location::read(&folder.join(name)).is_ok_and(is_overruled))
}

/// Whether `text` sets every key that `other` does.
fn sets_all_of(text: &str, other: &str) -> bool {
    let [text, other] = [text, other].map(|text| without_broken_invite(text.into()));
    let (Ok(entries), Ok(others)) = (Entries::parse(&text), Entries::parse(&other)) else { return false };
    others.0.keys().all(|key| entries.0.contains_key(key))
}

fn on_its_line((span, mistake): Mistake, text: &str) -> ConfigProblem {
    let lines_before = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
    let line = text.lines().nth(lines_before).unwrap_or_default();
    let is_curly = matches!(mistake, ConfigMistake::Syntax(_)) && line.contains(['\u{2018}', '\u{201C}', '\u{201D}']);
    ConfigProblem::Line(lines_before + 1, if is_curly { ConfigMistake::CurlyQuotes } else { mistake })
}
