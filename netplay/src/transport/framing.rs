//! Messages on a stream, each after its length.

use iroh::endpoint::{RecvStream, SendStream};
use serde::{Serialize, de::DeserializeOwned};

use crate::wire;

/// The most bytes in a join request, an answer or a friend's status.
const MAX_HANDSHAKE_MESSAGE: usize = 8 << 10;

/// The message as it goes on a stream.
pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    let bytes = wire::encode(message);
    [&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat()
}

/// Gives none if the stream is closed.
pub(super) async fn write(stream: &mut SendStream, message: &impl Serialize) -> Option<()> {
    stream.write_all(&encode(message)).await.ok()
}

pub(super) enum ReadError {
    Closed,
    Oversized,
}

pub(super) async fn read_bytes(stream: &mut RecvStream, limit: usize) -> Result<Vec<u8>, ReadError> {
    let mut len = [0; 4];
    stream.read_exact(&mut len).await.map_err(|_| ReadError::Closed)?;
    let len = u32::from_le_bytes(len) as usize;
    if len > limit {
        return Err(ReadError::Oversized);
    }
    let mut bytes = vec![0; len];
    stream.read_exact(&mut bytes).await.map_err(|_| ReadError::Closed)?;
    Ok(bytes)
}

/// Reads a message of a handshake. Gives none if the stream is closed, or the message is too long or malformed.
pub(super) async fn read<T: DeserializeOwned>(stream: &mut RecvStream) -> Option<T> {
    wire::decode(&read_bytes(stream, MAX_HANDSHAKE_MESSAGE).await.ok()?).ok()
}
