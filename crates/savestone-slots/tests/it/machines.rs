//! Two machines that share a folder through a sync service.

use savestone_disk::SimDisk;
use savestone_slots::{Fork, ForkCause, Slots, Standing, Writer};

use crate::game::{BetaHero, Hero, files, names};
use crate::life::{Run, WAYS, Way};

/// Both machines after a sync. Offline, the desktop saved twenty times and then the laptop ten.
fn forked(way: Way) -> [Run; 2] {
    let base = Run::first(way).play(1..=5);
    let desktop = base.relaunch().at_hour(1).resumed(5).play(101..=120);
    let laptop = base.on_machine("laptop").at_hour(2).resumed(5).play(201..=210);
    [(&desktop, &laptop), (&laptop, &desktop)].map(|(here, there)| {
        let synced = here.relaunch().at_hour(3);
        synced.sync_from(there, &base);
        synced
    })
}

fn day_of(run: &Run, fork: &Fork) -> u32 {
    run.slots.load_from::<Hero>(&fork.place.slot, fork.place.standing).unwrap().0.day
}

#[test]
fn the_later_side_loads_and_the_other_is_reported_until_the_player_plays_on() {
    for run in WAYS.into_iter().flat_map(forked) {
        for _ in 0..2 {
            let (day, report) = run.resume();
            let [fork] = &report.forks[..] else { panic!("{report:?}") };
            let other = day_of(&run.relaunch(), fork);
            assert_eq!((day, other, fork.cause), (210, 120, ForkCause::PlayedApart));
        }
        let run = run.play(211..=220).relaunch().resumed(220).play(221..=230);
        run.assert_keeps(&[120, 230]);
    }
}

#[test]
fn the_player_can_take_the_other_side_and_the_later_one_stays() {
    for run in WAYS.into_iter().flat_map(forked) {
        assert_eq!(day_of(&run, &run.resume().1.forks[0]), 120);
        let run = run.play(121..=130).relaunch().resumed(130).play(131..=140);
        run.assert_keeps(&[140, 210]);
    }
}

#[test]
fn a_side_that_arrives_during_play_stays_and_is_reported_at_the_next_load() {
    let base = Run::first(Way::Autosave).play(1..=5);
    let laptop = base.on_machine("laptop").at_hour(1).resumed(5).play(201..=210);
    let desktop = base.relaunch().at_hour(2).resumed(5).play([101]);
    desktop.sync_from(&laptop, &base);
    let desktop = desktop.play(102..=110).relaunch();
    let (day, report) = desktop.resume();
    assert_eq!((day, report.forks.len(), day_of(&desktop, &report.forks[0])), (110, 1, 210));
}

#[test]
fn machines_that_take_turns_see_no_fork_and_pile_nothing_up_whatever_their_clocks() {
    for way in WAYS {
        let mut run = Run::first(way).play([0]);
        for (day, (name, hour)) in (0..80).step_by(4).zip([("a", 900), ("b", 1)].iter().cycle()) {
            run = run.on_machine(name).at_hour(*hour).resumed(day).play(day + 1..=day + 4);
        }
        assert!(names(&run.disk).len() <= 4, "{:?}", names(&run.disk));
    }
}

#[test]
fn old_files_that_come_back_are_no_fork_and_go_again() {
    for way in WAYS {
        let old = Run::first(way).play([1]).relaunch().resumed(1).play(2..=5);
        let run = old.on_machine("laptop").resumed(5).play(6..=90).relaunch().resumed(90);
        let run = run.play(91..=95);
        let gone = files(&old.disk).into_iter().filter(|(name, _)| run.disk.get(name).is_none());
        Vec::from_iter(gone).into_iter().for_each(|(name, bytes)| run.disk.put(&name, bytes));
        run.assert_keeps(if way == Way::Named { &[1] } else { &[1, 3, 4, 5] });
        assert!(run.relaunch().resumed(95).play([96]).days().iter().all(|day| *day > 90));
    }
}

#[test]
fn two_machines_never_make_up_the_same_name_even_at_the_same_time() {
    for way in WAYS {
        let base = Run::first(way).play(1..=2);
        let [here, there] = [("desktop", 100), ("laptop", 200)].map(|(name, day)| {
            let run = base.on_machine(name).at_hour(1).play(day..day + 3);
            files(&run.relaunch().play(day + 10..day + 13).disk)
        });
        let mut clashes =
            here.iter().filter(|(name, it)| there.get(*name).is_some_and(|b| b != *it));
        assert!(clashes.all(|(name, _)| name == "slot.sav" || name == "slot.sav.bak"));
    }
}

#[test]
fn a_writer_that_the_game_names_counts_instead_of_the_machine() {
    let disk = SimDisk::new();
    Slots::on(disk.clone()).with_writer("deck").save("start", &Hero { day: 1 }).unwrap();
    for (machine, writer, forks) in [("another", "deck", 0), ("same", "phone", 1)] {
        let play = |machine, writer, slot| {
            let disk = disk.fork();
            disk.set_identity(machine);
            let slots = Slots::on(disk.clone()).with_writer(writer);
            slots.load::<Hero>("start").unwrap();
            slots.save(slot, &Hero { day: 2 }).unwrap();
            disk
        };
        let (here, there) = (play("same", "deck", "here"), play(machine, writer, "there"));
        let bytes = there.get("there.sav").unwrap();
        assert!(!bytes.windows(writer.len()).any(|it| it == writer.as_bytes()));
        here.put("there.sav", bytes);
        let mut report = Slots::on(here.fork()).load::<Hero>("there").unwrap().1;
        report.forks.retain(|fork| fork.place.slot == "here");
        assert_eq!(
            (report.header.lineage.id.writer, report.forks.len()),
            (Writer::named(writer), forks)
        );
    }
}

#[test]
fn new_games_push_out_no_side_of_a_fork_that_has_not_been_reported() {
    let base = Run::first(Way::Autosave).play([1]);
    let laptop = base.on_machine("laptop").resumed(1).play([2]);
    let mut run = base.relaunch().resumed(1).play([3]);
    run.sync_from(&laptop, &base);
    for game in 1..=15 {
        run = run.relaunch().play(game * 100..game * 100 + 5);
    }
    run.assert_keeps(&[2, 3]);
}

#[test]
fn two_machines_do_not_each_remove_another_copy_of_a_save_that_both_keep() {
    let first = Run::first(Way::Named).play([1]);
    // One machine makes day 1 the backup, and another moves it to the history.
    let base = first.relaunch().resumed(1).play([2]);
    let updated = first.on_machine("office");
    updated.slots.load::<BetaHero>("slot").unwrap();
    updated.save(&BetaHero { day: 3, gold: 0 });
    let (name, bytes) = files(&updated.disk).pop_last().unwrap();
    base.disk.put(&name, bytes);

    let new_game = base.on_machine("laptop").play([100]);
    let office = base.on_machine("office");
    office.slots.load_from::<BetaHero>("slot", Standing::Backup).unwrap();
    office.save(&BetaHero { day: 4, gold: 0 });
    assert!([&new_game, &office].iter().all(|run| run.disk.get(&name).is_some()));
    office.sync_from(&new_game, &base);
    office.assert_keeps(&[1, 2, 4, 100]);
}
