//! One file to send.

use savestone_disk::SimDisk;
use savestone_region::{Details, Error, StoreError, View, World};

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
