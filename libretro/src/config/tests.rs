use std::fs;

use contra_netplay::room::{Invite, Route};
use contra_player::storage::MAX_TEXT_LEN;
use tempfile::TempDir;

use super::*;

/// A frontend's two folders.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with_config(content: impl AsRef<[u8]>) -> Self {
        let home = Self::new();
        home.write("system/contra.toml", content);
        home
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
    }

    fn folders(&self) -> Folders {
        Folders { system: Some(self.0.path().join("system")), save: Some(self.0.path().join("saves")) }
    }

    fn load(&self) -> Result<Settings, ConfigProblem> {
        load(&self.folders())
    }

    /// What the player is told, in place of a room and in place of presence.
    fn refusal(&self) -> String {
        let [room, presence] = [Purpose::Room, Purpose::Presence].map(|purpose| prepare(self.folders())(purpose).err());
        assert_eq!(room, presence);
        room.expect("it is refused")
    }
}

fn sample_invite() -> String {
    let route = Route { addresses: vec!["192.168.1.5:7845".parse().unwrap()], ..Route::default() };
    Invite { code: "K7QM-2XWD".parse().unwrap(), route }.to_string()
}

#[test]
fn a_file_reads_the_same_however_an_editor_saved_it_and_in_any_letter_case() {
    let text = "# caf\u{e9}\r\nrelays = 'https://relay.example'\r\nlookup = []\r\nbind = \"0.0.0.0\"";
    let marked = format!("\u{FEFF}{text}");
    let latin_1 = text.chars().map(|c| c as u8).collect();
    let little_endian = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let capitals = [text.to_uppercase().into(), text.replace("relays", "Relays").into()];
    for bytes in [text.into(), marked.into_bytes(), latin_1, little_endian, big_endian].into_iter().chain(capitals) {
        let settings = Home::with_config(bytes).load().unwrap();
        assert_eq!(settings.relays, Some(vec!["https://relay.example".parse().unwrap()]));
        assert_eq!((settings.lookup, settings.bind), (Some(vec![]), "0.0.0.0:0".parse().ok()));
    }
    let unmarked = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(Home::with_config(unmarked).load(), Err(ConfigProblem::NotText));
}

#[test]
fn a_hidden_ending_or_a_capital_in_the_name_is_forgiven_and_the_right_name_wins() {
    let home = Home::new();
    for (port, name) in (1..).zip(["contra.toml.toml", "contra.toml.txt", "Contra.toml", "contra.toml"]) {
        home.write(&format!("system/{name}"), format!("bind = '127.0.0.1:{port}'"));
        assert_eq!(home.load().unwrap().bind.unwrap().port(), port);
    }
    home.write("system/contra.toml.txt", "relays = []");
    assert!(home.refusal().starts_with("contra.toml.txt has settings that are not read"));
}

#[test]
fn a_file_in_one_of_contras_own_folders_or_in_the_save_folder_keeps_the_player_offline() {
    for (path, words) in [
        ("system/contra/contra.toml", "contra/contra.toml in the system folder is misplaced"),
        ("system/contra/Contra.toml.txt", "contra/Contra.toml.txt in the system folder is misplaced"),
        ("system/Contra/contra.toml", "Contra/contra.toml in the system folder is misplaced"),
        ("saves/contra/contra.toml", "contra/contra.toml in the save folder is misplaced"),
        ("saves/contra.toml", "contra.toml in the save folder is misplaced"),
    ] {
        for home in [Home::new(), Home::with_config("")] {
            home.write(path, "relays = []");
            assert!(home.refusal().starts_with(words) && invite(&home.folders()).is_err(), "{path}");
        }
    }
    let home = Home::new();
    home.write("contra/contra.toml", "relays = []");
    let folders = Folders { system: Some(home.0.path().join("contra")), save: Some(home.0.path().into()) };
    assert_eq!(load(&folders).unwrap().relays, Some(vec![]), "that is the system folder itself");
}

#[test]
fn a_frontend_may_have_one_folder_for_both() {
    for (text, is_right) in [("relays = []", true), ("relays = [", false)] {
        let home = Home::with_config(text);
        let one_folder = Folders { save: home.folders().system, ..home.folders() };
        assert_eq!((load(&one_folder), home.load().is_ok()), (home.load(), is_right));
    }
}

