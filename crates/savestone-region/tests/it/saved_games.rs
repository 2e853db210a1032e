//! Saved games that are worlds.

use savestone_disk::{Disk, Operation, SimDisk, Trouble};
use savestone_region::{Details, Error, StoreError, View, World, Writer};
use savestone_slots::{Slots, Standing};

use crate::game::{Piece, Tile, at, commit, games, noise, open, rot_beyond_healing, tile, tiles};
use crate::versions::Layers;

fn put(world: &mut World, name: &str, text: &str) {
    world.put(at(name), Tile(text.to_owned())).unwrap();
}

fn save(world: &mut World, slot: &str, name: &str, text: &str) {
    put(world, name, text);
    world.save_as(slot, &Details::titled(text)).unwrap();
}

fn saved(disk: &SimDisk, slot: &str) -> View {
    games(disk).view(slot).unwrap().0
}

fn chunk_files(disk: &SimDisk) -> Vec<String> {
    disk.files().into_keys().filter(|name| name.ends_with(".chunks")).collect()
}

fn slot_names(disk: &SimDisk) -> Vec<String> {
    Slots::on(disk.clone()).list().unwrap().into_iter().map(|it| it.slot).collect()
}

#[test]
fn saves_share_their_chunks_and_each_loads_as_it_was() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    put(&mut world, "far", &noise(0, 300_000));
    save(&mut world, "early", "here", "grass");
    let before = disk.counters().bytes_written;
    save(&mut world, "late", "here", "a pit");
    assert!(disk.counters().bytes_written - before < 5000);

    assert_eq!(slot_names(&disk), ["late", "early"]);
    assert_eq!(tile(&saved(&disk, "early"), "here"), "grass");
    let (latest, report) = games(&disk).load_latest().unwrap();
    assert_eq!((tiles(&latest.view()), &*report.slot), (tiles(&world.view()), "late"));
}

#[test]
fn a_menu_gets_the_details_and_a_folder_may_hold_documents_too() {
    let disk = SimDisk::new();
    let (slots, details) =
        (Slots::on(disk.clone()), Details { thumbnail: vec![9; 99], ..Details::titled("Empty") });
    games(&disk).new_game().save_as("world", &details).unwrap();
    slots.save("settings", &Tile("loud".into())).unwrap();

    assert_eq!(slots.file("world").unwrap().details().unwrap(), details);
    assert_eq!(games(&disk).load_latest().unwrap().0.view().details().unwrap(), details);
    let listed = slots.list().unwrap();
    let loadable = listed.iter().map(|it| games(&disk).can_load(it.header.as_ref().unwrap()));
    assert_eq!(Vec::from_iter(loadable), [false, true]);
    assert!(matches!(games(&disk).load("settings"), Err(Error::Store(StoreError::WrongWorld(_)))));
    assert!(matches!(slots.load::<Tile>("world"), Err(StoreError::WrongWorld(_))));
}

#[test]
fn loading_in_mid_play_leaves_nothing_of_the_abandoned_state() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    save(&mut world, "quick", "a", "saved");
    let files = chunk_files(&disk);
    for round in 0..20 {
        commit(&mut world, &[("a", &round.to_string()), ("b", &round.to_string())]);
    }
    assert_eq!(chunk_files(&disk).len(), files.len() + 1);
    assert_eq!(tile(&saved(&disk, "quick"), "a"), "saved");

    world = games(&disk).load("quick").unwrap().0;
    assert_eq!(tiles(&world.view()), [(at("a"), "saved".to_owned())].into());
    assert_eq!(chunk_files(&disk), files);
}

