//! The choices on each page.

use contra_netplay::room::Role;

use super::{
    entry::Field,
    item::{Effect, Item, Page, item},
    scene::{Action, FoundSaveRow, MenuSetting, PersonRow, PersonStatus, ReplayRow, RoomScene, Scene, VoiceScene},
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
            (Self::Front, None) => outside(scene),
            (Self::Front, Some(room)) => inside(scene, room),
            (Self::Seats, Some(room)) if room.role == Role::Host => seating::items(room),
            (Self::Say, Some(_)) => lines(),
            (Self::Voice, Some(room)) => voice(room, &scene.voice),
            (Self::Link, Some(room)) if room.invite.is_some() => {
                vec![item("Done", "A friend scans this with a phone, and plays in its browser.", Effect::Close)]
            }
            (Self::FoundSaves, _) => found_saves(&scene.found_saves),
            (Self::Replays, None) => replays(&scene.replays),
            (Self::Replay(at), None) => scene.replays.get(at).map_or(Vec::new(), replay),
            (Self::Friends, _) => friends(scene),
            (Self::Friend(key), _) => {
                scene.people.iter().find(|other| other.key == key).map_or(Vec::new(), |other| friend(scene, other))
            }
            _ => Vec::new(),
        }
    }
}

fn friends_item() -> Item {
    item("Friends", "Join or invite a friend with no code.", Effect::Open(Page::Friends))
}

fn name_item() -> Item {
    item("Name", "Change what the others call you.", Effect::Enter(Field::Name))
}

fn save_items(scene: &Scene) -> impl Iterator<Item = Item> {
    let help = "Make the match's save yours. A copy of your own is kept.";
    let use_save = scene.may_use_save.then(|| item("Use save", help, Effect::Do(Action::UseSave)));
    let help = "Store the match's save as a file of its own, beside yours.";
    use_save.into_iter().chain(scene.may_keep_save.then(|| item("Keep save", help, Effect::Do(Action::KeepSave))))
}

fn found_saves_item(scene: &Scene) -> Option<Item> {
    let help = "Go on from a save that another core has left.";
    (!scene.found_saves.is_empty()).then(|| item("Other saves", help, Effect::Open(Page::FoundSaves)))
}

fn cheats_off_item(scene: &Scene) -> Option<Item> {
    let help = "Switch off the cheats that came with a state or a match.";
    scene.has_unlisted_cheats.then(|| item("Cheats off", help, Effect::Do(Action::SwitchCheatsOff)))
}

fn outside(scene: &Scene) -> Vec<Item> {
    let play_on = item("Play on", "Go on with the match's game, as the host of its room.", Effect::Do(Action::PlayOn));
    let resume = scene.last_room.map(|(role, code)| {
        let label = match role {
            Role::Host => "Host again",
            Role::Guest => "Join again",
            _ => "Watch again",
        };
        item(label, "Go back to your last room.", Effect::Do(Action::Resume)).showing(code)
    });
    let ways_in = [
        item("Host", "Open a room, and share its code.", Effect::Do(Action::Host)),
        item("Join", "Enter the code of a friend's room.", Effect::EnterCode(Role::Guest)),
        item("Watch", "Enter a room's code, to watch without playing.", Effect::EnterCode(Role::Spectator)),
        friends_item(),
        item("Replays", "Watch your earlier matches of this game.", Effect::Open(Page::Replays)),
    ];
    let background_help = "Add Contra.cfg to RetroArch, so that switching windows stalls no one.";
    let run_in_background = item("Run in background", background_help, Effect::Do(Action::RunInBackground));
    let play_alone = item("Play alone", "L opens this screen again, and so does holding Select + Down.", Effect::Close);
    let rest = [name_item().showing(&scene.name)]
        .into_iter()
        .chain(scene.may_run_in_background.then_some(run_in_background))
        .chain([play_alone]);
    let (offer, other_saves) =
        if scene.offers_found_saves { (found_saves_item(scene), None) } else { (None, found_saves_item(scene)) };
    let first = scene.may_play_on.then_some(play_on).into_iter().chain(offer).chain(resume);
    let help = "Go on alone with a copy of the last match's game.";
    let last_match = scene.may_play_last_match.then(|| item("Play on", help, Effect::Do(Action::PlayOn)));
    first
        .chain(ways_in)
        .chain(last_match)
        .chain(other_saves)
        .chain(cheats_off_item(scene))
        .chain(save_items(scene))
        .chain(rest)
        .collect()
}

