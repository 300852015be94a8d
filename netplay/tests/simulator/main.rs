//! Real sessions in virtual time, over a network that a seed breaks and heals.

mod checker;
mod history;
mod hostile;
mod large_states;
mod machine;
mod network;
mod parties;
mod rooms;
mod seeds;
mod stories;
mod toy;
#[cfg(feature = "voice")]
mod voice;
mod world;
