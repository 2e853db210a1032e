//! Slots that open after the app has started.

use std::future::poll_fn;
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::task::Poll;

use bevy_app::{App, AppExit};
use savestone_bevy::{Error, SavestonePlugin, Slots};
use savestone_disk::SimDisk;

use crate::game::*;

/// A game whose slots open when the sender says so, through a future that is not `Send`.
fn waiting() -> (App, Sender<Result<Slots, Error>>) {
    let (sender, receiver) = channel();
    let open = move || {
        let receiver = Rc::new(receiver);
        poll_fn(move |_| receiver.try_recv().map_or(Poll::Pending, Poll::Ready))
    };
    (game_with(SavestonePlugin::opening(open)), sender)
}

#[test]
fn requests_wait_until_the_slots_are_open() {
    let disk = SimDisk::new();
    let mut earlier = game(&disk);
    earlier.spawn(Tag(3));
    earlier.save().unwrap();

    let (mut app, sender) = waiting();
    app.saves().load_latest();
    app.saves().save("copy");
    (0..5).for_each(|_| app.update());
    assert!(app.saves().is_busy() && app.saves().opened().is_none());
    let error = app.saves().slots().list().unwrap_err();
    assert_eq!(error.to_string(), "the save cannot be read: the saves are still being opened");

    sender.send(Ok(Slots::on(disk))).unwrap();
    app.saved().unwrap();
    assert!(matches!(app.saves().opened(), Some(Ok(()))));
    assert_eq!((app.all::<Tag>(), app.listed().len()), (vec![Tag(3)], 2));
}

#[test]
fn if_they_do_not_open_each_request_says_why() {
    let (mut app, sender) = waiting();
    sender.send(Err(Error::Locked)).unwrap();
    for error in [app.save().unwrap_err(), app.load().unwrap_err()] {
        let cause = "the saves did not open: the folder is locked by another writer";
        assert!(error.to_string().ends_with(cause), "{error}");
    }
    assert!(matches!(app.saves().opened(), Some(Err(Error::Locked))));
}

#[test]
fn an_exit_does_not_wait_for_them_and_reports_the_save_that_is_lost() {
    let (mut app, _sender) = waiting();
    app.saves().save("slot");
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert_eq!(app.should_exit(), Some(AppExit::error()));
}
