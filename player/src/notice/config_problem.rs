//! What can be wrong with `contra.toml`. Notices get into logs, and the file has addresses, a token and an invite, so none
//! of these has a value from it.

/// What is wrong with `contra.toml`. Each `String` alone is the system's error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the English for each says it")]
pub enum ConfigProblem {
    /// There is one at a path that is not read, in the save folder or else in the system folder.
    Misplaced {
        is_in_save_folder: bool,
        path: String,
    },
    /// Two files could be it, and the one that is not read has a setting that the other lacks.
    TwoFiles {
        read: String,
        unread: String,
    },
    CantRead(String),
    TooLarge,
    NotText,
    /// Lines count from 1.
    Line(usize, ConfigMistake),
    /// The only one that doesn't keep the player offline.
    TokenWithoutRelays,
}

/// What is wrong with one line of `contra.toml`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the English for each says it")]
pub enum ConfigMistake {
    CurlyQuotes,
    /// With the TOML parser's words, which quote nothing from the file.
    Syntax(String),
    UnknownKey {
        /// Only if it is a plain word, and so can't be something pasted.
        key: Option<String>,
        known: &'static [&'static str],
    },
    RepeatedKey(&'static str),
    NeedsText(&'static str),
    BadBind,
    BadWebPlayer,
    BadHostAddress,
    BadUrl {
        key: &'static str,
        /// Its place in the list, from 1.
        entry: usize,
        fault: UrlFault,
    },
    CantReadCertificate(String),
    CertificateTooLarge,
}

/// Why a relay's or a lookup service's URL can't be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the English for each says it")]
pub enum UrlFault {
    NotHttp,
    TlsToBareIpv6,
    BeyondLoopback,
}
