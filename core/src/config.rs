//! `contra.toml`, in the frontend's system folder: the settings that need free text.

use std::{
    ffi::OsString,
    fs,
    io::ErrorKind,
    net::{IpAddr, SocketAddr},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use contra_netplay::transport::{Prepare, Purpose, Settings, Setup};
use contra_player::storage::decode_text;
use serde::Deserialize;
use toml::{Spanned, Value};
use url::{Host, Url};

use crate::identity::open_identity;

/// Windows hides a `.txt` that Notepad has added, and with it a second `.toml`.
const NAMES: [&str; 3] = ["contra.toml", "contra.toml.txt", "contra.toml.toml"];

/// A misspelt key is an error, since passing over it could send a player to the public relays unasked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    relays: Option<Spanned<Value>>,
    lookup: Option<Spanned<Value>>,
    bind: Option<Spanned<String>>,
    host_address: Option<Spanned<String>>,
    relay_certificate: Option<Spanned<String>>,
    relay_token: Option<String>,
    invite: Option<String>,
}

type Mistake = (Range<usize>, String);

/// Reads the settings and the identity, when and where the transport chooses. Only a room needs a slot.
pub(crate) fn prepare(system_folder: Option<PathBuf>) -> Prepare {
    Arc::new(move |purpose| {
        let (settings, mut messages) = (load(system_folder.as_deref())?, Vec::new());
        let identity = open_identity(system_folder.as_deref(), purpose == Purpose::Room, &mut messages);
        Ok(Setup { settings, identity, messages })
    })
}

/// In a file with a mistake, it is the whole text: an invite may still be found there, and joining names the mistake.
pub(crate) fn invite(system_folder: Option<&Path>) -> Option<String> {
    let text = read(system_folder?).ok()?;
    let is_set = text.lines().any(|line| line.trim_start().starts_with("invite"));
    toml::from_str::<File>(&text).map_or(is_set.then(|| text.clone()), |file| file.invite)
}

/// A pasted invite may bring line breaks and quotes that TOML doesn't allow. The rest keeps its line numbers.
fn without_invite(text: &str) -> String {
    let mut is_invite = false;
    let blank_if_invite = |line| {
        // A line that may have a setting, however badly written, is never passed over.
        is_invite = match str::split_once(line, '=') {
            Some((key, value)) => key.trim() == "invite" && !value.contains('='),
            None => is_invite && !line.trim().contains([' ', '\t', ':', '.', '_', '[']),
        };
        if is_invite { "" } else { line }
    };
    Vec::from_iter(text.lines().map(blank_if_invite)).join("\n")
}

/// With no file, it is empty.
fn read(folder: &Path) -> Result<String, String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let rank = |name: &OsString| NAMES.iter().position(|known| name.eq_ignore_ascii_case(known));
    let name = entries.filter_map(|name| Some((rank(&name)?, name != NAMES[0], name))).min();
    match fs::read(folder.join(name.map_or(NAMES[0].into(), |(.., name)| name))) {
        Ok(bytes) => Ok(decode_text(&bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(format!("Can't read contra.toml: {error}. Fix or remove it, then try again.")),
    }
}

/// An error is a message for the player.
fn load(system_folder: Option<&Path>) -> Result<Settings, String> {
    let Some(folder) = system_folder else { return Ok(Settings::default()) };
    let mut text = read(folder)?;
    if toml::from_str::<File>(&text).is_err() {
        text = without_invite(&text);
    }
    parse(&text, folder).map_err(|(span, what)| {
        let number = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        let is_curly = text.lines().nth(number).is_some_and(|line| line.contains(['\u{2018}', '\u{201C}', '\u{201D}']));
        let what = if is_curly { "it has curly quotes, where straight ones are needed" } else { what.trim() };
        format!("contra.toml, line {}: {}. Fix it, then try again.", number + 1, what.replace('\n', ", "))
    })
}

fn parse(text: &str, folder: &Path) -> Result<Settings, Mistake> {
    let file: File =
        toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
    let bind = address(file.bind, Some(0), "bind must be an IP address, such as \"0.0.0.0:7845\"")?;
    let host_address =
        address(file.host_address, None, "host_address must be an IP address and port, such as \"192.168.1.5:7845\"")?;
    let on_loopback = bind.is_some_and(|bind| bind.ip().is_loopback());
    let named_certificate = file.relay_certificate.filter(|value| !value.get_ref().is_empty());
    Ok(Settings {
        bind,
        host_address,
        relays: file.relays.map(|value| urls(&value, on_loopback)).transpose()?,
        lookup: file.lookup.map(|value| urls(&value, on_loopback)).transpose()?,
        relay_certificate: named_certificate.map(|value| certificate(&value, folder)).transpose()?,
        relay_token: file.relay_token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()),
    })
}

/// The PEM text itself, or the name of a file that has it.
fn certificate(value: &Spanned<String>, folder: &Path) -> Result<String, Mistake> {
    if value.get_ref().contains("-----BEGIN") {
        return Ok(value.get_ref().lines().map(|line| line.trim().to_owned() + "\n").collect());
    }
    let bytes = fs::read(folder.join(value.get_ref()));
    bytes
        .map(|bytes| decode_text(&bytes))
        .map_err(|error| (value.span(), format!("can't read the relay_certificate: {error}")))
}

