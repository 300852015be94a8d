//! The pages about friends.

use contra_netplay::room::Role;

use super::{
    action::{Action, MenuSetting},
    item::{Effect, Item, Page, item, yes_or_no},
    scene::{PersonRow, PersonStatus, RoomScene, Scene},
};

pub(super) fn friends_item() -> Item {
    item("Friends", "Join or invite a friend with no code.", Effect::Open(Page::Friends))
}

/// A way into each room that a friend has let this player into. Invitations come first.
pub(super) fn friends_rooms(scene: &Scene) -> Vec<Item> {
    let rooms = |are_invitations: bool| {
        scene.people.iter().filter_map(move |PersonRow { key, name, status }| match status {
            PersonStatus::Hosting { title, may_join: true, invites } if *invites == are_invitations => Some(
                item(format!("Join {name}"), title.as_str(), Effect::Do(Action::JoinFriend(*key)))
                    .showing(if *invites { "invites you" } else { "friend" }),
            ),
            _ => None,
        })
    };
    rooms(true).chain(rooms(false)).collect()
}

pub(super) fn friends(scene: &Scene) -> Vec<Item> {
    let help = "While it is on, you and your friends see each other. No one else does.";
    let presence = item("Presence", help, Effect::Do(Action::StepSetting(MenuSetting::Presence)));
    let row = |PersonRow { key, name, status }: &PersonRow| {
        let open = |help: &str| item(name.as_str(), help, Effect::Open(Page::Friend(*key)));
        match status {
            PersonStatus::Met => item(
                name.as_str(),
                "You have played together. Ask them to be friends.",
                Effect::Do(Action::AddFriend(*key)),
            )
            .showing("add"),
            PersonStatus::Asked => open("They have not answered yet.").showing("asked"),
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
        .showing(yes_or_no(room.is_open_to_friends))
}

pub(super) fn friend(scene: &Scene, PersonRow { key, status, .. }: &PersonRow) -> Vec<Item> {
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
        .only_if(!matches!(status, PersonStatus::Offline | PersonStatus::Asked), "They are offline."),
        item("Remove", "You no longer see each other online.", Effect::Finish(Action::RemoveFriend(*key))),
    ]
}
