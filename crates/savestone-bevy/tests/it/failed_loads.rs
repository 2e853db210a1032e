//! What a failed load holds back, and what lets the game be saved again.

use std::time::Duration;

use bevy_app::{App, AppExit};
use savestone_bevy::{Autosave, Details, Error, LoadOutcome, SaveOutcome, Saves};
use savestone_disk::SimDisk;

use crate::game::*;

/// A game at its menu. The slot `good` loads, and the later `slot` does not.
fn at_the_menu() -> App {
    let disk = SimDisk::new();
    let mut earlier = game(&disk);
    earlier.spawn(Tag(0));
    earlier.saves().save("good");
    earlier.saved().unwrap();
    earlier.saves().slots().import("slot", "{}").unwrap();
    game(&disk)
}

/// Plays a few frames with an autosave due in each, and gives whether any was made.
fn autosaves(app: &mut App) -> bool {
    app.insert_resource(Autosave::every(Duration::ZERO));
    (0..3).for_each(|_| app.update());
    app.world_mut().remove_resource::<Autosave>();
    app.answers::<SaveOutcome>();
    app.listed().iter().any(|slot| slot.starts_with("autosave"))
}

#[test]
fn nothing_that_waits_behind_a_failed_load_happens() {
    for slot in ["slot", "missing"] {
        let mut app = at_the_menu();
        app.insert_resource(Autosave::every(Duration::ZERO));
        app.saves().load(slot);
        app.saves().save("good");
        app.saves().overwrite("slot", Details::default());
        app.saves().autosave("checkpoint", Details::default());
        app.saves().slots().delete("good").unwrap();
        let answers = app.answers::<SaveOutcome>().into_iter();
        let messages = Vec::from_iter(answers.map(|it| it.result.unwrap_err().to_string()));
        let message = "the save cannot be written: the load that came before it has failed";
        assert_eq!(messages, [message; 3]);
        assert!(!autosaves(&mut app));
        assert_eq!(app.listed(), ["slot", "good"]);
    }
}

#[test]
fn the_empty_world_is_not_saved_later_either() {
    let mut app = at_the_menu();
    app.load().unwrap_err();
    app.saves().autosave("checkpoint", Details::default());
    assert!(matches!(app.saved(), Err(Error::Unwritable(_))));
    app.saves().save("on exit");
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert_eq!(app.should_exit(), Some(AppExit::error()));
    assert_eq!(app.listed(), ["slot", "good"]);
}

#[test]
fn autosaves_go_on_once_the_game_has_chosen_a_world() {
    let choices: [fn(&mut Saves); 4] =
        [|it| it.load("good"), Saves::new_game, Saves::play_on, |it| it.save("quicksave")];
    for choose in choices {
        let mut app = at_the_menu();
        app.spawn(Tag(1));
        app.load().unwrap_err();
        assert!(app.saves().are_autosaves_stopped() && !autosaves(&mut app));
        choose(app.saves());
        app.answers::<LoadOutcome>();
        assert!(autosaves(&mut app));
    }
}

#[test]
fn a_load_or_a_new_game_behind_a_failed_load_goes_ahead() {
    let choices: [fn(&mut Saves); 2] = [|it| it.load("good"), Saves::new_game];
    for choose in choices {
        let mut app = at_the_menu();
        app.saves().load("slot");
        choose(app.saves());
        app.saves().save("after");
        app.saved().unwrap();
    }
}

#[test]
fn a_game_that_finds_no_save_and_starts_by_itself_is_autosaved() {
    let mut app = game(&SimDisk::new());
    assert!(matches!(app.load(), Err(Error::NotFound)));
    app.spawn(Tag(0));
    assert!(autosaves(&mut app));

    let mut app = game(&SimDisk::new());
    app.saves().load_latest();
    assert!(matches!(app.answers::<LoadOutcome>()[0].result, Err(Error::NotFound)));
    assert!(autosaves(&mut app));
}
