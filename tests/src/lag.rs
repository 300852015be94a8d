//! How long a press takes to show.

use crate::{
    network::{GUEST, HOST},
    player::Run,
};

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

/// From the start of the run that a press is fed to, until the end of the run that shows it.
pub fn lag_ms(presser: &[Run], watcher: &[Run], seat: usize) -> f64 {
    let lag = |pair: &[Run]| {
        let (flipped, press) = (pair[0].fed ^ pair[1].fed, pair[1]);
        let shows = |runs: &&[Run]| {
            runs[1].ended > press.began
                && (runs[0].seen[seat] ^ runs[1].seen[seat]) & flipped & !(runs[1].seen[seat] ^ press.fed) != 0
        };
        Some((watcher.windows(2).find(shows)?[1].ended - press.began).as_secs_f64() * 1000.0)
    };
    median(presser.windows(2).filter_map(lag).collect())
}

/// The lag of a player's own press, for whoever is worse off, and the mean lag of the other's.
pub fn own_and_others_lag_ms(host: &[Run], guest: &[Run]) -> (f64, f64) {
    let own = lag_ms(host, host, HOST).max(lag_ms(guest, guest, GUEST));
    (own, (lag_ms(host, guest, HOST) + lag_ms(guest, host, GUEST)) / 2.0)
}
