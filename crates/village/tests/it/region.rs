//! Many villages in one world: the command, what is loaded, and what is refused.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use savestone_disk::SimDisk;
use savestone_region::{Chunk, Error, Key, World};
use savestone_schema::regional::*;
use savestone_schema::*;
use savestone_slots::Slots;
use tempfile::tempdir;
use village::content::{GRAIN, WOOD};
use village::{Build, Region};

use crate::command::{last_line, village};

pub(crate) fn open(disk: &SimDisk) -> World {
    Region::declare(&Build::default(), World::on(disk.clone())).open().unwrap().0
}

fn resume(disk: &SimDisk) -> Region {
    Region::resume(&Build::default(), open(disk))
}

pub(crate) fn saved_after(villagers: u32, ticks: u64) -> SimDisk {
    let disk = SimDisk::new();
    let mut region = Region::found(&Build::default(), open(&disk), 1, villagers).unwrap();
    region.play(ticks).unwrap();
    region.save().unwrap();
    disk
}

fn envelope(dir: &Path) -> RegionalEnvelope {
    let options = Region::declare(&Build::default(), World::in_slots(&Slots::open(dir).unwrap()));
    Region::envelope(&options.view("quicksave").unwrap().0).unwrap()
}

/// What storages and caravans hold, less what the villages have made and plus what they have used.
/// Trade is left out of that sum, so it must not change it.
fn goods(all: &RegionalEnvelope, item: ItemId) -> i64 {
    let states = all.locations.iter().map(|location| &location.state);
    let stored = states.clone().flat_map(|state| &state.storages).map(|storage| &storage.stock);
    let stocks = stored.chain(all.caravans.iter().map(|caravan| &caravan.stock));
    let local = states.flat_map(|state| &state.log.events).filter(|it| it.actor != Actor::Trader);
    let is_storage = |place| i64::from(matches!(place, Place::Storage(_)));
    let made = local.filter(|event| event.item == item).map(|event| {
        (is_storage(event.destination) - is_storage(event.source)) * i64::from(event.quantity)
    });
    stocks.map(|stock| i64::from(stock.quantity(item))).sum::<i64>() - made.sum::<i64>()
}

#[test]
fn two_runs_end_as_one_does_and_goods_are_conserved() {
    let (once, twice) = (tempdir().unwrap(), tempdir().unwrap());
    last_line(twice.path(), "--regional --ticks 100");
    let early = envelope(twice.path());
    let line = last_line(twice.path(), "--regional --ticks 200");
    assert!(line.starts_with("tick 300 digest "), "{line}");
    assert_eq!(last_line(once.path(), "--regional --ticks 300"), line);

    let late = envelope(twice.path());
    for all in [&early, &late] {
        // Each of the 240 villagers begins with one of each.
        assert_eq!([GRAIN, WOOD].map(|item| goods(all, item)), [240, 240]);
        assert!(all.caravans.iter().any(|caravan| !caravan.stock.0.is_empty()));
    }
    assert!(late.region.goods_delivered > early.region.goods_delivered);
    assert!(late.segments[0].first > early.segments[0].first, "no segment was dropped");
    assert!(late.caravans.iter().all(|it| it.first_segment >= late.segments[0].first));
}

#[test]
fn the_command_tells_what_opening_found_and_what_happened() {
    let dir = tempdir().unwrap();
    let first = village(dir.path(), "--regional --ticks 20 --villagers 120").unwrap();
    insta::assert_snapshot!(first + "\n" + &village(dir.path(), "--regional --ticks 15").unwrap());
}

#[test]
fn a_world_that_has_lost_its_files_is_never_taken_for_a_new_game() {
    let dir = tempdir().unwrap();
    last_line(dir.path(), "--regional --ticks 1 --villagers 0");
    let files = fs::read_dir(dir.path()).unwrap();
    let packs =
        files.map(|it| it.unwrap().path()).filter(|it| it.extension() == Some("chunks".as_ref()));
    packs.for_each(|path| fs::remove_file(path).unwrap());
    let error = village(dir.path(), "--regional").unwrap_err();
    assert!(error.contains("lacks its file"), "{error}");
}

#[test]
fn a_bad_name_or_size_is_refused_before_anything_is_played() {
    let dir = tempdir().unwrap();
    assert!(
        village(dir.path(), "--regional --slot ../up").unwrap_err().contains("name is not allowed")
    );
    for args in ["--ticks 100000 --villagers 1", "--villagers 4294967295 --ticks 0"] {
        let error = village(dir.path(), &format!("--regional {args}")).unwrap_err();
        assert!(error.contains("too large to save"), "{error}");
    }
}

