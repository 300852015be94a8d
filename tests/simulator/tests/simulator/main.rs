//! What Contra promises its players, told as stories in virtual time.

mod match_stories;
mod room_stories;
mod seeds;
