//! A save that leaves one folder as a file, and arrives in another.

use savestone_slots::{Error, ExportedFile, Record};

use crate::game::{BetaHero, Hero, Settings, autosave, autosaves, day, played};

fn exported(state: &impl Record) -> Vec<u8> {
    let (_, slots) = played([]);
    slots.save("slot", state).unwrap();
    slots.export_file("slot").unwrap().bytes
}

#[test]
fn the_file_is_the_one_that_a_load_would_read() {
    let (disk, slots) = played([1, 2]);
    let file = slots.export_file("slot").unwrap();
    assert_eq!((file.name.as_str(), Some(file.bytes)), ("slot.sav", disk.get("slot.sav")));

    disk.put("slot.sav", "damaged");
    assert_eq!(Some(slots.export_file("slot").unwrap().bytes), disk.get("slot.sav.bak"));
    assert!(matches!(slots.export_file("other"), Err(Error::NotFound)));
}

#[test]
fn an_import_takes_a_free_name_and_touches_no_stored_file() {
    let ((disk, slots), bytes) = (played([1, 2]), exported(&Hero { day: 9 }));
    disk.put("only a history.sav.bak", disk.get("slot.sav.bak").unwrap());
    let before = disk.files();
    for (name, slot) in [
        ("slot.sav", "slot (2)"),
        ("SLOT.sav", "SLOT (3)"),
        ("slot.sav.bak", "slot (4)"),
        ("slot (1).sav", "slot (1)"),
        ("only a history.sav", "only a history (2)"),
        ("Zoe\u{308}.sav", "Zoë"),
        ("no extension", "no extension"),
        ("mailed.sav.txt", "mailed"),
        ("../up.sav", "imported"),
        ("", "imported (2)"),
    ] {
        let file = ExportedFile { name: name.into(), bytes: bytes.clone() };
        assert_eq!(slots.import_file::<Hero>(&file).unwrap().slot, slot);
        assert_eq!(slots.export_file(slot).unwrap().bytes, bytes);
    }
    assert!(before.into_iter().all(|(name, bytes)| disk.get(&name) == Some(bytes)));
}

#[test]
fn an_imported_autosave_is_not_rotated_out() {
    let (_, slots) = played([]);
    let first = autosave(&slots, 1).unwrap();
    let file = slots.export_file(&first).unwrap();
    slots.delete(&first).unwrap();

    let imported = slots.import_file::<Hero>(&file).unwrap().slot;
    autosaves(&slots, 2..9);
    assert_eq!(day(&slots, &imported), 1);
}

#[test]
fn a_file_that_would_not_load_is_named_and_changes_nothing() {
    let ((disk, slots), good) = (played([1]), exported(&Hero { day: 9 }));
    let before = disk.files();
    for (bytes, cause) in [
        (Vec::new(), "the file is empty"),
        (br#"{"day":9}"#.repeat(9), "does not start like a save"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (exported(&Settings { volume: 3 }), "belongs elsewhere"),
        (exported(&BetaHero { day: 9, gold: 1 }), "too new"),
    ] {
        let error =
            slots.import_file::<Hero>(&ExportedFile { name: "a.sav".into(), bytes }).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(disk.files(), before);
}
