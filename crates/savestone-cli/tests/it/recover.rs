//! `recover`.

use insta::assert_snapshot;

use crate::desk::{Desk, Hero};

#[test]
fn it_says_what_it_would_do_and_then_destroys_nothing() {
    let desk = Desk::with_saves();
    desk.edit("a.sav", |bytes| bytes.truncate(bytes.len() / 2));
    let before = desk.files();
    assert_snapshot!(desk.run("recover a.sav", 0), @"
    a.sav is damaged, and is kept: the file is cut short
    would put back a copy of a.sav.bak
    nothing has changed: run this again with --apply
    ");
    assert_snapshot!(desk.run("recover --apply a.sav", 0), @"
    a.sav is damaged, and is kept: the file is cut short
    put back a copy of a.sav.bak
    ");

    let after = desk.files();
    let mut saves = before.iter().filter(|(name, _)| !name.starts_with(".savestone-stamp"));
    assert!(saves.all(|(_, old)| after.values().any(|new| new == old)));
    let (hero, report) = desk.slots().load::<Hero>("a").unwrap();
    assert_eq!((hero.gold, report.recovered), (1, None));
    desk.run("verify .", 0);
}

#[test]
fn a_missing_save_comes_back_from_its_backup() {
    let desk = Desk::with_saves();
    std::fs::remove_file(desk.path("a.sav")).unwrap();
    assert_eq!(desk.json("recover --apply a.sav", 0)["source"], "a.sav.bak");
    assert_eq!(desk.run("export a.sav", 0), desk.run("export a.sav.bak", 0));
}

#[test]
fn only_damage_with_an_intact_copy_changes_anything() {
    let desk = Desk::with_saves();
    let refuse = |status| {
        let before = desk.files();
        let printed = desk.run("recover --apply a.sav", status);
        assert_eq!(desk.files(), before);
        printed
    };
    let intact = refuse(0);
    desk.make_newer("a.sav");
    let newer = refuse(3);
    desk.write("a.sav", "");
    desk.write("a.sav.bak", "");
    assert_snapshot!([intact, newer, refuse(1)].concat(), @"
    the save is intact, so there is nothing to recover
    savestone: a.sav: the save has file format 3 with codec 1, which is newer than this build
    savestone: a.sav: the file is empty, and no copy is intact
    ");
}

#[test]
fn an_interrupted_save_is_put_back() {
    let desk = Desk::with_saves();
    let (latest, replaced) = (desk.run("export a.sav", 0), "a.sav.replaced-9-0000000a");
    std::fs::rename(desk.path("a.sav"), desk.path(replaced)).unwrap();
    assert_eq!(desk.json("recover --apply a.sav", 0)["source"], replaced);
    assert_eq!(desk.run("export a.sav", 0), latest);
}

#[test]
fn a_save_with_a_damaged_header_is_rewritten_and_loses_no_progress() {
    let desk = Desk::with_saves();
    let latest = desk.run("export a.sav", 0);
    desk.edit("a.sav", |bytes| bytes[40] ^= 1);
    let before = desk.files();
    desk.run("verify a.sav", 1);
    assert_snapshot!(desk.run("recover a.sav", 0), @"
    a.sav has a damaged header, and still loads: the checksum of the header fails
    would rewrite it from its spare header, without any thumbnail
    nothing has changed: run this again with --apply
    ");
    assert_eq!(desk.files(), before);

    assert_eq!(desk.json("recover --apply a.sav", 0)["is_applied"], true);
    desk.run("verify a.sav", 0);
    assert_eq!(desk.run("export a.sav", 0), latest);
    assert_eq!(desk.json("inspect a.sav", 0)["header"]["title"], "The old mill");
}
