//! The transport's set-up, from the site's `config.json` and the player's identity.

use std::sync::Arc;

use contra_edge::read_or_create_identity;
use contra_netplay::transport::{Identity, IrohNetwork, Settings, Setup};
use contra_player::Notice;
use serde::Deserialize;
use url::Url;

use crate::{files::BrowserFiles, web_rtc::PagesWebRtc};

/// What the page has read from `config.json`. A list that is left out means the public services.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Services {
    #[serde(rename_all = "camelCase")]
    Usable { relays: Option<Vec<Url>>, relay_token: Option<String>, lookup: Option<Vec<Url>> },
    /// Why not, for the player. They stay offline, since the site's owner may have meant them to avoid the public services.
    Unusable(String),
}

pub(crate) fn new_network(services: Services, files: BrowserFiles, has_web_rtc: bool) -> IrohNetwork {
    let settings = match services {
        Services::Usable { relays, relay_token, lookup } => {
            Ok(Settings { relays, relay_token, lookup, ..Settings::default() })
        }
        Services::Unusable(why) => Err(why),
    };
    IrohNetwork::new(Arc::new(move |_purpose| {
        let (mut notices, mut files) = (Vec::new(), files);
        let new_secret = rand::random();
        let secret = read_or_create_identity(&mut files, new_secret, &mut notices).unwrap_or_else(|why| {
            notices.push(Notice::TemporaryIdentity(Box::new(why)));
            new_secret
        });
        Ok(Setup {
            settings: settings.clone()?,
            identity: Identity { secret, slot: files.slot, slot_lock: None },
            web_rtc: has_web_rtc.then(|| Arc::new(PagesWebRtc) as _),
            messages: notices.iter().map(Notice::for_browser).collect(),
        })
    }))
}
