//! Slots in the binary spelling, alone and beside JSON ones.

use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_slots::{
    Error, Fault, FaultKind, Limits, Migrated, Rules, SaveFile, Slots, Spelling, Standing,
};
use serde::{Deserialize, Serialize};

use crate::game::*;

fn binary(disk: &SimDisk) -> Slots {
    Slots::on(disk.clone()).with_spelling(Spelling::Binary)
}

fn spelling(disk: &SimDisk, file: &str) -> Spelling {
    SaveFile::on(disk, file).unwrap().header().spelling
}

#[test]
fn a_slot_may_mix_them_and_any_build_reads_both() {
    let (disk, json) = played([1]);
    binary(&disk).save("slot", &Hero { day: 2 }).unwrap();
    let both = ["slot.sav", "slot.sav.bak"].map(|file| spelling(&disk, file));
    assert_eq!(both, [Spelling::Binary, Spelling::Json]);
    assert_eq!(json.file("slot").unwrap().json().unwrap(), r#"{"day":2}"#);
    assert_eq!(binary(&disk).load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 1);

    let (hero, report) = json.load::<BetaHero>("slot").unwrap();
    assert_eq!(hero, BetaHero { day: 2, gold: 7 });
    assert_eq!(report.migrated, Some(Migrated { from: 1, to: 2 }));
    binary(&disk).save("slot", &hero).unwrap();
    assert_eq!(json.load::<BetaHero>("slot").unwrap().1.migrated, None);
    assert!(matches!(json.load::<Hero>("slot"), Err(Error::TooNew(_))));
}

#[test]
fn a_binary_save_outlasts_a_damaged_header_and_a_restore() {
    let disk = SimDisk::new();
    let slots = binary(&disk);
    (1..=2).for_each(|day| drop(slots.save("slot", &Hero { day }).unwrap()));
    let mut bytes = disk.get("slot.sav").unwrap();
    bytes[19] ^= 3;
    disk.put("slot.sav", bytes);
    assert_eq!(day(&slots, "slot"), 2);
    Slots::on(disk.clone()).restore("slot", Standing::Backup).unwrap();
    assert_eq!((day(&slots, "slot"), spelling(&disk, "slot.sav")), (1, Spelling::Binary));
}

#[test]
fn an_unchanged_binary_autosave_writes_nothing() {
    let slots = binary(&SimDisk::new());
    let [first, again, next] = [1, 1, 2].map(|day| autosave(&slots, day).unwrap());
    assert!(first == again && first != next);
}

#[test]
fn a_refused_binary_state_is_rescued() {
    struct Young;
    impl Rules<Hero> for Young {
        fn validate(&self, hero: &Hero) -> Result<(), Fault> {
            let old = || Fault::new(FaultKind::Invariant, "too old");
            if hero.day > 9 { Err(old()) } else { Ok(()) }
        }
    }
    let slots = binary(&SimDisk::new()).with_rules(Young);
    let refused = slots.save("slot", &Hero { day: 12 });
    assert!(matches!(refused, Err(Error::Refused { rescue: Some(_), .. })));
    let halve = |hero: &mut Hero| {
        hero.day /= 2;
        Ok(())
    };
    assert_eq!(slots.load_rescue("slot", halve).unwrap().0.day, 6);
}

#[test]
fn a_binary_save_is_refused_if_a_later_build_could_not_read_it_as_json() {
    #[record(kind = "army")]
    #[derive(Serialize, Deserialize)]
    struct Army(Vec<Hero>);
    let army = Army(vec![Hero { day: 1 }; 1000]);
    let within = |bytes| {
        let mut limits = Limits::default();
        limits.max_save_bytes = bytes;
        binary(&SimDisk::new()).with_limits(limits).save("slot", &army).map(drop)
    };
    assert!(within(10_001).is_ok());
    assert!(matches!(within(10_000), Err(Error::Limit { found: 10_001, .. })));
}