#[test]
fn autosaves_rotate_and_deleting_the_saves_gives_the_space_back() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    for round in 0..10 {
        put(&mut world, "a", &round.to_string());
        world.autosave("auto", &Details::default()).unwrap();
        world.autosave("auto", &Details::default()).unwrap();
    }
    drop(world);
    let states = slot_names(&disk).into_iter().map(|slot| tile(&saved(&disk, &slot), "a"));
    assert_eq!((Vec::from_iter(states).concat(), chunk_files(&disk).len()), ("987".to_owned(), 3));
    Slots::on(disk.clone()).delete_series("auto").unwrap();
    assert!(disk.files().values().map(Vec::len).sum::<usize>() < 20);
}

#[test]
fn a_running_game_outlasts_the_deletion_of_its_save_or_of_its_files() {
    let disk = SimDisk::new();
    save(&mut games(&disk).new_game(), "quick", "a", &noise(0, 200_000));
    let (mut world, _) = games(&disk).load("quick").unwrap();
    Slots::on(disk.clone()).delete("quick").unwrap();
    chunk_files(&disk).iter().for_each(|name| disk.remove(name).unwrap());
    world.save_as("again", &Details::default()).unwrap();
    assert_eq!(tile(&saved(&disk.fork(), "again"), "a"), noise(0, 200_000));
}

#[test]
fn damage_beyond_healing_leads_to_the_backup_and_a_missing_file_does_not() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    save(&mut world, "quick", "a", "older");
    save(&mut world, "quick", "a", "newer");
    let newest = chunk_files(&disk).pop().unwrap();

    let damaged = disk.fork();
    damaged.put(&newest, [0; 500]);
    let (world, report) = games(&damaged).load_latest().unwrap();
    assert_eq!((&*tile(&world.view(), "a"), report.recovered.is_some()), ("older", true));

    let lacking = disk.fork();
    lacking.remove(&newest).unwrap();
    for result in [games(&lacking).load_latest(), games(&lacking).load("quick")] {
        assert!(
            matches!(result, Err(Error::Store(StoreError::Missing { file })) if file == newest)
        );
    }
}

#[test]
fn an_older_copy_of_a_chunk_never_comes_from_another_game() {
    let disk = SimDisk::new();
    save(&mut games(&disk).new_game(), "other", "a", "another game's");
    let mut world = games(&disk).new_game();
    commit(&mut world, &[("b", "first")]);
    save(&mut world, "own", "a", "rotten");
    rot_beyond_healing(&disk, &chunk_files(&disk).pop().unwrap(), "rotten");
    assert_eq!(saved(&disk.fork(), "own").older_json(&at("a")).unwrap(), None);
}

#[test]
fn the_last_save_before_a_migration_stays_and_the_earlier_build_is_told_too_new() {
    let disk = SimDisk::new();
    save(&mut games(&disk).new_game(), "quick", "a", "first release");
    let later = World::in_slots(&Slots::on(disk.clone())).kind::<Layers>();
    for round in 0..5 {
        let (mut world, _) = later.load_latest().unwrap();
        world.require_mut::<Layers>(&at("a")).unwrap().0.push(round.to_string());
        world.save_as("quick", &Details::default()).unwrap();
    }
    let is_too_new = |error| matches!(error, Error::Store(StoreError::TooNew(_)));
    assert!(is_too_new(games(&disk).load("quick").unwrap_err()));
    let history = Slots::on(disk.clone()).history("quick").unwrap();
    let old = history.iter().find(|it| games(&disk).can_load(it.header.as_ref().unwrap())).unwrap();
    let (mut world, _) = games(&disk).load_from("quick", old.standing).unwrap();
    assert_eq!(tile(&world.view(), "a"), "first release");
    assert!(is_too_new(world.save_as("quick", &Details::default()).unwrap_err()));
    world.overwrite("quick", &Details::default()).unwrap();
    assert_eq!(tile(&saved(&disk, "quick"), "a"), "first release");
}

