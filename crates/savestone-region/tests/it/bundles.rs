//! One file to send.

use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_region::{Details, Error, ExportedFile, StoreError, View, World};
use savestone_slots::Slots;

use crate::game::{Tile, at, commit, fill_with_prose, games, noise, open, tiles};

fn bytes_of(view: &View) -> Vec<u8> {
    let mut bytes = Vec::new();
    view.bundle(&mut bytes).unwrap();
    bytes
}

fn opened(bundle: &[u8]) -> Result<View, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bundle).unwrap();
    Ok(World::in_bundle(&file)?.kind::<Tile>().view()?.0)
}

#[test]
fn a_bundle_holds_one_generation_however_the_game_goes_on() {
    let mut world = open(&SimDisk::new());
    fill_with_prose(&mut world);
    let details = Details { thumbnail: vec![3; 200], ..Details::titled("The farm") };
    world.set_details(details.clone());
    commit(&mut world, &[("a", &noise(0, 200_000))]);
    let (view, whole) = (world.view(), tiles(&world.view()));
    (0..3).for_each(|round| _ = commit(&mut world, &[("a", &round.to_string())]));
    world.compact().unwrap();

    let sent = opened(&bytes_of(&view)).unwrap();
    assert_eq!((tiles(&sent), sent.details().unwrap()), (whole, details));
    assert!(sent.verify().is_empty() && sent.verify_history().unwrap().is_empty());
}

#[test]
fn a_saved_games_bundle_has_its_details_and_can_be_imported() {
    let mut world = games(&SimDisk::new()).new_game();
    world.put(at("a"), Tile("a castle".into())).unwrap();
    let details = Details { thumbnail: vec![3; 200], ..Details::titled("The castle") };
    world.save_as("quick", &details).unwrap();

    let developers = games(&SimDisk::new());
    developers.import("report", &opened(&bytes_of(&world.view())).unwrap()).unwrap();
    let view = developers.load("report").unwrap().0.view();
    assert_eq!((tiles(&view), view.details().unwrap()), (tiles(&world.view()), details));
}

#[test]
fn a_cut_bundle_is_whole_or_an_error_and_never_an_empty_world() {
    let mut world = open(&SimDisk::new());
    commit(&mut world, &[("a", "1")]);
    let bytes = bytes_of(&world.view());
    for len in (0..bytes.len()).step_by(64) {
        match opened(&bytes[..len]) {
            Ok(view) => assert_eq!(tiles(&view), tiles(&world.view())),
            Err(Error::Store(StoreError::Damaged(_)) | Error::Incomplete(_)) => {}
            Err(error) => panic!("at {len}: {error}"),
        }
    }
    assert!(matches!(opened(&[b'x'; 2000]), Err(Error::Store(StoreError::Damaged(_)))));
}

#[test]
fn an_exported_game_is_imported_beside_the_stored_one() {
    let games = games(&SimDisk::new());
    let mut world = games.new_game();
    let mut save = |text: &str| {
        world.put(at("a"), Tile(text.into())).unwrap();
        world.save_as("quick", &Details::default()).unwrap();
        tiles(&world.view())
    };
    let (earlier, file) = (save("a hut"), games.export_file("quick").unwrap());
    let later = save("a castle");

    assert_eq!(file.name, "quick.tar");
    assert_eq!(games.import_file(&file).unwrap().slot, "quick (2)");
    assert_eq!(
        ["quick (2)", "quick"].map(|it| tiles(&games.view(it).unwrap().0)),
        [earlier, later]
    );
}

#[test]
fn a_file_that_is_no_world_of_this_game_is_named_and_changes_nothing() {
    #[record(kind = "planet")]
    #[derive(serde::Serialize, serde::Deserialize, Clone)]
    struct Planet(u8);
    #[record(kind = "tile")]
    #[derive(serde::Serialize, serde::Deserialize, Clone)]
    struct NumberedTile(u8);

    fn exported<T: savestone_region::Chunk>(chunk: T) -> Vec<u8> {
        let slots = Slots::on(SimDisk::new());
        let games = World::in_slots(&slots).kind::<T>();
        let mut world = games.new_game();
        world.put(at("a"), chunk).unwrap();
        world.save_as("quick", &Details::default()).unwrap();
        assert!(matches!(slots.export_file("quick"), Err(StoreError::WrongWorld(_))));
        games.export_file("quick").unwrap().bytes
    }

    let disk = SimDisk::new();
    for (bytes, cause) in [
        (Vec::new(), "the file is empty"),
        (b"a letter".to_vec(), "does not start like a save"),
        (exported(Tile("a hut".into()))[..700].to_vec(), "cut short"),
        (exported(Planet(3)), "another game's world"),
        (exported(NumberedTile(3)), "chunk `a`: the save is invalid"),
    ] {
        let error =
            games(&disk).import_file(&ExportedFile { name: "a.tar".into(), bytes }).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(disk.files().is_empty());
}
