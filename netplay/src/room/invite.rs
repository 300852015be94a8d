//! One line of text that has a room's code and the way to its host. `docs/formats.md` describes it.

use std::{fmt, net::SocketAddr, str::FromStr};

use data_encoding::BASE32_NOPAD;
use serde::{Deserialize, Serialize};

use crate::{RoomCode, wire};

/// How an invite starts, in capitals and with everything but letters and digits taken out.
const MARK: &str = "CONTRAINVITE";
const FORMAT: char = '1';
/// The body's length is written before it, in this many hexadecimal digits.
const LENGTH_DIGITS: usize = 3;
const CHECKSUM_LEN: usize = 4;

/// What lets a guest join, whatever its own relay settings are.
#[derive(Clone, PartialEq, Eq)]
pub struct Invite {
    /// The room's code.
    pub code: RoomCode,
    /// How to reach the host.
    pub route: Route,
}

/// The way to a room's rendezvous endpoint. Its encoding is a stored format.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    /// The host's direct addresses. There are none if it hides them.
    pub addresses: Vec<SocketAddr>,
    /// The URL of the host's relay.
    pub relay: Option<String>,
    /// The token that the relay asks for, if it is a private one.
    pub relay_token: Option<String>,
    /// A certificate to trust for the relay, as DER.
    pub relay_certificate: Option<Vec<u8>>,
}

/// Text that is not a whole invite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InviteError {
    /// Nothing in it starts like one.
    #[error("it is not an invite, which starts with contra-invite")]
    NotAnInvite,
    /// Its end is missing.
    #[error("the invite is cut off. Copy the whole line")]
    CutOff,
    /// Its checksum is wrong.
    #[error("the invite is damaged. Ask for it again")]
    Damaged,
    /// It is in a file that is too large to search.
    #[error("it is too large for an invite (the limit is 1 MiB)")]
    TooLarge,
    /// Its format is a later one.
    #[error("the invite is from a newer version of Contra. Update yours")]
    Newer,
}

fn checksum(code: RoomCode, route: &[u8]) -> [u8; CHECKSUM_LEN] {
    let hash = blake3::Hasher::new().update(&code.0).update(route).finalize();
    std::array::from_fn(|at| hash.as_bytes()[at])
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let route = wire::encode(&self.route);
        let body = BASE32_NOPAD.encode(&[&route[..], &checksum(self.code, &route)].concat()).to_lowercase();
        write!(f, "contra-invite-{FORMAT}-{}-{:0LENGTH_DIGITS$x}{body}", self.code, body.len())
    }
}

impl FromStr for Invite {
    type Err = InviteError;

    /// Finds the invite among other text. Only its letters and digits count, in either case. With no invite there, a
    /// room's code makes one that has no route.
    fn from_str(text: &str) -> Result<Self, InviteError> {
        let plain: String = text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_uppercase()).collect();
        // The mark may occur in the text around the invite too. The last that parses wins, or else the last one's
        // error.
        let mut attempts: Vec<_> = plain.match_indices(MARK).map(|(at, _)| parse(&plain[at + MARK.len()..])).collect();
        match attempts.iter().rposition(Result::is_ok).or(attempts.len().checked_sub(1)) {
            Some(best) => attempts.swap_remove(best),
            None if plain.len() > "CONTRA".len() && MARK.starts_with(&plain) => Err(InviteError::CutOff),
            None => match RoomCode::find_in(text) {
                Some(code) => Ok(Self { code, route: Route::default() }),
                None => Err(InviteError::NotAnInvite),
            },
        }
    }
}

/// Reads what follows the mark, and ignores any text after the invite's end.
fn parse(mut rest: &str) -> Result<Invite, InviteError> {
    let mut take = |len| {
        let (taken, after) = rest.split_at_checked(len).ok_or(InviteError::CutOff)?;
        rest = after;
        Ok(taken)
    };
    match take(1)?.chars().next() {
        Some(FORMAT) => {}
        Some('2'..='9') => return Err(InviteError::Newer),
        _ => return Err(InviteError::Damaged),
    }
    let code = take(RoomCode::LEN)?.parse().map_err(|_| InviteError::Damaged)?;
    let len = usize::from_str_radix(take(LENGTH_DIGITS)?, 16).map_err(|_| InviteError::Damaged)?;
    let body = BASE32_NOPAD.decode(take(len)?.as_bytes()).map_err(|_| InviteError::Damaged)?;
    let (route, _) =
        body.split_last_chunk().filter(|(route, sum)| **sum == checksum(code, route)).ok_or(InviteError::Damaged)?;
    Ok(Invite { code, route: wire::decode(route).map_err(|_| InviteError::Damaged)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASED: &str =
        "contra-invite-1-K7QM-2XWD-050aeambkabax52khqbczuhi5dqom5c6l3smvwgc6jomv4gc3lqnrss6aigonsxgylnmuaqgaicaokracc3";

    fn sample() -> Invite {
        let route = Route {
            addresses: vec!["192.168.1.5:7845".parse().unwrap()],
            relay: Some("https://relay.example/".into()),
            relay_token: Some("sesame".into()),
            relay_certificate: Some(vec![1, 2, 3]),
        };
        Invite { code: "K7QM-2XWD".parse().unwrap(), route }
    }

    #[test]
    fn the_first_released_invite_reads() {
        assert_eq!(sample().to_string(), RELEASED);
        assert!(RELEASED.parse() == Ok(sample()));
    }

    #[test]
    fn what_a_chat_adds_is_forgiven() {
        let (start, end) = RELEASED.split_at(40);
        for text in [
            format!("  \"{RELEASED}\"\r\n"),
            format!("\u{201C}{start}\r\n> {end}\u{201D}"),
            format!("Here is my Contra invite: `{RELEASED}`, see you at 8"),
            RELEASED.to_uppercase(),
        ] {
            assert!(text.parse() == Ok(sample()), "{text}");
        }
    }

    #[test]
    fn each_fault_is_named() {
        let fault = |text: &str| text.parse::<Invite>().err();
        for len in "contra-i".len()..RELEASED.len() {
            assert_eq!(fault(&RELEASED[..len]), Some(InviteError::CutOff), "{len}");
        }
        assert_eq!(fault(&RELEASED.replace("K7QM", "K7QN")), Some(InviteError::Damaged));
        assert_eq!(fault(&RELEASED.replace("-1-", "-2-")), Some(InviteError::Newer));
        assert_eq!(fault("see you at 8"), Some(InviteError::NotAnInvite));
    }

    #[test]
    fn a_pasted_room_is_an_invite_with_no_route() {
        assert!("Room K7QM-2XWD".parse() == Ok(Invite { route: Route::default(), ..sample() }));
    }
}
