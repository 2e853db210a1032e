//! A menu's calls on the slots take their turn among the requests.

use savestone_bevy::{Details, Error, LoadOutcome, SaveFolder, SaveOutcome, Standing};
use savestone_disk::SimDisk;

use crate::game::*;

#[test]
fn a_deletion_follows_the_save_before_it_and_not_the_one_after() {
    let mut app = game(&SimDisk::new());
    let playthrough = app.save().unwrap().playthrough;
    type Deletion<'a> = &'a dyn Fn(&SaveFolder) -> Result<(), Error>;
    let deletions: [Deletion; 2] =
        [&|slots| slots.delete("slot").and(slots.delete_series("auto")), &|slots| {
            slots.delete_playthrough(playthrough)
        }];
    for delete in deletions {
        app.saves().save("slot");
        app.saves().autosave("auto", Details::default());
        delete(app.saves().slots()).unwrap();
        assert!(app.answers::<SaveOutcome>().iter().all(|it| it.result.is_ok()));
        assert_eq!(app.saves().slots().files().unwrap().len(), 0);
    }
    app.saves().save("slot");
    app.saves().slots().delete("slot").unwrap();
    app.save().unwrap();
    assert_eq!(app.listed(), ["slot"]);
}

#[test]
fn a_renaming_and_a_discarding_see_the_save_before_them() {
    let mut app = game(&SimDisk::new());
    app.save().unwrap();
    app.spawn(Tag(0));
    app.saves().save("slot");
    app.saves().slots().discard("slot", Standing::Backup).unwrap();
    app.saves().slots().rename("slot", "kept").unwrap();
    app.saved().unwrap();
    assert_eq!(
        (app.listed(), app.saves().slots().files().unwrap().len()),
        (vec!["kept".into()], 1)
    );
}

#[test]
fn a_game_may_delete_the_save_that_it_is_loading() {
    let mut app = game(&SimDisk::new());
    app.save().unwrap();
    app.saves().load("slot");
    app.saves().slots().delete("slot").unwrap();
    app.answers::<LoadOutcome>().remove(0).result.unwrap();
    assert_eq!(app.listed(), [""; 0]);
}

#[test]
fn with_nothing_waiting_a_call_gives_its_own_result() {
    let mut app = game(&SimDisk::new());
    assert!(matches!(app.saves().slots().delete("slot"), Err(Error::NotFound)));
}

#[test]
fn a_call_that_cannot_wait_is_refused_while_a_save_would_undo_it() {
    let mut app = game(&SimDisk::new());
    (0..2).for_each(|_| drop(app.save().unwrap()));
    app.saves().save("slot");
    let slots = app.saves().slots();
    assert!(matches!(slots.restore("slot", Standing::Backup), Err(Error::Unwritable(_))));
    assert!(matches!(slots.import("slot", "{}"), Err(Error::Unwritable(_))));
    slots.import("other", "{}").unwrap();
    app.saved().unwrap();
    app.saves().slots().restore("slot", Standing::Backup).unwrap();
}
