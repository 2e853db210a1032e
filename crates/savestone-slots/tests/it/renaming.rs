//! Renaming among the files that crashes, syncs and deletions leave.

use savestone_slots::{Disk, Standing};

use crate::game::{Hero, files, names};
use crate::life::{Run, Way};

#[test]
fn a_slot_with_several_copies_of_one_save_is_renamed_whole() {
    for is_also_in_the_history in [false, true] {
        let run = Run::first(Way::Named).play([1]);
        let first = run.disk.get("slot.sav").unwrap();
        let mut run = run.play(2..=3);
        if is_also_in_the_history {
            let id = run.slots.history("slot").unwrap().remove(0).header.unwrap().lineage.id;
            run.disk.put(&format!("slot.sav.v1-1-{}", id.writer), first.clone());
            run = run.relaunch();
        }
        for name in ["slot.sav.replaced-7-0000000a", "slot.sav.replaced-7-0000000b"] {
            run.disk.put(name, first.clone());
        }
        let count = files(&run.disk).len();
        run.slots.rename("slot", "kept").unwrap();
        assert_eq!(names(&run.disk).iter().filter(|it| it.starts_with("kept.")).count(), count);
        assert_eq!(run.days(), [1, 2, 3]);
    }
}

#[test]
fn later_saves_left_under_the_new_name_stay_and_are_no_pasted_copy() {
    let run = Run::first(Way::Named);
    (1..=2).for_each(|day| drop(run.slots.save("early", &Hero { day }).unwrap()));
    let run = run.play([3]).relaunch().resumed(3).play(4..=6);
    run.disk.remove("slot.sav").unwrap();
    run.slots.rename("early", "slot").unwrap();
    run.relaunch().resumed(2).assert_keeps(&[1, 2, 3, 5]);
    assert_eq!(run.slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 1);
}
