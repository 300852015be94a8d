//! Messages on a stream, each after its length.

use iroh::endpoint::{RecvStream, SendStream};
use serde::{Serialize, de::DeserializeOwned};

use crate::wire;

/// The most bytes in a knock, an answer or a status.
const MAX_GREETING: usize = 8 << 10;

pub(super) async fn write(stream: &mut SendStream, message: &impl Serialize) -> Option<()> {
    let bytes = wire::encode(message);
    stream.write_all(&[&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat()).await.ok()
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

pub(super) async fn read<T: DeserializeOwned>(stream: &mut RecvStream) -> Option<T> {
    wire::decode(&read_bytes(stream, MAX_GREETING).await.ok()?).ok()
}
