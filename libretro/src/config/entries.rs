//! The text of `contra.toml` as keys and values.

use std::{collections::BTreeMap, ops::Range};

use contra_netplay::room::Invite;
use contra_player::notice::ConfigMistake;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

const KEYS: &[&str] =
    &["relays", "relay_token", "relay_certificate", "lookup", "bind", "host_address", "invite", "web_player", "games"];
/// An unknown key that is any longer may be something pasted, and so is not repeated in a notice.
const MAX_NAMED_KEY_LEN: usize = 20;

/// With the bytes of the text that it is about.
pub(super) type Mistake = (Range<usize>, ConfigMistake);

/// Each value that is set, by its key in lower case.
pub(super) struct Entries<'a>(pub(super) BTreeMap<&'static str, Spanned<DeValue<'a>>>);

fn known_key(word: &str) -> Option<&'static str> {
    KEYS.iter().copied().find(|key| key.eq_ignore_ascii_case(word))
}

impl<'a> Entries<'a> {
    /// A misspelt key is a mistake, since passing over it could send a player to the public relays unasked.
    pub(super) fn parse(text: &'a str) -> Result<Self, Mistake> {
        let table = DeTable::parse(text)
            .map_err(|error| (error.span().unwrap_or_default(), ConfigMistake::Syntax(error.message().into())))?;
        let mut written = Vec::from_iter(table.into_inner());
        written.sort_by_key(|(key, _)| key.span().start);
        let mut entries = BTreeMap::new();
        for (word, value) in written {
            let Some(key) = known_key(word.get_ref()) else {
                return Err((word.span(), unknown_key(word.get_ref())));
            };
            if entries.insert(key, value).is_some() {
                return Err((word.span(), ConfigMistake::RepeatedKey(key)));
            }
        }
        Ok(Self(entries))
    }

    /// Without the spaces around it. Blank text counts as none.
    pub(super) fn text(&self, key: &'static str) -> Result<Option<Spanned<&str>>, Mistake> {
        let Some(value) = self.0.get(key) else { return Ok(None) };
        let text = value.get_ref().as_str().ok_or((value.span(), ConfigMistake::NeedsText(key)))?.trim();
        Ok((!text.is_empty()).then(|| Spanned::new(value.span(), text)))
    }

    /// The items of a list, or a single value as a list of one.
    pub(super) fn list(&self, key: &'static str) -> Option<&[Spanned<DeValue<'a>>]> {
        let value = self.0.get(key)?;
        Some(value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| &list[..]))
    }
}

fn unknown_key(word: &str) -> ConfigMistake {
    let is_plain = word.len() <= MAX_NAMED_KEY_LEN && word.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    ConfigMistake::UnknownKey { key: is_plain.then(|| word.into()), known: KEYS }
}

/// Whether that line starts to set the invite.
pub(super) fn starts_invite(line: &str) -> bool {
    line.split(['=', ':']).next().is_some_and(|key| known_key(key.trim()) == Some("invite"))
}

/// A pasted invite may bring line breaks and quotes that TOML doesn't allow. This blanks its lines if the text doesn't
/// parse with them. A line that may have a setting, however badly written, is never blanked.
pub(super) fn without_broken_invite(text: String) -> String {
    /// More than the longest invite has.
    const MAX_PASTED_LEN: usize = 8 << 10;
    if DeTable::parse(&text).is_ok() {
        return text;
    }
    let may_have_setting = |text: &str| {
        let mut keys = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter_map(known_key);
        text.contains('=') || text.contains("://") || keys.any(|key| key != "invite")
    };
    let goes_on_with = |pasted: &str, line: &str| {
        let has_symbols = line.contains(|c: char| c.is_alphanumeric());
        let is_one_word = !line.trim().contains([' ', '\t', ':', '.', '_', '[']);
        let needs_more = || pasted.len() < MAX_PASTED_LEN && pasted.parse::<Invite>().is_err();
        is_one_word && !may_have_setting(line) && (!has_symbols || needs_more())
    };
    let mut pasted: Option<String> = None;
    let mut has_begun = false;
    let blank_if_pasted = |line| {
        pasted = match (pasted.take(), str::split_once(line, '=')) {
            (Some(so_far), _) if goes_on_with(&so_far, line) => Some(so_far + line),
            (_, Some((_, value))) if !has_begun && starts_invite(line) && !may_have_setting(value) => {
                Some(value.into())
            }
            _ => None,
        };
        has_begun |= pasted.is_some();
        if pasted.is_some() { "" } else { line }
    };
    Vec::from_iter(text.lines().map(blank_if_pasted)).join("\n")
}