fn address(
    text: Option<Spanned<String>>,
    default_port: Option<u16>,
    rule: &str,
) -> Result<Option<SocketAddr>, Mistake> {
    let Some(spanned) = text.filter(|text| !text.get_ref().trim().is_empty()) else { return Ok(None) };
    let text = spanned.get_ref().trim().replace("localhost", "127.0.0.1");
    let with_default_port = || Some(SocketAddr::new(text.parse::<IpAddr>().ok()?, default_port?));
    text.parse().ok().or_else(with_default_port).map(Some).ok_or_else(|| (spanned.span(), rule.to_owned()))
}

/// One URL, or a list of them.
fn urls(value: &Spanned<Value>, on_loopback: bool) -> Result<Vec<Url>, Mistake> {
    let items = value.get_ref().as_array().map_or(std::slice::from_ref(value.get_ref()), Vec::as_slice);
    let parse = |item: &Value| {
        let url = item
            .as_str()
            .and_then(|text| Url::parse(text).ok())
            .filter(|url| ["http", "https"].contains(&url.scheme()));
        let url =
            url.ok_or_else(|| (value.span(), format!("{item} is not a URL that starts with https:// or http://")))?;
        let is_local = match url.host() {
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        if matches!(url.host(), Some(Host::Ipv6(_))) && url.scheme() == "https" {
            return Err((value.span(), format!("{item} needs a host name, since TLS to a bare IPv6 address fails")));
        }
        if on_loopback && !is_local {
            return Err((
                value.span(),
                format!("{item} is not on this machine, and a loopback bind lets nothing leave it"),
            ));
        }
        Ok(url)
    };
    items.iter().filter(|item| item.as_str() != Some("")).map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load_bytes(bytes: &[u8]) -> Result<Settings, String> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("contra.toml"), bytes).unwrap();
        load(Some(folder.path()))
    }

    #[test]
    fn a_file_reads_the_same_however_an_editor_saved_it() {
        let text = "# caf\u{e9}\r\nrelays = 'https://relay.example'\r\nlookup = []\r\nbind = \"0.0.0.0\"";
        let marked = format!("\u{FEFF}{text}");
        let latin_1 = text.chars().map(|c| c as u8).collect();
        let utf_16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let unmarked_utf_16 = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.into(), marked.into_bytes(), latin_1, utf_16, unmarked_utf_16] {
            let settings = load_bytes(&bytes).unwrap();
            assert_eq!(settings.relays, Some(vec!["https://relay.example".parse().unwrap()]));
            assert_eq!((settings.lookup, settings.bind), (Some(vec![]), "0.0.0.0:0".parse().ok()));
        }
    }

    #[test]
    fn a_hidden_ending_or_a_capital_in_the_name_is_forgiven_and_the_right_name_wins() {
        let folder = tempfile::tempdir().unwrap();
        for (port, name) in (1..).zip(["contra.toml.toml", "contra.toml.txt", "Contra.toml", "contra.toml"]) {
            fs::write(folder.path().join(name), format!("bind = '127.0.0.1:{port}'")).unwrap();
            assert_eq!(load(Some(folder.path())).unwrap().bind.unwrap().port(), port);
        }
    }

    #[test]
    fn an_invite_is_forgiven_what_a_chat_did_to_it_and_the_settings_around_it_still_count() {
        let folder = tempfile::tempdir().unwrap();
        let write = |text: String| fs::write(folder.path().join("contra.toml"), text).unwrap();
        for pasted in ["\"one-\r\n two\"", "\u{201C}one-two\u{201D}", "\"\"one-two\"\"", "one-two", "\n'one\n\ntwo"] {
            write(format!("lookup = []\ninvite = {pasted}\nrelays = []"));
            let Settings { lookup, relays, .. } = load(Some(folder.path())).unwrap();
            assert_eq!((lookup, relays), (Some(vec![]), Some(vec![])), "{pasted}");
            assert!(invite(Some(folder.path())).unwrap().contains(pasted));
        }
        for (text, line) in [("invite = one\ntwo\nlookup none", 3), ("invite = 'one'relays = []", 1)] {
            write(text.into());
            assert!(load(Some(folder.path())).unwrap_err().starts_with(&format!("contra.toml, line {line}: ")));
        }
    }

    #[test]
    fn each_mistake_is_named_with_its_line() {
        for (second_line, cause) in [
            ("relay = []", "unknown field `relay`"),
            ("relays = [\"relay.example\"]", "not a URL"),
            ("relay_token = \u{201C}sesame\u{201D}", "curly quotes"),
            ("relay_certificate = 'missing.pem'", "can't read the relay_certificate"),
            ("relays = 'https://[::1]'", "needs a host name"),
            ("lookup = 5", "not a URL"),
            ("host_address = \"10.0.0.1\"", "address and port"),
            ("relays = \"https://relay.example\"", "not on this machine"),
            ("host_address = \"unclosed", "string"),
        ] {
            let message = load_bytes(format!("bind = \"127.0.0.1\"\n{second_line}\n").as_bytes()).unwrap_err();
            assert!(message.starts_with("contra.toml, line 2: ") && message.contains(cause), "{message}");
        }
    }
}
