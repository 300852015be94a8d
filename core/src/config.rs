//! `contra.toml`, in the frontend's system folder: the settings that need free text.

use std::{
    io::ErrorKind,
    net::{IpAddr, SocketAddr},
    ops::Range,
    path::Path,
};

use contra_netplay::transport::Settings;
use serde::Deserialize;
use toml::{Spanned, Value};
use url::{Host, Url};

/// A misspelt key is an error, since passing over it could send a player to the public relays unasked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    relays: Option<Spanned<Value>>,
    lookup: Option<Spanned<Value>>,
    bind: Option<Spanned<String>>,
    host_address: Option<Spanned<String>>,
    relay_certificate: Option<String>,
}

type Mistake = (Range<usize>, String);

/// An error is a message for the player.
pub(crate) fn load(system_folder: Option<&Path>) -> Result<Settings, String> {
    let Some(folder) = system_folder else { return Ok(Settings::default()) };
    let bytes = match std::fs::read(folder.join("contra.toml")) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(format!("Can't read contra.toml: {error}. Fix or remove it, then try again.")),
    };
    // Notepad may have saved it as UTF-16, or with a byte order mark.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse(&text, folder).map_err(|(span, what)| {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        format!("contra.toml, line {line}: {}. Fix it, then try again.", what.trim().replace('\n', ", "))
    })
}

fn parse(text: &str, folder: &Path) -> Result<Settings, Mistake> {
    let file: File =
        toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
    let mut settings = Settings::default();
    settings.bind = address(file.bind, Some(0), "bind must be an IP address, such as \"0.0.0.0:7845\"")?;
    settings.host_address =
        address(file.host_address, None, "host_address must be an IP address and port, such as \"192.168.1.5:7845\"")?;
    let on_loopback = settings.bind.is_some_and(|bind| bind.ip().is_loopback());
    settings.relays = file.relays.map(|value| urls(&value, on_loopback)).transpose()?;
    settings.lookup = file.lookup.map(|value| urls(&value, on_loopback)).transpose()?;
    settings.relay_certificate = file.relay_certificate.filter(|path| !path.is_empty()).map(|path| folder.join(path));
    settings.identity_folder = Some(folder.join("contra"));
    Ok(settings)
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
        std::fs::write(folder.path().join("contra.toml"), bytes).unwrap();
        load(Some(folder.path()))
    }

    #[test]
    fn a_file_reads_the_same_however_an_editor_saved_it() {
        let text = "# caf\u{e9}\r\nrelays = 'https://relay.example'\r\nlookup = []\r\nbind = \"0.0.0.0\"";
        let marked = format!("\u{FEFF}{text}");
        let latin_1 = text.chars().map(|c| c as u8).collect();
        let utf_16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into(), marked.into_bytes(), latin_1, utf_16] {
            let settings = load_bytes(&bytes).unwrap();
            assert_eq!(settings.relays, Some(vec!["https://relay.example".parse().unwrap()]));
            assert_eq!((settings.lookup, settings.bind), (Some(vec![]), "0.0.0.0:0".parse().ok()));
        }
    }

    #[test]
    fn each_mistake_is_named_with_its_line() {
        for (second_line, cause) in [
            ("relay = []", "unknown field `relay`"),
            ("relays = [\"relay.example\"]", "not a URL"),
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
