//! Rooms, saves, friends and replays, as the people at the computers see them.

mod basics;
