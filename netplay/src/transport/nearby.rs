//! Announces a room to the local network, or listens for those that are announced there.

use std::sync::Arc;

use super::{
    Prepare, Purpose,
    endpoint::Endpoints,
    platform::{self, Worker},
    queue::Queue,
};
use crate::room::{Nearby, NearbyRoom, NetFailure, Routes};

/// The frame thread's end. It has a worker only while there is something to do.
#[derive(Default)]
pub(super) struct NearbyHandle {
    wanted: Option<Nearby>,
    running: Option<(Arc<NearbyChannels>, Worker)>,
    /// The last worker, until it has ended. The next doesn't start before then.
    closing: Option<Worker>,
}

struct NearbyChannels {
    stop: Queue<()>,
    /// Only the latest counts.
    rooms: Queue<Vec<NearbyRoom>>,
}

impl NearbyHandle {
    pub(super) fn set(&mut self, wanted: Option<Nearby>) {
        self.wanted = wanted;
        if let Some((channels, worker)) = self.running.take() {
            channels.stop.push_dropping_oldest(());
            self.closing = Some(worker);
        }
    }

    pub(super) fn start_if_wanted(&mut self, prepare: &Prepare) {
        self.closing.take_if(|worker| worker.has_ended());
        if let Some(wanted) = self.wanted.take_if(|_| self.closing.is_none()) {
            let channels = Arc::new(NearbyChannels { stop: Queue::new(1), rooms: Queue::new(1) });
            let work = run(wanted, prepare.clone(), channels.clone());
            // Whatever is wrong with the player's settings is reported when they open or join a room.
            self.running = Some((channels, Worker::spawn(|| work, drop)));
        }
    }

    pub(super) fn poll(&self) -> Option<Vec<NearbyRoom>> {
        self.running.as_ref()?.0.rooms.try_pop()
    }
}

async fn run(wanted: Nearby, prepare: Prepare, channels: Arc<NearbyChannels>) -> Result<(), NetFailure> {
    let setup = prepare(Purpose::Presence).map_err(NetFailure::Setup)?;
    if Endpoints::new(Routes::Lan, &setup.settings, None)?.uses_mdns {
        let own_room = match &wanted {
            Nearby::Look => None,
            Nearby::Show(room) => Some(room),
        };
        tokio::select! {
            () = platform::trade_nearby_rooms(own_room, |rooms| channels.rooms.push_dropping_oldest(rooms)) => {}
            () = channels.stop.pop() => {}
        }
    }
    Ok(())
}
