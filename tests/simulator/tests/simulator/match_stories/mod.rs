//! What a match promises about input, delay, lost links, elections and spectators, frame by frame.

mod checker;
mod delay;
mod hostile;
mod large_states;
mod parties;
mod saves;
mod setup;
mod slowness;
mod two_players;
