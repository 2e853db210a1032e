//! A save pushes out only what it follows from.

use std::time::{Duration, UNIX_EPOCH};

use savestone_migrate::{Fields, StepResult, record};
use savestone_slots::{Details, Error, Fault, FaultKind, Rules, Slots, Standing};
use serde::{Deserialize, Serialize};

use crate::game::{BetaHero, Hero, Settings, assert_fails, autosave, files, listed, names, played};
use crate::life::{Run, WAYS, Way};

#[test]
fn a_new_game_after_a_launch_leaves_the_last_game() {
    for way in WAYS {
        let first = Run::first(way).play(1..=5);
        let second = first.relaunch().play(101..=109);
        second.assert_keeps(&first.days());
        second.relaunch().resumed(109).play(110..=119).assert_keeps(&first.days());
    }
}

#[test]
fn a_new_game_in_the_same_run_leaves_the_last_game() {
    for way in WAYS {
        let run = Run::first(way).play(1..=4);
        let (first, before) = (run.save(&Hero { day: 5 }), run.days());
        run.slots.new_game::<Hero>();
        assert_ne!(run.save(&Hero { day: 100 }).playthrough, first.playthrough);
        run.play(101..=109).assert_keeps(&before);
    }
}

#[test]
fn another_kinds_new_game_and_failed_load_leave_the_playthrough() {
    let run = Run::first(Way::Named);
    let first = run.save(&Hero { day: 1 });
    run.slots.new_game::<Settings>();
    assert_fails!(run.slots.load::<Settings>("settings"), Error::NotFound);
    run.slots.save("settings", &Settings { volume: 1 }).unwrap();
    assert_eq!(run.save(&Hero { day: 2 }).playthrough, first.playthrough);
}

#[test]
fn saves_that_a_tighter_rule_refuses_stay_for_a_later_build() {
    struct OnlyLateDays;
    impl Rules<Hero> for OnlyLateDays {
        fn validate(&self, hero: &Hero) -> Result<(), Fault> {
            (hero.day > 100).then_some(()).ok_or(Fault::new(FaultKind::Invariant, "too early"))
        }
    }
    for way in WAYS {
        let run = Run::first(way).play(1..=5);
        let before = run.days();
        let patched = Slots::on(run.disk.clone()).with_rules(OnlyLateDays);
        assert_fails!(patched.load_latest::<Hero>(), Error::Invalid(_));
        run.play(101..=109).assert_keeps(&before);
    }
}

#[test]
fn saves_of_another_branch_with_the_same_version_stay() {
    #[record(kind = "hero", version = 2, steps = [add_mana])]
    #[derive(Serialize, Deserialize)]
    struct Mage {
        day: u32,
        mana: u32,
    }
    fn add_mana(hero: &mut Fields) -> StepResult {
        hero.insert("mana", 0)
    }
    for way in WAYS {
        let run = Run::first(way);
        (1..=5).for_each(|day| drop(run.save(&BetaHero { day, gold: 0 })));
        let branch = run.relaunch();
        assert_fails!(branch.slots.load_latest::<Mage>(), Error::Invalid(_));
        (101..=109).for_each(|day| drop(branch.save(&Mage { day, mana: 0 })));
        assert_eq!(branch.days(), run.days());
    }
}

#[test]
fn the_save_from_before_a_migration_outlasts_another_game_at_that_version() {
    for way in WAYS {
        let beta = Run::first(way).play(1..=40).relaunch();
        beta.slots.load_latest::<BetaHero>().unwrap();
        (41..=45).for_each(|day| drop(beta.save(&BetaHero { day, gold: 0 })));
        let old = beta.relaunch();
        if way == Way::Named {
            old.slots.overwrite("slot", &Hero { day: 100 }, &Details::default()).unwrap();
        }
        let beta = old.play(101..=105).relaunch();
        beta.slots.load_latest::<BetaHero>().unwrap();
        (106..=110).for_each(|day| drop(beta.save(&BetaHero { day, gold: 0 })));
        beta.assert_keeps(&[40, 45, 105, 110]);
    }
}

#[test]
fn the_save_that_a_play_began_from_outlasts_its_bad_saves() {
    for way in WAYS {
        let run = Run::first(way).play(1..=5).relaunch().resumed(5).play(900..=909);
        let expected: &[u32] = if way == Way::Named { &[5, 908, 909] } else { &[5, 907, 908, 909] };
        assert_eq!(run.days(), expected);
    }
}

#[test]
fn autosaves_of_an_idle_game_write_nothing() {
    let run = Run::first(Way::Autosave).play(1..=3);
    let (last, before) = (listed(&run.slots).remove(0), files(&run.disk));
    for run in [run.relaunch().resumed(3), run] {
        (0..5).for_each(|_| assert_eq!(autosave(&run.slots, 3).unwrap(), last));
        assert_eq!(files(&run.disk), before);
    }
}

#[test]
fn an_unchanged_autosave_is_written_if_continue_would_load_something_else() {
    let run = Run::first(Way::Autosave).play([1]);
    run.slots.save("slot", &Hero { day: 2 }).unwrap();
    run.play([1]).relaunch().resumed(1).assert_keeps(&[1, 2]);
}

