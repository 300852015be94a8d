//! Which items each page has, and those of the small pages.

use contra_netplay::room::Role;

use super::{
    action::{Action, MenuSetting},
    entry::Field,
    friends_page, games_page,
    item::{Effect, Item, Page, item, remark, yes_or_no},
    outside_page, room_page,
    scene::{FoundSaveRow, Question, ReplayRow, RoomScene, Scene, VoiceScene},
    seating,
};
use crate::settings::VoicePolicy;

pub(super) const PRESET_LINES: [&str; 6] =
    ["One minute", "Again?", "Ready when you are", "Good game!", "Last one for me", "Thanks, bye!"];

impl Page {
    pub(super) fn columns(self, scene: &Scene) -> usize {
        if self == Self::Front && scene.room.is_some() { 2 } else { 1 }
    }

    /// There are none if what the page is about has gone.
    pub(super) fn items(self, scene: &Scene) -> Vec<Item> {
        match (self, &scene.room) {
            (Self::Front, None) => outside_page::front(scene),
            (Self::Front, Some(room)) => room_page::front(scene, room),
            (Self::More, None) => outside_page::more(scene),
            (Self::More, Some(room)) => room_page::more(scene, room),
            (Self::Question, _) => scene.question.as_ref().map_or(Vec::new(), answers),
            (Self::Join, None) => outside_page::join(scene),
            (Self::Games, _) => games_page::all_games(scene),
            (Self::SomeGames(start, end), _) => games_page::some_games(scene, start..end),
            (Self::Proposal, Some(room)) => games_page::proposal(room),
            (Self::GoBack, Some(room)) if room.has_match => room_page::go_back(room),
            (Self::Seats, Some(room)) if room.role == Role::Host => seating::items(room),
            (Self::Say, Some(_)) => lines(),
            (Self::Voice, Some(room)) => voice(room, &scene.voice),
            (Self::Link, Some(room)) if room.invite.is_some() => {
                vec![item("Done", "A friend scans this with a phone, and plays in its browser.", Effect::Close)]
            }
            (Self::FoundSaves, _) => found_saves(&scene.found_saves),
            (Self::Replays, None) => replays(&scene.replays),
            (Self::Replay(at), None) => scene.replays.get(at).map_or(Vec::new(), replay),
            (Self::Friends, _) => friends_page::friends(scene),
            (Self::Friend(key), _) => scene
                .people
                .iter()
                .find(|other| other.key == key)
                .map_or(Vec::new(), |other| friends_page::friend(scene, other)),
            _ => Vec::new(),
        }
    }
}

fn answers(question: &Question) -> Vec<Item> {
    let answer = |label, is_yes| item(label, "", Effect::Do(Action::Answer(question.clone(), is_yes)));
    match question {
        // So that a press too many gives the safe answer.
        Question::LoadState { .. } | Question::PlayReplay => vec![answer("No", false), answer("Yes", true)],
        Question::Friend(..) | Question::Presence | Question::GoBack(..) => {
            vec![answer("Yes", true), answer("No", false)]
        }
    }
}

fn found_saves(rows: &[FoundSaveRow]) -> Vec<Item> {
    let row = |(at, FoundSaveRow { name, age, problem }): (usize, &FoundSaveRow)| {
        let help = "Restart from a copy of it. Your own save is kept in contra/saves.";
        let choice = item(name, help, Effect::Finish(Action::UseFoundSave(at))).showing(age);
        match problem {
            Some(problem) => choice.only_if(false, &format!("It {problem}.")),
            None => choice,
        }
    };
    rows.iter().enumerate().map(row).collect()
}

fn replays(rows: &[ReplayRow]) -> Vec<Item> {
    let row = |(at, row): (usize, &ReplayRow)| match &row.contents {
        Ok((length, players)) => item(&row.label, players, Effect::Open(Page::Replay(at)))
            .showing(format!("{}{length}", if row.is_kept { "kept  " } else { "" })),
        Err(why) => remark(&row.label, format!("Can't play it: {why}.")),
    };
    let none = remark("None yet", "Each match of this game leaves a replay here.");
    if rows.is_empty() { vec![none] } else { rows.iter().enumerate().map(row).collect() }
}

fn replay(ReplayRow { path, is_kept, .. }: &ReplayRow) -> Vec<Item> {
    vec![
        item("Play", "It never touches your save.", Effect::Do(Action::PlayReplay(path.clone()))),
        item(
            "Keep",
            "The oldest replays make way for new ones, unless they are kept.",
            Effect::Do(Action::ToggleKeep(path.clone())),
        )
        .showing(yes_or_no(*is_kept)),
    ]
}

fn voice(room: &RoomScene, VoiceScene { settings, is_switched_on, .. }: &VoiceScene) -> Vec<Item> {
    let step = |label, help, setting| item(label, help, Effect::Do(Action::StepSetting(setting)));
    let (mode, meaning) = match settings.policy {
        VoicePolicy::PushToTalk => ("push to talk", "Hold R (W key) to talk."),
        VoicePolicy::Open => ("open", "The others hear you whenever you speak. Headphones sound best."),
        VoicePolicy::ListenOnly => ("listen only", "Your microphone stays closed."),
        VoicePolicy::Off => ("off", "You neither talk nor listen."),
    };
    let mut items = vec![
        item(
            "Microphone",
            "Talk without holding R (W key), until you leave the room.",
            Effect::Do(Action::ToggleMicrophone),
        )
        .showing(if *is_switched_on || settings.policy == VoicePolicy::Open { "on" } else { "off" })
        .only_if(settings.policy == VoicePolicy::PushToTalk, "This switch is for push to talk.")
        .only_if(room.role != Role::Spectator, "Spectators only listen, if the host allows it."),
        step("Mode", meaning, MenuSetting::VoicePolicy).showing(mode),
        step("Gain", "Speak, and aim for the gold part of the meter.", MenuSetting::MicrophoneGain)
            .showing(format!("{:+} dB", settings.gain_db)),
        step("Volume", "How loud the others are to you.", MenuSetting::VoiceVolume)
            .showing(format!("{}%", settings.volume_percent)),
    ];
    items.extend(room.others().map(|other| {
        item(format!("Mute {}", other.name), "Only you stop hearing them.", Effect::Do(Action::ToggleMute(other.peer)))
            .showing(if other.is_muted { "on" } else { "off" })
    }));
    items
}

fn lines() -> Vec<Item> {
    let preset = |line: &str| item(line, "", Effect::Finish(Action::Say(line.to_owned().into())));
    PRESET_LINES.into_iter().map(preset).chain([item("Type a line", "", Effect::Enter(Field::Line))]).collect()
}
