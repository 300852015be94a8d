//! The keys that a room's code gives, and the proofs that a handshake makes with them and with a player's lasting key.
//!
//! The derivation and the hello never change, so that any release can find any other's room. `docs/wire.md` has both.

use argon2::{Algorithm, Argon2, Params};
use iroh::{PublicKey, SecretKey, Signature};

use super::quic;
use crate::{
    PlayerKey, RoomCode,
    wire::{Hello, Version},
};

const SALT: &[u8] = b"contra room code";
const MEMORY_KIB: u32 = 32 << 10;
const PASSES: u32 = 2;

/// Which end of a connection makes a proof. It is part of the proof, so that the other end can't send the same one
/// back.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Caller = 0,
    Answerer = 1,
}

/// The keys that everyone who knows a room's code has.
pub(super) struct RoomKeys {
    /// The key of the host's rendezvous endpoint.
    pub(super) rendezvous: SecretKey,
    proof: [u8; 32],
}

impl RoomKeys {
    /// Takes about a tenth of a second, and so makes guessing codes slow.
    pub(super) fn derive(code: RoomCode) -> Self {
        let params = Params::new(MEMORY_KIB, PASSES, 1, Some(32)).expect("the parameters are in range");
        let mut secret = [0; 32];
        Argon2::new(Algorithm::Argon2id, argon2::Version::V0x13, params)
            .hash_password_into(&code.0, SALT, &mut secret)
            .expect("the lengths are in range");
        Self {
            rendezvous: SecretKey::from_bytes(&blake3::derive_key("contra rendezvous key", &secret)),
            proof: blake3::derive_key("contra proof key", &secret),
        }
    }

    /// The hello that `side` sends on this connection.
    pub(super) fn hello(&self, connection: &quic::Connection, side: Side, version: Version) -> Option<Hello> {
        let proof = blake3::keyed_hash(&self.proof, &challenge(connection, side)?);
        Some(Hello { version, proof: proof.into() })
    }

    /// Whether this hello from `side` shows that it knows the room's code.
    pub(super) fn is_proved_by(&self, hello: &Hello, connection: &quic::Connection, side: Side) -> bool {
        let expected = self.hello(connection, side, hello.version);
        // `Hash` compares in constant time.
        expected.is_some_and(|expected| blake3::Hash::from(hello.proof) == blake3::Hash::from(expected.proof))
    }
}

/// Shows that the holder of a lasting key is `side` on this connection, whose endpoints have throwaway keys.
pub(super) fn sign(key: &SecretKey, connection: &quic::Connection, side: Side) -> Option<Vec<u8>> {
    Some(key.sign(&challenge(connection, side)?).to_bytes().to_vec())
}

/// Whether the holder of `key` made this signature with [`sign`].
pub(super) fn is_signed_by(key: PlayerKey, signature: &[u8], connection: &quic::Connection, side: Side) -> bool {
    let Ok(signature) = signature.try_into().map(Signature::from_bytes) else { return false };
    let Ok(key) = PublicKey::from_bytes(&key.0) else { return false };
    challenge(connection, side).is_some_and(|challenge| key.verify(&challenge, &signature).is_ok())
}

/// What a proof covers: a secret of this TLS session, so that the proof is of no use on another, and then the side.
fn challenge(connection: &quic::Connection, side: Side) -> Option<Vec<u8>> {
    let mut binding = [0; 32];
    connection.export_keying_material(&mut binding, b"contra binding", b"").ok()?;
    Some([&binding[..], &[side as u8]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_leads_to_the_same_room_in_every_release() {
        let keys = RoomKeys::derive("K7QM-2XWD".parse().unwrap());
        assert_eq!(
            keys.rendezvous.public().to_string(),
            "d07cdb367ce06888a520d833b553d3d249c82881a906070910efb25a66cc3db3"
        );
        assert_eq!(
            blake3::Hash::from(keys.proof).to_string(),
            "5b7cd4e022dfd5272aec9efd89973fd975714f6cd3f34cbe26f9d57b8e467969"
        );
    }
}
