//! The site at which Contra plays in a browser, and links into rooms through it.

use std::str::FromStr;

use contra_netplay::room::{Invite, Route};
use qrcodegen::{Mask, QrCode, QrCodeEcc, QrSegment, Version};

const MAX_ADDRESS_LEN: usize = 200;
/// It has 81 squares to a side, which at two pixels each just fit the room screen.
const LARGEST_QR_VERSION: u8 = 16;
/// Trying all eight would take milliseconds, and an invite is too random for one to be much better than another.
const QR_MASK: u8 = 2;

/// The site's address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WebPlayer(String);

/// Text that is not the address of a page.
#[derive(Debug, PartialEq, Eq)]
pub struct NotAWebAddress;

impl FromStr for WebPlayer {
    type Err = NotAWebAddress;

    /// A fragment is dropped, so a link to an old room will do.
    fn from_str(text: &str) -> Result<Self, NotAWebAddress> {
        let address = text.split('#').next().unwrap_or(text);
        let (scheme, rest) = address.split_once("://").ok_or(NotAWebAddress)?;
        let is_web = ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
        let is_one_word = !rest.is_empty() && !rest.contains(|c: char| c.is_whitespace() || c.is_control());
        (is_web && is_one_word && address.len() <= MAX_ADDRESS_LEN).then(|| Self(address.into())).ok_or(NotAWebAddress)
    }
}

impl WebPlayer {
    /// The invite is in the fragment, which a browser sends to no server. The link is itself an invite, since one is found
    /// among any other text.
    pub fn link(&self, invite: &Invite) -> String {
        format!("{}#{invite}", self.0)
    }

    /// The link as rows of squares, where true is dark. If it is too long, it goes without what a browser has no use for:
    /// first the relay's certificate, and then the host's addresses.
    pub fn qr_code(&self, invite: &Invite) -> Option<Vec<Vec<bool>>> {
        let without_certificate = Route { relay_certificate: None, ..invite.route.clone() };
        let relay_alone = Route { addresses: Vec::new(), ..without_certificate.clone() };
        let code = [invite.route.clone(), without_certificate, relay_alone].into_iter().find_map(|route| {
            // Capitals take a third less space.
            let capitals = Invite { code: invite.code, route }.to_string().to_uppercase();
            let parts =
                [QrSegment::make_bytes(format!("{}#", self.0).as_bytes()), QrSegment::make_alphanumeric(&capitals)];
            let (largest, mask) = (Version::new(LARGEST_QR_VERSION), Some(Mask::new(QR_MASK)));
            QrCode::encode_segments_advanced(&parts, QrCodeEcc::Low, Version::MIN, largest, mask, true).ok()
        })?;
        let row = |y| (0..code.size()).map(|x| code.get_module(x, y)).collect();
        Some((0..code.size()).map(row).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite(certificate_len: usize) -> Invite {
        let relay = Some("https://relay.example/".into());
        let route = Route { relay, relay_certificate: Some(vec![7; certificate_len]), ..Route::default() };
        Invite { code: "K7QM-2XWD".parse().unwrap(), route }
    }

    #[test]
    fn a_link_is_an_invite_whatever_the_site_is_called() {
        for address in ["https://example.org/contra/", "HTTP://contra-invite.example/?contra-invite-1#old"] {
            let link = address.parse::<WebPlayer>().unwrap().link(&invite(3));
            assert!(link.parse() == Ok(invite(3)) && link.matches('#').count() == 1, "{link}");
        }
        for mistake in ["example.org", "ftp://example.org", "https://", "https://example.org/my site"] {
            assert_eq!(mistake.parse::<WebPlayer>(), Err(NotAWebAddress));
        }
    }

    #[test]
    fn a_long_certificate_is_left_out_of_the_qr_code() {
        let site: WebPlayer = "https://example.org/".parse().unwrap();
        let [short, long, too_long] = [3, 300, 800].map(|len| site.qr_code(&invite(len)).unwrap().len());
        assert!(too_long <= short && short < long && long <= 81, "{short}, {long}, {too_long}");
    }
}
