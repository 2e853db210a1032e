//! Two copies of a folder that pass for one writer, as on a cloned disk.

use std::ops::RangeInclusive;

use savestone_disk::Disk;

use crate::game::{Hero, files, names};
use crate::life::{Run, WAYS, Way};

/// Plays and saves one day in each hour, from `first_hour` on.
fn play_hourly(run: Run, first_hour: u64, days: RangeInclusive<u32>) -> Run {
    days.zip(first_hour..).fold(run, |run, (day, hour)| run.at_hour(hour).play([day]))
}

/// A short evening on one copy and a long one on the other, in either order and as either copy
/// has them after a sync.
fn played_apart(way: Way) -> Vec<Run> {
    let base = Run::first(way).at_hour(1).play(1..=5);
    let evening = |hour, days| base.relaunch().at_hour(hour).resumed(5).play(days);
    let mut synced = Vec::new();
    for (short, long) in [(2, 3), (3, 2)] {
        let (short, long) = (evening(short, 101..=104), evening(long, 201..=220));
        for (here, there) in [(&short, &long), (&long, &short)] {
            let run = here.relaunch().at_hour(4);
            run.sync_from(there, &base);
            synced.push(run);
        }
    }
    synced
}

#[test]
fn the_other_side_stays_whichever_is_played_on_and_for_however_long() {
    for run in WAYS.into_iter().flat_map(played_apart) {
        for stored in run.slots.files().unwrap() {
            let mut run = run.relaunch();
            let day = run.slots.load_from::<Hero>(&stored.slot, stored.standing).unwrap().0.day;
            let other = match day {
                104 => 220,
                220 => 104,
                _ => continue,
            };
            run = run.play([300]);
            for day in 301..=340 {
                run = run.relaunch().at_hour(day.into());
                assert_eq!(run.resume().0, day - 1);
                run = run.play([day]);
            }
            run.assert_keeps(&[other, 340]);
        }
    }
}

#[test]
fn a_side_that_arrives_during_play_stays() {
    for (way, its_hour) in [(Way::Autosave, 2), (Way::Autosave, 4), (Way::Named, 4)] {
        let base = Run::first(way).at_hour(1).play(1..=5);
        let twin = base.relaunch().at_hour(its_hour).resumed(5).play([101]);
        let run = base.relaunch().at_hour(3).resumed(5).play(201..=210);
        // The service lets the twin's file have a name that both have saved under.
        files(&twin.disk).into_iter().for_each(|(name, bytes)| run.disk.put(&name, bytes));
        run.at_hour(5).play(211..=220).assert_keeps(&[101, 220]);
    }
}

#[test]
fn a_side_that_arrives_many_saves_late_stays() {
    let base = Run::first(Way::Autosave).at_hour(1).play(1..=5);
    let twin = base.relaunch().at_hour(10).resumed(5).play([101]);
    let run = play_hourly(base.relaunch().resumed(5), 48, 201..=250).relaunch();
    run.sync_from(&twin, &base);
    run.resumed(250).play(251..=260).assert_keeps(&[101, 260]);
}

#[test]
fn one_machine_that_pauses_and_reloads_sees_no_fork_and_its_files_stay_few_and_small() {
    for way in WAYS {
        let mut run = Run::first(way);
        run.slots.save("camp", &Hero { day: 0 }).unwrap();
        for life in 1..=30 {
            run = run.relaunch();
            assert_eq!(run.slots.load::<Hero>("camp").unwrap().1.forks, []);
            run = play_hourly(run, u64::from(life) * 24, life * 10..=life * 10 + 3);
        }
        assert!(names(&run.disk).len() <= 4, "{:?}", names(&run.disk));
        assert!(files(&run.disk).values().all(|bytes| bytes.len() < 1200));
    }
}

#[test]
fn two_instances_that_take_turns_within_a_minute_each_keep_their_last_save() {
    // Each instance has a disk of its own here, since one disk is one process.
    let share = |from: &Run, to: &Run| {
        files(&to.disk).keys().for_each(|name| to.disk.remove(name).unwrap());
        files(&from.disk).into_iter().for_each(|(name, bytes)| to.disk.put(&name, bytes));
    };
    for way in WAYS {
        let base = Run::first(way).at_hour(1).play(1..=5);
        let [first, second] = [(); 2].map(|()| base.relaunch().at_hour(1).resumed(5));
        for turn in 1..=30 {
            first.save(&Hero { day: 100 + turn });
            share(&first, &second);
            second.save(&Hero { day: 200 + turn });
            share(&second, &first);
            second.assert_keeps(&[100 + turn, 200 + turn]);
        }
        let second = second.play(231..=260);
        second.assert_keeps(&[130, 260]);
        assert!(names(&second.disk).len() <= 10, "{:?}", names(&second.disk));
    }
}