#[test]
fn each_background_save_holds_the_world_as_it_was_when_it_was_asked_for() {
    let disk = SimDisk::new();
    let slots = Slots::on(disk.clone());
    let games = World::in_slots(&slots).kind::<Tile>();
    let (mut world, (go, wait)) = (games.new_game(), std::sync::mpsc::channel::<()>());
    drop(slots.in_background(move |_| Ok(wait.recv().ok())));
    for slot in ["one", "two", "three"] {
        put(&mut world, "a", "between saves");
        drop(world.commit_in_background());
        put(&mut world, "a", slot);
        drop(world.save_in_background(slot, Details::default()));
    }
    put(&mut world, "a", "after the saves");
    drop(world.commit_in_background());
    let loading = games.load_latest_in_background();
    drop(go);
    assert_eq!(tile(&loading.wait().unwrap().0.view(), "a"), "three");
    world.flush().unwrap();
    for slot in ["one", "two", "three"] {
        assert_eq!(tile(&saved(&disk, slot), "a"), slot);
    }
}

#[test]
fn a_failed_save_loses_nothing_and_leaves_nothing_behind() {
    let prepared = SimDisk::new();
    save(&mut games(&prepared).new_game(), "quick", "a", "old");
    for operation in 0..60 {
        let disk = prepared.fork();
        let (mut world, _) = games(&disk).load("quick").unwrap();
        put(&mut world, "a", "new");
        disk.inject(Trouble::FailOnce { operation: disk.log().len() + operation });
        world.save_as("quick", &Details::default()).ok();
        disk.heal();
        save(&mut world, "quick", "b", "newer");
        assert_eq!(tiles(&saved(&disk, "quick")), tiles(&world.view()));
        assert_eq!(tile(&world.view(), "a"), "new");
    }
}

#[test]
fn a_refused_save_is_rescued_and_the_rescue_goes_once_it_is_repaired_and_saved() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    save(&mut world, "quick", "a", "saved");
    commit(&mut world, &[("b", "committed")]);
    put(&mut world, "c", "pending");
    world.put(at("purse"), Piece { gold: -1, ..Piece::default() }).unwrap();
    let refusal = world.save_as("quick", &Details::default());
    let Err(Error::Refused { rescue: Some(file), .. }) = refusal else { panic!("{refusal:?}") };
    drop(world);
    assert_eq!(saved(&disk, "quick").stubs().len(), 1);

    let rescued = disk.get(&file);
    let wrong = games(&disk).load_rescue("quick", |world| Ok(_ = world.remove(&at("c"))));
    assert!(matches!(wrong, Err(Error::Refused { .. })) && disk.get(&file) == rescued);
    let repair = |world: &mut World| Ok(_ = world.remove(&at("purse")));
    let (mut world, _) = games(&disk).load_rescue("quick", repair).unwrap();
    assert!(disk.get(&file).is_some());
    world.save_as("quick", &Details::default()).unwrap();
    assert_eq!(
        Vec::from_iter(tiles(&saved(&disk, "quick")).into_values()).join(" "),
        "saved committed pending"
    );
    assert_eq!(disk.get(&file), None);
}

#[test]
fn another_machines_save_is_made_this_ones_own_before_it_is_built_on() {
    let desktop = SimDisk::new();
    let mut world = games(&desktop).new_game();
    save(&mut world, "renamed", "a", "from the desktop");
    save(&mut world, "continued", "b", "from the desktop");
    let (theirs, laptop) = (chunk_files(&desktop), desktop.fork());
    laptop.set_identity("laptop");
    games(&laptop).load("continued").unwrap().0.save_as("own", &Details::default()).unwrap();
    Slots::on(laptop.clone()).rename("renamed", "kept").unwrap();

    theirs.iter().for_each(|name| laptop.remove(name).unwrap());
    assert_eq!(tiles(&saved(&laptop.fork(), "own")), tiles(&world.view()));
    assert_eq!(tile(&saved(&laptop.fork(), "kept"), "a"), "from the desktop");
}

