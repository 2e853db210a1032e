//! Autosaves of an unchanged state whose details have changed.

use savestone_slots::{Details, Saved};

use crate::game::{Hero, files, listed, listed_days};
use crate::life::{Run, Way};

fn autosave(run: &Run, day: u32, details: &Details) -> Saved {
    run.slots.autosave("auto", &Hero { day }, details).unwrap()
}

fn shown(run: &Run) -> Details {
    run.slots.file(&listed(&run.slots)[0]).unwrap().details().unwrap()
}

#[test]
fn a_new_title_or_summary_reaches_the_menu_and_pushes_out_no_earlier_state() {
    let run = Run::first(Way::Autosave).play(1..=3);
    for run in [run.relaunch().resumed(3), run] {
        for minute in 0..8_u8 {
            let details = Details::titled(format!("Camp {}", minute / 2));
            let details = details.with_summary(&minute.div_ceil(2)).unwrap();
            let details = details.with_thumbnail([minute]);
            let saved = autosave(&run, 3, &details);
            assert_eq!((shown(&run), &saved.slot), (details, &listed(&run.slots)[0]));
            assert_eq!(listed_days(&run.slots), [3, 2, 1]);
        }
        assert_eq!(listed_days(&run.play([4]).relaunch().resumed(4).slots), [4, 3, 2]);
    }
}

#[test]
fn a_thumbnail_alone_is_written_only_if_the_autosave_has_none() {
    let run = Run::first(Way::Autosave).play(1..=3);
    let first = Details::default().with_thumbnail([1]);
    autosave(&run, 3, &first);
    let before = files(&run.disk);
    autosave(&run, 3, &Details::default().with_thumbnail([2]));
    autosave(&run, 3, &Details::default());
    assert_eq!((shown(&run), files(&run.disk)), (first, before));
    assert_eq!(listed_days(&run.slots), [3, 2, 1]);
}

#[test]
fn the_state_that_was_loaded_stays_under_its_new_title() {
    let run = Run::first(Way::Autosave).play(1..=3).relaunch().resumed(3);
    autosave(&run, 3, &Details::titled("Camp"));
    assert_eq!(listed_days(&run.play(4..=9).slots), [9, 8, 7, 3]);
}

#[test]
fn idling_in_a_replay_does_not_overtake_the_deepest_save() {
    let run = Run::first(Way::Autosave);
    run.slots.save("chapter one", &Hero { day: 1 }).unwrap();
    let run = run.play(2..=10).relaunch();
    run.slots.load::<Hero>("chapter one").unwrap();
    (0..20).for_each(|minute| drop(autosave(&run, 102, &Details::titled(minute.to_string()))));
    run.play(103..=106).assert_keeps(&[10, 106]);
}
