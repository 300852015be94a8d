//! What each value in `contra.toml` means.

use std::{
    io::ErrorKind,
    net::{IpAddr, SocketAddr},
    path::{Path, PathBuf},
};

use contra_library::file_access;
use contra_netplay::transport::Settings;
use contra_player::{
    WebPlayer,
    notice::{ConfigMistake, UrlFault},
    storage::{MAX_TEXT_LEN, decode_text},
};
use toml::{Spanned, de::DeValue};
use url::{Host, Url};

use super::entries::{Entries, Mistake};

/// The name of a certificate's file starts from `folder`.
pub(super) fn settings(entries: &Entries<'_>, folder: &Path) -> Result<Settings, Mistake> {
    // These three are read when a game is loaded, where a mistake would pass unnoticed.
    entries.text("invite")?;
    web_player(entries)?;
    game_folders(entries, folder)?;
    let bind = address(entries.text("bind")?, Some(0), ConfigMistake::BadBind)?;
    let on_loopback = bind.is_some_and(|bind| bind.ip().is_loopback());
    Ok(Settings {
        bind,
        host_address: address(entries.text("host_address")?, None, ConfigMistake::BadHostAddress)?,
        relays: urls(entries, "relays", on_loopback)?,
        lookup: urls(entries, "lookup", on_loopback)?,
        relay_certificate: entries.text("relay_certificate")?.map(|value| certificate(&value, folder)).transpose()?,
        relay_token: entries.text("relay_token")?.map(|token| token.into_inner().into()),
    })
}

/// Without the key, it is the site that this build was made for, if any. A blank value turns links off.
pub(super) fn web_player(entries: &Entries<'_>) -> Result<Option<WebPlayer>, Mistake> {
    if !entries.0.contains_key("web_player") {
        return Ok(option_env!("CONTRA_WEB_PLAYER").and_then(|address| address.parse().ok()));
    }
    let parse = |value: Spanned<&str>| value.get_ref().parse().map_err(|_| (value.span(), ConfigMistake::BadWebPlayer));
    entries.text("web_player")?.map(parse).transpose()
}

/// One folder, or a list of them. Each starts from `folder`, or after `~` from the home folder.
pub(super) fn game_folders(entries: &Entries<'_>, folder: &Path) -> Result<Vec<PathBuf>, Mistake> {
    let mut folders = Vec::new();
    for item in entries.list("games").unwrap_or_default() {
        let text = item.get_ref().as_str().ok_or((item.span(), ConfigMistake::NeedsText("games")))?.trim();
        match Path::new(text).strip_prefix("~").ok().zip(std::env::home_dir()) {
            Some((rest, home)) => folders.push(home.join(rest)),
            None if text.is_empty() => {}
            None => folders.push(folder.join(text)),
        }
    }
    Ok(folders)
}

/// The PEM text itself, or the name of a file that has it.
fn certificate(value: &Spanned<&str>, folder: &Path) -> Result<String, Mistake> {
    if value.get_ref().contains("-----BEGIN") {
        return Ok(value.get_ref().lines().map(|line| line.trim().to_owned() + "\n").collect());
    }
    match file_access::read_whole(&folder.join(value.get_ref()), MAX_TEXT_LEN) {
        Ok(bytes) => Ok(decode_text(&bytes)),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            Err((value.span(), ConfigMistake::CertificateTooLarge))
        }
        Err(error) => Err((value.span(), ConfigMistake::CantReadCertificate(error.to_string()))),
    }
}

fn address(
    value: Option<Spanned<&str>>,
    default_port: Option<u16>,
    mistake: ConfigMistake,
) -> Result<Option<SocketAddr>, Mistake> {
    let Some(value) = value else { return Ok(None) };
    let text = value.get_ref().to_ascii_lowercase().replace("localhost", "127.0.0.1");
    let with_default_port = || Some(SocketAddr::new(text.parse::<IpAddr>().ok()?, default_port?));
    text.parse().ok().or_else(with_default_port).map(Some).ok_or((value.span(), mistake))
}

/// One URL, or a list of them.
fn urls(entries: &Entries<'_>, key: &'static str, on_loopback: bool) -> Result<Option<Vec<Url>>, Mistake> {
    let Some(items) = entries.list(key) else { return Ok(None) };
    let parse = |(entry, item): (usize, &Spanned<DeValue<'_>>)| {
        url(item.get_ref(), on_loopback).map_err(|fault| (item.span(), ConfigMistake::BadUrl { key, entry, fault }))
    };
    (1..)
        .zip(items)
        .filter(|(_, item)| item.get_ref().as_str() != Some(""))
        .map(parse)
        .collect::<Result<_, _>>()
        .map(Some)
}

fn url(item: &DeValue<'_>, on_loopback: bool) -> Result<Url, UrlFault> {
    let parsed = item.as_str().and_then(|text| Url::parse(text).ok());
    let url = parsed.filter(|url| ["http", "https"].contains(&url.scheme())).ok_or(UrlFault::NotHttp)?;
    let is_local = match url.host() {
        Some(Host::Ipv6(_)) if url.scheme() == "https" => return Err(UrlFault::TlsToBareIpv6),
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if on_loopback && !is_local { Err(UrlFault::BeyondLoopback) } else { Ok(url) }
}
