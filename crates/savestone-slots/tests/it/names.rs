//! Which names a slot may have.

use std::fs;

use savestone_disk::{Disk, Operation};
use savestone_slots::{Details, Error, Slots, Standing};

use crate::game::{Hero, assert_fails, day, listed, played};

#[test]
fn a_name_that_some_system_would_misread_is_refused_before_any_file_is_touched() {
    let long = "x".repeat(300);
    let paths = ["../x", "..", ".", "/x", "a/b", r"a\b", "C:x", "x:stream"];
    let devices = ["CON", "nul.txt", "Nul .txt", "COM¹", "lpt9", "conin$", "QUICKS~1"];
    let odd = ["", "x.", "x ", " x", ".hidden", "a\0b", "a\nb", "a*", "a?", "\u{1b}[2J", &long];
    let ours = ["slot.sav", "slot.sav.bak", "slot.SAV.v1", ".savestone-lock"];
    let (disk, slots) = played([]);
    let hero = Hero { day: 1 };
    for name in [&paths[..], &devices, &odd, &ours].concat() {
        assert_fails!(slots.save(name, &hero), Error::BadName(_));
        assert_fails!(slots.autosave(name, &hero, &Details::default()), Error::BadName(_));
        assert_fails!(slots.load::<Hero>(name), Error::BadName(_));
        assert_fails!(slots.load_from::<Hero>(name, Standing::Backup), Error::BadName(_));
        assert_fails!(slots.load_rescue::<Hero>(name, |_| Ok(())), Error::BadName(_));
        assert_fails!(slots.adopt::<Hero>(name, "old.json", Ok), Error::BadName(_));
        assert_fails!(slots.import(name, "1"), Error::BadName(_));
        assert_fails!(slots.restore(name, Standing::Backup), Error::BadName(_));
        assert_fails!(slots.history(name), Error::BadName(_));
        assert_fails!(slots.delete(name), Error::BadName(_));
    }
    // The folder is listed in case a player has given a file such a name.
    assert!(disk.log().iter().all(|it| *it == Operation::List));
}

#[test]
fn names_in_any_script_are_listed_and_load() {
    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::open(&folder).unwrap();
    let longest = "x".repeat(100);
    let names = ["世界", "Мир", "Zoë's run", "🐉", "v1.2", "a.saved", "console", "-x", &longest];
    for (day, name) in (0..).zip(names).chain((0..).zip(names)) {
        slots.save(name, &Hero { day }).unwrap();
    }
    let days = listed(&slots).into_iter().rev().map(|slot| day(&slots, &slot));
    assert_eq!(Vec::from_iter(days), Vec::from_iter(0..9));
    assert_fails!(slots.save(&format!("{longest}x"), &Hero { day: 0 }), Error::BadName(_));
}

#[test]
fn names_that_some_system_takes_for_one_never_overwrite_each_other() {
    let pairs =
        [("aaa", "AAA"), ("\u{c9}", "e\u{301}"), ("Мир", "мир"), ("σ", "ς"), ("k", "\u{212a}")];
    for (first, second) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        let (_, slots) = played([]);
        slots.save(first, &Hero { day: 1 }).unwrap();
        assert_fails!(slots.save(second, &Hero { day: 2 }), Error::NameTaken { existing } if existing == first);
        assert_fails!(slots.import(second, "1"), Error::NameTaken { .. });
        assert_fails!(slots.delete(second), Error::NameTaken { .. });
        let [only] = &listed(&slots)[..] else { panic!("{:?}", listed(&slots)) };
        assert_eq!([first, only].map(|slot| day(&slots, slot)), [1, 1]);
    }
}

#[test]
fn a_save_that_another_program_respelt_is_not_reported_missing() {
    let spellings = ["SLOT.sav", "slot.SAV", "SLOT.SAV"].into_iter();
    for (respelt, saves) in spellings.flat_map(|respelt| [(respelt, 1), (respelt, 2)]) {
        let (disk, slots) = played(1..=saves);
        disk.rename("slot.sav", respelt).unwrap();
        assert_fails!(slots.load::<Hero>("slot"), Error::NameTaken { .. });
        assert_fails!(slots.save("slot", &Hero { day: 2 }), Error::NameTaken { .. });
    }
}

#[test]
fn a_copy_of_a_slot_with_the_longest_name_loads_and_can_be_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::open(&folder).unwrap();
    let (name, copy) = ("x".repeat(100), "x".repeat(100) + " (1)");
    slots.save(&name, &Hero { day: 1 }).unwrap();
    let path = |slot| folder.path().join(format!("{slot}.sav"));
    fs::copy(path(&name), path(&copy)).unwrap();
    assert_eq!(day(&slots, &copy), 1);
    slots.delete(&copy).unwrap();
    assert_eq!(listed(&slots), [name]);
}