#[test]
fn files_that_a_crash_has_left_go_after_thirty_days() {
    let running = SimDisk::new();
    let mut world = games(&running).new_game();
    save(&mut world, "quick", "a", "saved");
    commit(&mut world, &[("a", "never saved")]);
    let (disk, start) = (running.fork(), running.now());
    let files = [0, 29, 31].map(|days| {
        disk.set_time(start + std::time::Duration::from_hours(24 * days));
        Slots::on(disk.clone()).save("settings", &Tile(days.to_string())).unwrap();
        chunk_files(&disk).len()
    });
    assert_eq!(files, [2, 2, 1]);
}

#[test]
fn a_world_that_is_saved_in_place_becomes_a_saved_game() {
    let (folder, disk) = (SimDisk::new(), SimDisk::new());
    let mut old = open(&folder);
    crate::game::fill_with_prose(&mut old);
    old.set_details(Details { thumbnail: vec![1; 50], ..Details::titled("The farm") });
    commit(&mut old, &[("a", "1")]);
    let before = folder.files();
    games(&disk).import("farm", &old.view()).unwrap();
    let again = games(&disk).import("farm", &old.view());
    assert!(matches!(again, Err(Error::Store(StoreError::NameTaken { .. }))));

    let (mut world, _) = games(&disk).load("farm").unwrap();
    assert_eq!(world.view().details().unwrap(), old.view().details().unwrap());
    save(&mut world, "farm", "a", "2");
    let backup = games(&disk).load_from("farm", Standing::Backup).unwrap().0;
    assert_eq!(tiles(&backup.view()), tiles(&old.view()));
    assert!(saved(&disk, "farm").verify().is_empty() && folder.files() == before);
}

#[test]
fn a_call_for_the_other_kind_of_world_is_refused() {
    let saving = open(&SimDisk::new()).save_as("quick", &Details::default());
    assert_eq!(
        saving.unwrap_err().to_string(),
        "this needs a world that was opened with `World::in_slots`"
    );
    assert!(matches!(
        games(&SimDisk::new()).new_game().settle(),
        Err(Error::OpenedOtherwise("at"))
    ));
}

#[test]
fn a_game_that_continued_from_an_autosave_finds_its_rescue_under_the_series() {
    let disk = SimDisk::new();
    games(&disk).new_game().autosave("auto", &Details::default()).unwrap();
    let (mut world, _) = games(&disk).load_latest().unwrap();
    world.put(at("purse"), Piece { gold: -1, ..Piece::default() }).unwrap();
    world.commit().unwrap_err();
    let repair = |world: &mut World| world.put(at("purse"), Piece::default());
    assert!(games(&disk).load_rescue("auto", repair).unwrap().0.contains(&at("purse")));
}

#[test]
fn a_machine_is_not_forgotten_while_its_save_has_only_partly_arrived() {
    let disk = SimDisk::new();
    disk.set_identity("laptop");
    let mut world = games(&disk).new_game();
    commit(&mut world, &[("a", "1")]);
    save(&mut world, "quick", "b", "2");
    let (desktop, files) = (disk.fork(), chunk_files(&disk));
    desktop.set_identity("desktop");
    desktop.remove(&files[0]).unwrap();
    let forget = || Slots::on(desktop.clone()).forget_writer(Writer::named("laptop"));
    assert!(matches!(forget(), Err(StoreError::Missing { .. })));

    desktop.put(&files[0], disk.get(&files[0]).unwrap());
    forget().unwrap();
    assert!(files.iter().all(|name| desktop.get(name).is_none()));
    assert_eq!(tiles(&saved(&desktop, "quick")), tiles(&world.view()));
}

#[test]
fn a_commit_lists_the_folder_once_to_write_and_once_more_if_it_has_files_to_remove() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    save(&mut world, "quick", "a", "saved");
    let listings = || disk.log().iter().filter(|it| **it == Operation::List).count();
    let counts = [("b", "new"), ("b", "takes the place of that commit")].map(|change| {
        let before = listings();
        commit(&mut world, &[change]);
        listings() - before
    });
    assert_eq!(counts, [1, 2]);
    assert_eq!(chunk_files(&disk).len(), 2);
}
