//! The host's page about how many play, who plays which pad, and who may watch.

use contra_netplay::{Name, SEATS, Wiring, wire::Spectators};

use super::{
    action::Action,
    item::{Effect, Item, item, yes_or_no},
    scene::{Connection, RoomScene, SeatRow},
};

pub(super) fn items(room: &RoomScene) -> Vec<Item> {
    let remove = |peer, name: &Name, help| item("Remove", help, Effect::Finish(Action::Remove(peer))).showing(name);
    let guests = room.others().map(|guest| remove(guest.peer, &guest.name, "They can't come back to this room."));
    let watching =
        room.watching.iter().map(|(peer, name)| remove(*peer, name, "A spectator. They can't come back to this room."));
    let free = |(key, name): &_| {
        item("Free the seat", "Stop keeping it.", Effect::Finish(Action::FreeSeat(*key))).showing(name)
    };
    let pads = if room.others().next().is_some() { pads(room) } else { Vec::new() };
    let people = guests.chain(room.expected.iter().map(free)).chain(watching);
    pads.into_iter().chain(people).chain(size(room)).chain(spectators(room.spectators)).collect()
}

fn size(room: &RoomScene) -> [Item; 2] {
    let resize = |label, help, seats: usize| item(label, help, Effect::Do(Action::SetSeats(seats as u8)));
    [
        resize("Add a seat", "Whoever is next up takes it.", room.size + 1)
            .showing(format!("{} now", room.size))
            .only_if(room.rotation.may_add_seat, "A room has four at most."),
        resize("Remove a seat", "If all are taken, the last player sits out.", room.size.saturating_sub(1)).only_if(
            room.rotation.may_remove_seat,
            "A room has two at least, and a player who loses theirs must be let watch.",
        ),
    ]
}

fn pads(RoomScene { seats, wiring, .. }: &RoomScene) -> Vec<Item> {
    let rewire = |label, help: &str, wiring| item(label, help, Effect::Finish(Action::Rewire(wiring)));
    let own_seat = seats.iter().find(|row| row.connection == Connection::Own).map_or(0, |row| row.seat);
    let swap = |other: &SeatRow| {
        let mut swapped = *wiring;
        swapped.0.swap(own_seat, other.seat);
        rewire("Swap seats", "You each play the other's pad.", swapped).showing(other.label())
    };
    let pass = |to: &SeatRow| {
        let alone = Wiring(std::array::from_fn(|seat| if seat == to.seat { 0 } else { SEATS as u8 }));
        rewire("Pass pad 1", "Take turns: one plays, and the others' pads do nothing.", alone).showing(to.label())
    };
    let mut items = match wiring.takes_turns() {
        true => vec![rewire("A pad each", "Stop taking turns.", Wiring::STRAIGHT)],
        false => seats.iter().filter(|row| row.connection != Connection::Own).map(swap).collect(),
    };
    items.extend(
        (*wiring != Wiring::SHARED).then(|| rewire("Share pad 1", "Everyone's presses go to pad 1.", Wiring::SHARED)),
    );
    items.extend(seats.iter().map(pass));
    items
}

fn spectators(now: Spectators) -> [Item; 3] {
    let switch = |label, help, is_on, then| {
        item(label, help, Effect::Do(Action::AllowSpectators(then))).showing(yes_or_no(is_on))
    };
    let Spectators { are_shut_out, may_sit, may_listen } = now;
    [
        switch(
            "Spectators may watch",
            "Anyone with the code can.",
            !are_shut_out,
            Spectators { are_shut_out: !are_shut_out, ..now },
        ),
        switch("They may take a seat", "If one is free.", may_sit, Spectators { may_sit: !may_sit, ..now }),
        switch("They hear voice", "What every player says.", may_listen, Spectators { may_listen: !may_listen, ..now }),
    ]
}
