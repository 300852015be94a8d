//! WebRTC for the transport. A worker can have no peer connection, so the page has them, and each is known by a number.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::Arc,
};

use contra_netplay::transport::{WebRtc, WebRtcConnection, WebRtcInbox};
use wasm_bindgen::prelude::*;

use crate::imports;

thread_local! {
    static LAST_NUMBER: Cell<u32> = const { Cell::new(0) };
    static INBOXES: RefCell<BTreeMap<u32, Arc<WebRtcInbox>>> = const { RefCell::new(BTreeMap::new()) };
}

pub(crate) struct PagesWebRtc;

struct Connection(u32);

impl WebRtc for PagesWebRtc {
    fn connect(&self, makes_offer: bool, inbox: Arc<WebRtcInbox>) -> Box<dyn WebRtcConnection> {
        let number = LAST_NUMBER.get().wrapping_add(1);
        LAST_NUMBER.set(number);
        INBOXES.with_borrow_mut(|inboxes| inboxes.insert(number, inbox));
        imports::open_peer(number, makes_offer);
        Box::new(Connection(number))
    }
}

impl WebRtcConnection for Connection {
    fn handle_signal(&self, signal: &str) {
        imports::signal_peer(self.0, signal);
    }

    fn send(&self, packet: &[u8]) {
        imports::send_to_peer(self.0, packet);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        INBOXES.with_borrow_mut(|inboxes| inboxes.remove(&self.0));
        imports::close_peer(self.0);
    }
}

fn inbox_of(peer: u32) -> Option<Arc<WebRtcInbox>> {
    INBOXES.with_borrow(|inboxes| inboxes.get(&peer).cloned())
}

/// The page's connection to that peer has this for the other end.
#[wasm_bindgen(js_name = takePeerSignal)]
pub fn take_peer_signal(peer: u32, signal: String) {
    if let Some(inbox) = inbox_of(peer) {
        inbox.push_signal(signal);
    }
}

/// This has come over the data channel to that peer.
#[wasm_bindgen(js_name = takePeerPacket)]
pub fn take_peer_packet(peer: u32, packet: Vec<u8>) {
    if let Some(inbox) = inbox_of(peer) {
        inbox.push_packet(packet);
    }
}