#[test]
fn only_the_villages_with_a_caravan_in_them_are_loaded() {
    let mut region = resume(&saved_after(240, 20));
    let mut ever = BTreeSet::new();
    for _ in 0..80 {
        region.play(1).unwrap();
        let mut loaded = BTreeSet::from_iter(region.record().unwrap().locations.clone());
        loaded.retain(|id| region.world().loaded::<LocationRecord>(&Key::location(id)).is_some());
        assert_eq!(loaded, region.active().unwrap());
        assert!(loaded.len() <= 4);
        ever.extend(loaded);
    }
    assert!(ever.len() > 4);
}

#[test]
fn a_village_that_does_not_load_stops_the_game_between_two_ticks() {
    let disk = saved_after(120, 10);
    let mut world = open(&disk);
    let next = world.require::<SchedulerRecord>(&Key::scheduler("trade")).unwrap().jobs[0];
    let key = Key::location(next.location);
    let intact = world.view().json(&key).unwrap().unwrap();
    let mut expected = resume(&disk.fork());
    expected.play(30).unwrap();
    expected.save().unwrap();

    world.import(key.clone(), "{}".into()).unwrap();
    world.commit().unwrap();
    let mut region = Region::resume(&Build::default(), world);
    assert!(matches!(region.play(30), Err(Error::Chunk { key: named, .. }) if named == key));
    assert_eq!(region.record().unwrap().tick, next.due.minus(1));

    region.world().import(key, intact).unwrap();
    region.play(40 - next.due.minus(1).0).unwrap();
    region.save().unwrap();
    assert_eq!(region.world().view().digest(), expected.world().view().digest());
}

#[test]
fn a_renamed_item_is_found_in_every_kind_of_chunk() {
    let mut world = open(&saved_after(72, 12));
    let today = Region::envelope(&world.view()).unwrap();
    let mut kinds = BTreeSet::new();
    for stub in world.view().stubs() {
        let json = world.view().json(&stub.key).unwrap().unwrap();
        if json.contains(r#""grain""#) {
            world.import(stub.key, json.replace(r#""grain""#, r#""corn""#)).unwrap();
            kinds.extend(stub.kind);
        }
    }
    world.commit().unwrap();
    assert_eq!(Vec::from_iter(kinds), ["caravan", "event_segment", "location"]);
    assert_eq!(Region::envelope(&world.view()).unwrap(), today);
}

#[test]
fn each_mistake_is_refused_and_named() {
    fn edit<'w, T: Chunk>(world: &'w mut World, key: &str) -> &'w mut T {
        world.require_mut(&key.parse().unwrap()).unwrap()
    }
    fn region(world: &mut World) -> &mut RegionRecord {
        edit(world, "@global/region")
    }
    fn caravan(world: &mut World) -> &mut CaravanRecord {
        edit(world, "@group/1")
    }
    fn jobs(world: &mut World) -> &mut Vec<JobRecord> {
        &mut edit::<SchedulerRecord>(world, "@scheduler/trade").jobs
    }
    fn events(world: &mut World) -> &mut Vec<TradeEventRecord> {
        &mut edit::<EventSegmentRecord>(world, "@events/0").events
    }
    const GOLD: Stack = Stack { item: ItemId::new("gold").unwrap(), quantity: 1 };

    let mistakes: [fn(&mut World); 18] = [
        |world| _ = world.remove(&Key::location("vale-3")),
        |world| _ = world.remove(&Key::group(1)),
        |world| edit::<LocationRecord>(world, "vale-3").caravans.push(CaravanId(1)),
        |world| edit::<LocationRecord>(world, "vale-1").caravans.clear(),
        |world| edit::<LocationRecord>(world, "vale-3").state.npcs[0].home = StorageId(9),
        |world| {
            let other = edit::<LocationRecord>(world, "vale-2").clone();
            *edit(world, "vale-3") = other;
        },
        |world| region(world).next_caravan = CaravanId(2),
        |world| region(world).locations.clear(),
        |world| region(world).locations[1] = LocationId::new("vale-1").unwrap(),
        |world| caravan(world).world_id = WorldId::new("elsewhere").unwrap(),
        |world| caravan(world).id = CaravanId(2),
        |world| caravan(world).stock.0.push(GOLD),
        |world| jobs(world)[0].location = LocationId::new("atlantis").unwrap(),
        |world| jobs(world)[0].due = Tick(99),
        |world| jobs(world)[0].task = jobs(world)[1].task,
        |world| events(world)[0].deed = Deed::Loaded(GOLD),
        |world| events(world)[0].tick = Tick(99),
        |world| {
            let (world_id, first) = (region(world).world_id, EventNumber(7));
            world
                .put(Key::events(7), EventSegmentRecord { world_id, first, events: vec![] })
                .unwrap();
        },
    ];
    let disk = saved_after(72, 2);
    let refusals = mistakes.map(|mistake| {
        let mut world = open(&disk.fork());
        mistake(&mut world);
        match world.commit() {
            Err(Error::Refused { key, fault, .. }) => format!("{:?} {key}: {fault}", fault.kind()),
            other => panic!("not refused: {other:?}"),
        }
    });
    insta::assert_snapshot!(refusals.join("\n"));
}
