//! What a player or a bug report gets to read.

use savestone_disk::Trouble;
use savestone_slots::{Details, Error, Slots};

use crate::game::{
    BetaHero, EMPTY, Hero, NEXT_FORMAT, SPOILS, Settings, killed_before_publishing, played, spoil,
};

#[test]
fn errors_name_their_cause() {
    let (disk, slots) = played([1]);
    let hero = Hero { day: 1 };
    let load = |slot| slots.load::<Hero>(slot).unwrap_err();
    let save = |slot: &str| slots.save(slot, &hero).unwrap_err();
    slots.save("beta", &BetaHero { day: 1, gold: 0 }).unwrap();
    slots.save("settings", &Settings { volume: 1 }).unwrap();
    slots.import("edited", r#"{"day":"the player's text"}"#).unwrap();
    slots.save("future", &hero).unwrap();
    spoil(&disk, "future.sav", NEXT_FORMAT);

    let mut errors: Vec<Error> = ["new", "beta", "settings", "edited", "future"].map(load).into();
    errors.extend(["", &"x".repeat(101), "a/b", "x.", "x.sav", "CON", "ABC~1", "SLOT"].map(save));
    let huge = Details::default().with_thumbnail(vec![0; 5 << 20]);
    errors.extend(slots.save_with("slot", &hero, &huge).err());
    let lock = savestone_store::lock(&disk).unwrap();
    errors.push(save("slot"));
    drop(lock);
    disk.inject(Trouble::Full { capacity_bytes: 0 });
    errors.push(save("slot"));
    disk.inject(Trouble::Unreadable { name: "slot.sav".into() });
    errors.push(load("slot"));
    insta::assert_snapshot!(Vec::from_iter(errors.iter().map(Error::to_string)).join("\n"));
}

#[test]
fn a_recovery_says_what_was_loaded_and_why() {
    let told =
        |slots: &Slots| slots.load::<BetaHero>("slot").unwrap().1.recovered.unwrap().to_string();
    let mut lines = Vec::from(SPOILS.map(|how| {
        let (disk, slots) = played(1..=2);
        spoil(&disk, "slot.sav", how);
        told(&slots)
    }));
    let (disk, slots) = played([1]);
    let save = |slots: &Slots| drop(slots.save("slot", &BetaHero { day: 2, gold: 0 }));
    lines.push(told(&Slots::on(killed_before_publishing(&disk, save))));
    save(&slots);
    spoil(&disk, "slot.sav", EMPTY);
    lines.push(told(&slots));
    insta::assert_snapshot!(lines.join("\n"));
}