#[test]
fn replaying_an_early_save_keeps_the_deepest() {
    for way in WAYS {
        let run = Run::first(way);
        run.slots.save("chapter one", &Hero { day: 1 }).unwrap();
        let run = run.play(2..=40).relaunch();
        run.slots.load::<Hero>("chapter one").unwrap();
        run.play(102..=110).assert_keeps(&[1, 40, 110]);
    }
}

#[test]
fn dying_and_reloading_piles_nothing_up() {
    for way in WAYS {
        let mut run = Run::first(way);
        run.slots.save("camp", &Hero { day: 1 }).unwrap();
        for life in 1..=30 {
            run.slots.load::<Hero>("camp").unwrap();
            run = run.play(life * 10..life * 10 + 3);
        }
        assert!(names(&run.disk).len() <= 5, "{:?}", names(&run.disk));
    }
}

#[test]
fn forty_launches_that_continue_leave_at_most_eight_files() {
    for way in WAYS {
        let mut run = Run::first(way).play([0]);
        for day in (0..160).step_by(4) {
            run = run.relaunch().resumed(day).play(day + 1..=day + 4);
            assert!(run.disk.files().len() <= 8, "{:?}", names(&run.disk));
        }
        run.assert_keeps(&[156, 159, 160]);
    }
}

#[test]
fn past_ten_other_games_the_shallowest_goes_but_none_of_the_newest_three() {
    for way in WAYS {
        // Game `n` plays the days from `n * 100` on.
        let lengths = [9, 2, 9, 9, 3, 9, 9, 9, 9, 1, 1, 1, 1];
        let mut run = Run::first(way);
        let mut games_left = Vec::new();
        for (game, length) in (0..).zip(lengths) {
            run = run.relaunch().play(game * 100..game * 100 + length);
            let mut games = Vec::from_iter(run.days().into_iter().map(|day| day / 100));
            games.dedup();
            games_left.push(games);
        }
        assert_eq!(games_left[10], Vec::from_iter(0..=10));
        assert_eq!(games_left[11], [0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
        assert_eq!(games_left[12], [0, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12]);
    }
}

#[test]
fn a_peek_takes_nothing_over_whether_or_not_it_succeeds() {
    let run = Run::first(Way::Named).play(1..=2).relaunch();
    let own = run.slots.save("other", &Hero { day: 100 }).unwrap().playthrough;
    let (hero, report) = run.slots.peek::<Hero>("slot").unwrap();
    assert_eq!(hero.day, 2);
    assert_ne!(report.header.lineage.playthrough, own);
    assert_fails!(run.slots.peek::<Hero>("missing"), Error::NotFound);
    assert_eq!(run.save(&Hero { day: 101 }).playthrough, own);
    run.play(102..=105).assert_keeps(&[1, 2]);
}

#[test]
fn a_listed_save_has_its_date_and_playthrough_and_a_clock_that_goes_back_keeps_the_order() {
    let (disk, slots) = played([]);
    let save_at = |slot, hour: u64| {
        disk.set_time(UNIX_EPOCH + Duration::from_secs(hour * 3600));
        slots.save(slot, &Hero { day: 1 }).unwrap().playthrough
    };
    let (anna, still_anna) = (save_at("a", 50), save_at("b", 60));
    slots.new_game::<Hero>();
    let ben = save_at("c", 7);
    assert!(anna == still_anna && anna != ben);
    let menu = slots.list().unwrap().into_iter().map(|it| {
        let lineage = it.header.unwrap().lineage;
        let seconds = lineage.saved_at().unwrap().duration_since(UNIX_EPOCH).unwrap().as_secs();
        (it.slot, seconds / 3600, lineage.playthrough, lineage.depth)
    });
    let expected = [("c".into(), 7, ben, 0), ("b".into(), 60, anna, 1), ("a".into(), 50, anna, 0)];
    assert_eq!(Vec::from_iter(menu), expected);
}

#[test]
fn an_earlier_game_in_the_history_plays_on_and_leaves_the_later_one() {
    let run = Run::first(Way::Named).play(1..=5).relaunch().play(101..=103).relaunch();
    let earlier = run.slots.history("slot").unwrap().remove(2).standing;
    assert!(matches!(earlier, Standing::Earlier(_)));
    let (hero, report) = run.slots.load_from::<Hero>("slot", earlier).unwrap();
    assert_eq!((hero.day, report.forks), (5, vec![]));
    run.play(6..=12).relaunch().resumed(12).assert_keeps(&[5, 103]);
}

#[test]
fn an_older_build_that_plays_on_from_its_last_save_leaves_the_later_builds() {
    let beta = Run::first(Way::Autosave).play(1..=3);
    (4..=9).for_each(|day| drop(beta.save(&BetaHero { day, gold: 0 })));
    let old = beta.relaunch();
    assert_eq!(old.slots.load::<Hero>(&listed(&old.slots)[3]).unwrap().0.day, 3);
    old.play(104..=120).assert_keeps(&[7, 8, 9, 120]);
}
