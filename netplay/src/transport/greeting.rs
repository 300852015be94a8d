//! The keys that a code gives, and the start of every connection.

use argon2::{Algorithm, Argon2, Params};
use iroh::{
    PublicKey, SecretKey, Signature,
    endpoint::{Connection, RecvStream},
};

use super::{Refusal, Role};
use crate::{
    PlayerKey, RoomCode,
    wire::{Hello, Version},
};

/// With the derivation below, this never changes, so that any release can find any other's room.
pub const ALPN: &[u8] = b"contra";
const SALT: &[u8] = b"contra room code";
const MEMORY_KIB: u32 = 32 << 10;
const PASSES: u32 = 2;

/// What knowing a room's code amounts to.
pub struct RoomKeys {
    /// The rendezvous endpoint's.
    pub rendezvous: SecretKey,
    proof: [u8; 32],
}

impl RoomKeys {
    /// Takes about a tenth of a second, and so makes guessing codes slow.
    pub fn derive(code: RoomCode) -> Self {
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

    /// The hello that `role` sends on this connection.
    pub fn hello(&self, connection: &Connection, role: Role, version: Version) -> Option<Hello> {
        let mut hasher = blake3::Hasher::new_keyed(&self.proof);
        hasher.update(&Self::vouched(connection, role)?);
        Some(Hello { version, proof: hasher.finalize().into() })
    }

    /// A lasting key's word that it is `role` on this connection.
    pub fn vouch(key: &SecretKey, connection: &Connection, role: Role) -> Option<Vec<u8>> {
        Some(key.sign(&Self::vouched(connection, role)?).to_bytes().to_vec())
    }

    fn vouched(connection: &Connection, role: Role) -> Option<Vec<u8>> {
        Some([&Self::binding(connection)?[..], &[u8::from(role == Role::Host)]].concat())
    }

    /// A secret of this TLS session. What is bound to it is of no use on another.
    fn binding(connection: &Connection) -> Option<[u8; 32]> {
        let mut binding = [0; 32];
        connection.export_keying_material(&mut binding, b"contra binding", b"").ok()?;
        Some(binding)
    }

    /// Reads the hello of the peer, whose role is `role`. Gives its version if it knows the code.
    pub(super) async fn read_hello(
        &self,
        connection: &Connection,
        role: Role,
        stream: &mut RecvStream,
    ) -> Option<Version> {
        let mut bytes = [0; Hello::LEN];
        stream.read_exact(&mut bytes).await.ok()?;
        let hello = Hello::decode(&bytes).ok()?;
        let expected = self.hello(connection, role, hello.version)?;
        // `Hash` compares in constant time.
        (blake3::Hash::from(hello.proof) == blake3::Hash::from(expected.proof)).then_some(hello.version)
    }
}

pub(super) fn mismatch(ours: Version, theirs: Version) -> Option<Refusal> {
    (ours != theirs).then_some(if theirs < ours { Refusal::TheirsIsOlder } else { Refusal::OursIsOlder })
}

pub(super) fn is_vouched(key: PlayerKey, signature: &[u8], connection: &Connection, role: Role) -> Option<()> {
    let signature = Signature::from_bytes(signature.try_into().ok()?);
    PublicKey::from_bytes(&key.0).ok()?.verify(&RoomKeys::vouched(connection, role)?, &signature).ok()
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
