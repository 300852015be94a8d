//! What Contra promises its players, told as stories in virtual time.

mod room_stories;
