//! Slots that become available only after the app has started, as they do in a browser.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use bevy_ecs::prelude::*;
use savestone_disk::{Disk, DiskFile, Entry, Lock};
use savestone_slots::{Error, Slots};

/// The slots on their way. It is kept as non-send data, since a browser's futures are not `Send`.
pub(crate) struct Opening(pub(crate) Pin<Box<dyn Future<Output = Result<Slots, Error>>>>);

/// Gives the result of the opening, once. It is polled in every frame, so it needs no waker.
pub(crate) fn poll(world: &mut World) -> Option<Result<Slots, Error>> {
    let opening = world.get_non_send_mut::<Opening>()?.into_inner();
    let Poll::Ready(result) = opening.0.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    else {
        return None;
    };
    world.remove_non_send::<Opening>();
    Some(result)
}

/// Slots that stand in for the real ones. Every use of them fails with `reason`.
pub(crate) fn unavailable(reason: String) -> Slots {
    Slots::on(Unavailable(reason))
}

#[derive(Debug)]
struct Unavailable(String);

impl Unavailable {
    fn refuse<T>(&self) -> io::Result<T> {
        Err(io::Error::other(self.0.clone()))
    }
}

impl Disk for Unavailable {
    fn create(&self, _: &str, _: &[&[u8]]) -> io::Result<()> {
        self.refuse()
    }

    fn write_hint(&self, _: &str, _: &[u8]) -> io::Result<()> {
        self.refuse()
    }

    fn open(&self, _: &str) -> io::Result<Box<dyn DiskFile>> {
        self.refuse()
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        self.refuse()
    }

    fn rename(&self, _: &str, _: &str) -> io::Result<()> {
        self.refuse()
    }

    fn remove(&self, _: &str) -> io::Result<()> {
        self.refuse()
    }

    fn sync(&self) -> io::Result<()> {
        self.refuse()
    }

    fn lock(&self, _: &str) -> io::Result<Lock> {
        self.refuse()
    }
}
