//! Chunks and entities in one saved game.

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::{Details, Error, LoadOutcome, SaveApp, SavestonePlugin, Slots, Terrain};
use savestone_disk::{SimDisk, Trouble};
use savestone_migrate::record;
use savestone_region::Key;
use serde::{Deserialize, Serialize};

use crate::game::*;

#[record(kind = "rock")]
#[derive(Clone, Serialize, Deserialize)]
struct Rock(u32);

fn mine(disk: &SimDisk) -> App {
    game_with(SavestonePlugin::new(Slots::on(disk.clone())).with_terrain(|it| it.kind::<Rock>()))
}

fn terrain(app: &mut App) -> &mut Terrain {
    app.world_mut().resource_mut::<Terrain>().into_inner()
}

/// Puts the same number into a chunk and into the one entity.
fn dig(app: &mut App, depth: u32) {
    terrain(app).put(Key::location(0), Rock(depth)).unwrap();
    let world = app.world_mut();
    match world.query::<&mut Tag>().single_mut(world) {
        Ok(mut tag) => tag.0 = depth,
        Err(_) => _ = world.spawn(Tag(depth)),
    }
}

/// The numbers in the chunk and in the entity.
fn depths(app: &mut App) -> [Option<u32>; 2] {
    let rock = terrain(app).get::<Rock>(&Key::location(0)).unwrap().map(|rock| rock.0);
    [rock, app.all::<Tag>().pop().map(|tag| tag.0)]
}

#[test]
fn each_saved_game_holds_the_chunks_and_the_entities_of_one_frame() {
    let disk = SimDisk::new();
    let mut app = mine(&disk);
    for (depth, slot) in [(1, "one"), (2, "two")] {
        dig(&mut app, depth);
        app.saves().save(slot);
        app.update();
    }
    dig(&mut app, 3);
    app.saves().autosave("auto", Details::default());
    app.update();
    dig(&mut app, 4);
    terrain(&mut app).commit().unwrap();
    app.saved().unwrap();

    for mut app in [mine(&disk.fork()), app] {
        app.saves().load_latest();
        app.answers::<LoadOutcome>().remove(0).result.unwrap();
        assert_eq!(depths(&mut app), [Some(3); 2]);
        for (depth, slot) in [(1, "one"), (2, "two")] {
            app.saves().load(slot);
            app.answers::<LoadOutcome>().remove(0).result.unwrap();
            assert_eq!(depths(&mut app), [Some(depth); 2]);
        }
        app.new_game();
        assert_eq!(depths(&mut app), [None; 2]);
    }
}

#[test]
fn a_save_that_is_cut_off_anywhere_leaves_both_old_or_both_new() {
    let base = SimDisk::new();
    let mut first = mine(&base);
    dig(&mut first, 1);
    first.save().unwrap();
    for operations in 0.. {
        let disk = base.fork();
        let mut app = mine(&disk);
        app.load().unwrap();
        dig(&mut app, 2);
        disk.inject(Trouble::FailFrom { operation: disk.log().len() + operations });
        let is_saved = app.save().is_ok();
        let mut next = mine(&disk.fork());
        next.load().unwrap();
        let depths = depths(&mut next);
        assert!(depths == [Some(2); 2] || (!is_saved && depths == [Some(1); 2]), "{depths:?}");
        if is_saved {
            assert!(operations > 5, "the first tries were cut off");
            break;
        }
    }
}

#[test]
fn a_save_from_before_the_game_had_terrain_loads_and_is_saved_over() {
    let disk = SimDisk::new();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/format-1/bevy/slot.sav");
    let old = std::fs::read(path).unwrap();
    disk.put("slot.sav", old.clone());
    let mut app = mine(&disk);
    app.saves().load_latest();
    app.answers::<LoadOutcome>().remove(0).result.unwrap();
    app.load().unwrap();
    terrain(&mut app).put(Key::location(0), Rock(5)).unwrap();

    let (mut next, _) = restarted(&mut app, mine(&disk));
    assert_eq!((depths(&mut next)[0], next.json()), (Some(5), app.json()));
    assert!(disk.files().into_values().any(|bytes| bytes == old));
}

#[test]
fn a_component_of_a_later_build_protects_the_saved_game() {
    #[record(kind = "shield", version = 2, steps = [savestone_migrate::unchanged])]
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct LaterShield(u32);
    let disk = SimDisk::new();
    mine(&disk).save_component::<LaterShield>().save().unwrap();
    let mut app = mine(&disk);
    app.save_component::<Shield>().spawn(Tag(0));
    let header = app.saves().slots().file("slot").unwrap().into_header();
    for error in [app.load().err(), app.save().err(), app.saves().check(&header).err()] {
        assert!(matches!(error, Some(Error::TooNew(_))), "{error:?}");
    }
}

#[test]
fn refused_entities_change_no_saved_game_and_do_not_hold_up_the_terrain() {
    #[record(kind = "unmapped")]
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Unmapped(Option<Entity>);
    let mut app = mine(&SimDisk::new());
    dig(app.save_component::<Unmapped>(), 1);
    app.save().unwrap();
    dig(&mut app, 2);
    let miner = app.tagged(2);
    app.world_mut().entity_mut(miner).insert(Unmapped(Some(miner)));
    let refused = app.save();
    assert!(matches!(refused, Err(Error::Refused { rescue: Some(_), .. })), "{refused:?}");
    terrain(&mut app).commit().unwrap();
    app.load().unwrap();
    assert_eq!(depths(&mut app), [Some(1); 2]);
}

#[test]
fn a_world_that_was_saved_without_its_entities_does_not_load() {
    let mut app = mine(&SimDisk::new());
    dig(&mut app, 1);
    app.save().unwrap();
    app.load().unwrap();
    terrain(&mut app).save_as("slot", &Details::default()).unwrap();
    assert!(matches!(app.load(), Err(Error::Invalid(_))));
    assert_eq!(depths(&mut app), [Some(1); 2]);
}

#[record(kind = "shield", version = 2, steps = [savestone_migrate::unchanged])]
#[derive(Component, Clone, Serialize, Deserialize)]
struct LaterShield(u32);

#[test]
fn a_file_from_a_later_build_is_too_new_to_import_and_stays_so_if_a_tool_imports_it() {
    let mut later = mine(&SimDisk::new());
    dig(later.save_component::<LaterShield>(), 1);
    later.save().unwrap();
    let file = later.saves().slots().export_file("slot").unwrap();

    let mut app = mine(&SimDisk::new());
    app.save_component::<Shield>().spawn(Tag(0));
    assert!(matches!(app.saves().slots().import_file(&file), Err(Error::TooNew(_))));
    savestone_region::World::in_slots(app.saves().slots()).import_file(&file).unwrap();
    assert!(matches!(app.save(), Err(Error::TooNew(_))));
}

#[test]
fn an_exported_game_imports_with_chunks_with_none_and_from_before_it_had_terrain() {
    let (mut dug, mut empty) = (mine(&SimDisk::new()), mine(&SimDisk::new()));
    dig(&mut dug, 1);
    let mut flat = App::new();
    flat.add_plugins(SavestonePlugin::new(Slots::on(SimDisk::new())));
    for from in [&mut dug, &mut empty, &mut flat] {
        from.save().unwrap();
        let file = from.saves().slots().export_file("slot").unwrap();
        let mut app = mine(&SimDisk::new());
        assert_eq!(app.saves().slots().import_file(&file).unwrap().slot, "slot");
        assert_eq!(app.saves().slots().export_file("slot").unwrap().name, file.name);
        app.load().unwrap();
    }
}