fn inside(scene: &Scene, room: &RoomScene) -> Vec<Item> {
    let is_anyone_else_here = room.others().next().is_some() || !room.watching.is_empty();
    let voice = item("Voice", "Talk, set the levels, or mute someone.", Effect::Open(Page::Voice));
    let mut items = match room.role {
        Role::Spectator => vec![
            item("Take a seat", "Stop watching, and play.", Effect::Do(Action::TakeSeat))
                .only_if(room.seats.len() < room.size, "Every seat is taken.")
                .only_if(room.spectators.may_sit && !room.is_locked, "The host lets no spectator take a seat."),
            voice,
        ],
        _ => vec![
            item(
                "Ready",
                "For a start from power-on. To play as the game is, press B.",
                Effect::Do(Action::ToggleReady),
            )
            .showing(if room.is_ready { "yes" } else { "no" }),
            voice,
            item("Say", "Send the others a line.", Effect::Open(Page::Say))
                .only_if(is_anyone_else_here, "No one else is here yet."),
        ],
    };
    if room.is_offered_seat {
        items[0] =
            item("Take a seat", "Leave the game that you played alone, for theirs.", Effect::Do(Action::TakeSeat));
    }
    if let Some(guest) = &room.offered_game {
        items[0] = item(
            "Take game",
            format!("Leave this game, for the one that {guest} played."),
            Effect::Do(Action::TakeGame),
        );
    }
    // In place of another, so that no item moves under the player's thumb as a link comes and goes.
    if room.may_play_on {
        items[0] = item("Play on", "Stop waiting. Whoever is away can drop back in.", Effect::Do(Action::StopWaiting));
    }
    if room.may_take_over {
        let help = "If the host's game has closed: go on with this one, and let them join you.";
        items[2] = item("Take over", help, Effect::Do(Action::TakeOver));
    }
    items.extend([friends_item(), name_item()]);
    if room.role == Role::Host {
        let start = item("Start", "Start everyone from power-on, after a countdown.", Effect::Do(Action::Start));
        items.insert(1, start.only_if(room.may_start, "Starts everyone from power-on, once all are ready."));
        items.extend([
            item("Seats", "Swap seats, take turns, remove someone, or rule on spectators.", Effect::Open(Page::Seats)),
            item("Lock", "A locked room lets no one new in.", Effect::Do(Action::ToggleLock))
                .showing(if room.is_locked { "on" } else { "off" }),
            item("Change game", "Keep this room together while you load another game.", Effect::Do(Action::ChangeGame)),
        ]);
    }
    if scene.web_player.is_some() {
        let link = item("Link", "Show a QR code, for a friend to join in a browser.", Effect::Open(Page::Link));
        items.push(link.only_if(room.invite.is_some(), "The room is not open yet."));
    }
    items.extend(found_saves_item(scene));
    items.extend(cheats_off_item(scene));
    let leaving = match room.role {
        Role::Host if room.others().count() > 1 => "The others play on under a new host.",
        Role::Host => "Close the room, and go on with your own game.",
        _ => "Go back to your own game.",
    };
    items.extend(save_items(scene).chain([item("Leave", leaving, Effect::Do(Action::Leave))]));
    items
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
        Err(why) => item(&row.label, "", Effect::Close).only_if(false, &format!("Can't play it: {why}.")),
    };
    let none = item("None yet", "", Effect::Close).only_if(false, "Each match of this game leaves a replay here.");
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
        .showing(if *is_kept { "yes" } else { "no" }),
    ]
}

fn voice(room: &RoomScene, VoiceScene { settings, is_switched_on, .. }: &VoiceScene) -> Vec<Item> {
    let step = |label, help, setting| item(label, help, Effect::Do(Action::StepSetting(setting)));
    let (mode, meaning) = match settings.policy {
        VoicePolicy::PushToTalk => ("push to talk", "Hold R to talk."),
        VoicePolicy::Open => ("open", "The others hear you whenever you speak. Headphones sound best."),
        VoicePolicy::ListenOnly => ("listen only", "Your microphone stays closed."),
        VoicePolicy::Off => ("off", "You neither talk nor listen."),
    };
    let mut items = vec![
        item("Microphone", "Talk without holding R, until you leave the room.", Effect::Do(Action::ToggleMicrophone))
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

fn friends(scene: &Scene) -> Vec<Item> {
    let help = "While it is on, you and your friends see each other. No one else does.";
    let presence = item("Presence", help, Effect::Do(Action::StepSetting(MenuSetting::Presence)));
    let row = |PersonRow { key, name, status }: &PersonRow| {
        let open = |help: &str| item(name.as_str(), help, Effect::Open(Page::Friend(*key)));
        match status {
            PersonStatus::Met => item(
                name.as_str(),
                "You have played together. Add them as a friend.",
                Effect::Do(Action::AddFriend(*key)),
            )
            .showing("add"),
            PersonStatus::Offline if scene.shows_presence => {
                open("They need presence on, and you as a friend.").showing("offline")
            }
            PersonStatus::Offline => open("Turn presence on to see who is online."),
            PersonStatus::Online { is_invited } => open("").showing(if *is_invited { "invited" } else { "online" }),
            PersonStatus::Hosting { title, invites: true, .. } => open(title.as_str()).showing("invites you"),
            PersonStatus::Hosting { title, .. } => open(title.as_str()).showing(format!("hosting {title}")),
        }
    };
    let presence = presence.showing(if scene.shows_presence { "on" } else { "off" });
    let open_to_friends = scene.room.as_ref().filter(|room| room.role == Role::Host).map(open_to_friends_item);
    [presence].into_iter().chain(open_to_friends).chain(scene.people.iter().map(row)).collect()
}

fn open_to_friends_item(room: &RoomScene) -> Item {
    let help = "Any friend may join this room, and not only those whom you invite.";
    item("Open to friends", help, Effect::Do(Action::OpenToFriends(!room.is_open_to_friends)))
        .showing(if room.is_open_to_friends { "yes" } else { "no" })
}

fn friend(scene: &Scene, PersonRow { key, status, .. }: &PersonRow) -> Vec<Item> {
    let title = if let PersonStatus::Hosting { title, .. } = status { title.as_str() } else { "" };
    let may_invite = scene.room.as_ref().is_none_or(|room| room.role == Role::Host && !room.is_locked);
    vec![
        item("Join", title, Effect::Finish(Action::JoinFriend(*key)))
            .only_if(
                matches!(status, PersonStatus::Hosting { may_join: true, .. }),
                "Ask them to invite you, or to open their room to friends.",
            )
            .only_if(matches!(status, PersonStatus::Hosting { .. }), "They are not hosting."),
        item(
            "Invite",
            "Ask them into your room. One is opened if need be.",
            Effect::Finish(Action::InviteFriend(*key)),
        )
        .only_if(may_invite, "Only the host of an unlocked room can invite.")
        .only_if(!matches!(status, PersonStatus::Offline), "They are offline."),
        item("Remove", "You no longer see each other online.", Effect::Finish(Action::RemoveFriend(*key))),
    ]
}