#[test]
fn a_file_that_is_too_large_or_is_no_file_keeps_the_player_offline() {
    let padded = |len: u64| "relays = []".to_owned() + &"\n".repeat(len as usize - "relays = []".len());
    assert_eq!(Home::with_config(padded(MAX_TEXT_LEN)).load().unwrap().relays, Some(vec![]));
    assert_eq!(Home::with_config(padded(MAX_TEXT_LEN + 1)).load(), Err(ConfigProblem::TooLarge));

    let home = Home::with_config("relay_certificate = 'relay.pem'");
    home.write("system/relay.pem", padded(MAX_TEXT_LEN + 1));
    assert_eq!(home.load(), Err(ConfigProblem::Line(1, ConfigMistake::CertificateTooLarge)));

    let home = Home::new();
    home.write("system/contra.toml/inside", "");
    assert_eq!(home.load(), Err(ConfigProblem::CantRead("is a directory".into())));
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_keeps_the_player_offline() {
    let home = Home::new();
    home.write("system/other", "");
    std::os::unix::fs::symlink("on an unplugged disk", home.0.path().join("system/contra.toml")).unwrap();
    assert!(home.refusal().starts_with("Can't read contra.toml: "));
}

#[test]
fn an_invite_is_forgiven_what_a_chat_did_to_it_and_the_settings_around_it_still_count() {
    let whole = sample_invite();
    let (one, two) = whole.split_at(30);
    for pasted in [
        format!("\"{one}\r\n {two}\""),
        format!("\u{201C}{whole}\u{201D}"),
        format!("\"\"{whole}\"\""),
        format!("\n'{one}\n\n{two}\n'"),
        whole.clone(),
    ] {
        let home = Home::with_config(format!("lookup = []\nInvite = {pasted}\nrelays = []"));
        let Settings { lookup, relays, .. } = home.load().unwrap();
        assert_eq!((lookup, relays), (Some(vec![]), Some(vec![])), "{pasted}");
        assert_eq!(invite(&home.folders()).unwrap().unwrap().parse::<Invite>().unwrap().to_string(), whole);
    }
}

#[test]
fn no_line_is_passed_over_for_being_near_an_invite() {
    let whole = sample_invite();
    for (text, line) in [
        ("invite = one\ntwo\nlookup none".into(), 3),
        ("invite = one\nRelays".into(), 2),
        ("invite = 'one'relays = []".into(), 1),
        (format!("invite = '{whole}' relays: none"), 1),
        (format!("invite = '{whole}'\nrealys"), 2),
        (format!("invite = {whole}\n\nlocalhost"), 3),
    ] {
        assert!(matches!(Home::with_config(&text).load(), Err(ConfigProblem::Line(at, _)) if at == line), "{text}");
    }
}

#[test]
fn each_mistake_is_named_with_its_line_and_without_its_value() {
    for (second_line, cause) in [
        ("relay = ['https://secret']", "unknown key `relay`"),
        ("[network]", "unknown key `network`"),
        ("contra-invite-1-secret = ''", "unknown key. The keys are relays, "),
        ("'10.9.8.7' = ''", "unknown key. "),
        ("Bind = '10.9.8.7'", "bind is set twice"),
        ("relays = ['http://localhost', 'secret.example']", "entry 2 of relays is not a URL"),
        ("relays: https://secret", "not like key = \"value\""),
        ("relay_token = secret", "not like key = \"value\""),
        ("relay_token = 987987987987987987987987", "relay_token must be text"),
        ("relay_token = \u{201C}secret\u{201D}", "curly quotes"),
        ("relay_certificate = 'secret.pem'", "can't read the relay_certificate"),
        ("relays = 'https://[::987]'", "needs a host name"),
        ("web_player = 'secret.example'", "web_player must be"),
        ("lookup = 987", "not a URL"),
        ("invite = 987", "invite must be text"),
        ("host_address = \"10.9.8.7\"", "address and port"),
        ("relays = \"https://secret.example\"", "not on this machine"),
        ("host_address = \"secret", "string"),
    ] {
        let message = Home::with_config(format!("bind = \"127.0.0.1\"\n{second_line}\n")).refusal();
        assert!(message.starts_with("contra.toml, line 2: ") && message.contains(cause), "{message}");
        assert!(["secret", "10.9.8.7", "987"].iter().all(|value| !message.contains(value)), "{message}");
    }
}

#[test]
fn a_token_for_no_relay_is_mentioned() {
    for (text, mentions) in [("relay_token = 'a'", 1), ("relay_token = 'a'\nrelays = 'https://relay.example'", 0)] {
        let home = Home::with_config(text);
        assert_eq!(prepare(home.folders())(Purpose::Room).unwrap().messages.len(), mentions);
    }
}
