//! Rooms, saves, friends and replays, as the people at the computers see them.

mod basics;
mod commands;
mod desyncs;
mod feel;
mod files;
mod finding_a_room;
mod four_players;
mod friends;
mod interruptions;
mod leaving;
mod light_gun;
mod notices;
mod owners_save;
mod parties;
mod pauses;
mod replays;
mod reunions;
mod room_screen;
mod rules;
mod run_ahead;
mod saves;
mod spectators;
mod states;
mod steps;
mod succession;
