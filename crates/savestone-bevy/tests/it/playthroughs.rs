//! New games, failed loads, forks and saves that come faster than the disk writes.

use std::sync::{Arc, Barrier};

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::{Details, Error, LoadOutcome, Loaded, SaveApp, SaveOutcome, WorldRecord};
use savestone_disk::SimDisk;
use savestone_migrate::{Fault, FaultKind, Rules, record};
use serde::{Deserialize, Serialize};

use crate::game::*;

/// Saves and autosaves with each amount of gold.
fn play(app: &mut App, amounts: impl IntoIterator<Item = u64>) {
    for gold in amounts {
        app.insert_resource(Party { gold, members: vec![] });
        app.save().unwrap();
        app.saves().autosave("auto", Details::default());
        app.saved().unwrap();
    }
}

fn gold(app: &App) -> u64 {
    app.world().resource::<Party>().gold
}

fn resume(app: &mut App) -> Result<Loaded, Error> {
    app.saves().load_latest();
    app.answers::<LoadOutcome>().pop().unwrap().result
}

/// The gold in each stored save, in rising order.
fn stored(disk: &SimDisk) -> Vec<u64> {
    let mut app = game(&disk.fork());
    let files = app.saves().slots().files().unwrap().into_iter();
    let mut amounts = Vec::from_iter(files.map(|it| {
        let (record, _) = app.saves().slots().load_from(&it.slot, it.standing).unwrap();
        WorldRecord::restore(record, app.world_mut()).unwrap();
        gold(&app)
    }));
    amounts.sort_unstable();
    amounts
}

const TWO_GAMES: [u64; 10] = [3, 4, 4, 5, 5, 103, 104, 104, 105, 105];

#[test]
fn a_new_game_leaves_the_last_one_with_or_without_a_launch() {
    for is_relaunched in [false, true] {
        let mut disk = SimDisk::new();
        let mut app = game(&disk);
        play(&mut app, 1..=5);
        if is_relaunched {
            disk = disk.fork();
            app = game(&disk);
        } else {
            app.new_game();
        }
        play(&mut app, 101..=105);
        assert_eq!(stored(&disk), TWO_GAMES);
    }
}

#[test]
fn a_new_game_takes_its_turn_among_the_requests_of_one_frame() {
    let mut app = game(&SimDisk::new());
    app.save().unwrap();
    app.saves().save("slot");
    app.saves().new_game();
    app.saves().save("slot");
    let saved =
        Vec::from_iter(app.answers::<SaveOutcome>().into_iter().map(|it| it.result.unwrap()));
    assert_ne!(saved[0].playthrough, saved[1].playthrough);
}

#[test]
fn saves_that_a_tighter_rule_refuses_stay() {
    struct Rich;
    impl Rules<Party> for Rich {
        fn validate(&self, party: &Party) -> Result<(), Fault> {
            (party.gold > 100).then_some(()).ok_or(Fault::new(FaultKind::Invariant, "too poor"))
        }
    }
    let disk = SimDisk::new();
    play(&mut game(&disk), 1..=5);
    let mut patched = game(&disk);
    patched.with_save_rules(Rich);
    assert!(matches!(resume(&mut patched), Err(Error::Invalid(_))));
    patched.new_game();
    play(&mut patched, 101..=105);
    assert_eq!(stored(&disk), TWO_GAMES);
}

#[test]
fn a_fork_is_reported_and_its_other_side_loads() {
    let desktop = SimDisk::new();
    play(&mut game(&desktop), [1]);
    let laptop = desktop.fork();
    laptop.set_identity("laptop");
    for (disk, amounts) in [(&desktop, 101..=110), (&laptop, 201..=203)] {
        let mut app = game(disk);
        resume(&mut app).unwrap();
        play(&mut app, amounts);
    }
    let autosaves = laptop.files().into_iter().filter(|(name, _)| name.starts_with("auto"));
    autosaves.for_each(|(name, bytes)| desktop.put(&name, bytes));

    let mut app = game(&desktop);
    let forks = resume(&mut app).unwrap().file.forks;
    assert_eq!((gold(&app), forks.len()), (110, 1));
    let place: savestone_bevy::Place = forks[0].place.clone();
    app.saves().load_from(place);
    app.answers::<LoadOutcome>().pop().unwrap().result.unwrap();
    assert_eq!(gold(&app), 203);
    play(&mut app, 204..=210);
    assert_eq!((resume(&mut app).unwrap().file.forks, gold(&app)), (vec![], 210));
    assert_eq!(stored(&desktop).iter().filter(|it| **it == 110).count(), 2);
}

#[test]
fn saves_faster_than_the_disk_hold_one_waiting_world_and_are_all_answered() {
    #[record(kind = "counted")]
    #[derive(Resource, Clone, Default, Serialize, Deserialize)]
    struct Counted {
        frame: u32,
        #[serde(skip)]
        copies: Arc<()>,
    }
    let (mut app, copies, gate) = (game(&SimDisk::new()), Arc::new(()), Arc::new(Barrier::new(2)));
    app.save_resource::<Counted>();
    let held = gate.clone();
    drop(app.saves().slots().in_background(move |_| Ok(held.wait())));
    for frame in 1..=100 {
        app.insert_resource(Counted { frame, copies: copies.clone() });
        app.saves().save("slot");
        app.update();
    }
    let captured = Arc::strong_count(&app.world().resource::<Counted>().copies) - 2;
    gate.wait();
    let answers = app.answers::<SaveOutcome>();
    assert_eq!((captured, answers.iter().filter(|it| it.result.is_ok()).count()), (1, 100));
    app.insert_resource(Counted::default()).load().unwrap();
    assert_eq!(app.world().resource::<Counted>().frame, 100);
}
