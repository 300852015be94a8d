//! Why voice can't work.

/// Voice can't work, for this reason.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct VoiceError(String);

impl VoiceError {
    pub(super) fn from(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
