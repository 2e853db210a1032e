//! Clocks through their public API.
#![cfg(test)]

mod definition;
mod identity;
mod restore;
mod time;

use savestone_clock::{Clock, ClockHost, Rate, SavedClocks};

fn at(time: u64) -> Clock {
    let mut clock = Clock::new(Rate::default());
    clock.state.set_time(time);
    clock
}

fn host(clocks: impl IntoIterator<Item = Clock>) -> ClockHost {
    let mut host = ClockHost::new();
    for clock in clocks {
        host.bind(clock).unwrap();
    }
    host
}

/// A save that has been through JSON.
fn save(host: &ClockHost) -> SavedClocks {
    serde_json::from_str(&serde_json::to_string(&host.save().0).unwrap()).unwrap()
}

/// In order of id.
fn times(host: &ClockHost) -> Vec<u64> {
    host.clocks().map(|clock| clock.state.time()).collect()
}
