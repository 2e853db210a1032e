//! Worlds from earlier and later builds.

use std::sync::{Arc, Mutex};

use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_region::{Error, Key, Notice, Progress, StoreError, World};
use serde::{Deserialize, Serialize};

use crate::game::{Piece, Tile, at, commit, open, options, tile};

#[record(kind = "tile", version = 2, steps = [|tile| tile.retype_value(|text: String| Ok([text]))])]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub(crate) struct Layers(pub(crate) Vec<String>);

fn first_release() -> SimDisk {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    (0..2).for_each(|first| world.put(Key::events(first), Tile("event".into())).unwrap());
    commit(&mut world, &[("a", "a"), ("b", "b")]);
    disk
}

#[test]
fn a_chunk_steps_up_when_it_is_read_and_is_rewritten_when_it_changes() {
    let mut world = World::on(first_release()).kind::<Layers>().open().unwrap().0;
    assert_eq!(world.get::<Layers>(&at("a")).unwrap().unwrap().0, ["a"]);
    world.get_mut::<Layers>(&at("b")).unwrap();
    assert_eq!(world.commit().unwrap().written, 1);
    let outdated: Vec<_> = world.outdated().into_iter().map(|stub| stub.key).collect();
    assert_eq!(outdated, [Key::events(0), Key::events(1), at("a")]);
}

#[test]
fn one_commit_migrates_the_world_with_progress_and_may_move_data() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = heard.clone();
    let options = World::on(first_release()).kind::<Layers>();
    let mut world =
        options.on_progress(move |it| listener.lock().unwrap().push(it)).open().unwrap().0;
    let before = world.view().generation().unwrap();
    let moved = world.get_mut::<Layers>(&at("a")).unwrap().unwrap().0.pop().unwrap();
    world.put(at("c"), Layers(vec![moved])).unwrap();

    let committed = world.migrate().unwrap();
    assert_eq!(
        (committed.written, committed.generation.unwrap().sequence()),
        (5, before.sequence() + 1)
    );
    assert_eq!(world.outdated(), []);
    assert_eq!(world.view().json(&at("c")).unwrap().unwrap(), r#"{"$v":2,"$":["a"]}"#);
    assert_eq!(heard.lock().unwrap().last(), Some(&Progress { done: 5, total: 5 }));
}

#[test]
fn an_older_build_finds_the_world_too_new_and_can_go_back_to_what_it_understands() {
    let disk = first_release();
    let mut beta = World::on(disk.clone()).kind::<Layers>().open().unwrap().0;
    beta.migrate().unwrap();
    for round in 0..10 {
        beta.put(at("a"), Layers(vec![round.to_string()])).unwrap();
        beta.commit().unwrap();
    }
    let newest = beta.compact().unwrap().generation.unwrap();
    drop(beta);

    let before = disk.files();
    assert!(matches!(options(&disk).open(), Err(Error::Store(StoreError::TooNew(_)))));
    assert_eq!(disk.files(), before);
    let understood = options(&disk).generations().unwrap().into_iter().find(|it| it.is_readable);
    let mut world = options(&disk).open_at(understood.unwrap().generation).unwrap();
    assert_eq!(tile(&world.view(), "a"), "a");
    (0..10).for_each(|round| _ = commit(&mut world, &[("new", &round.to_string())]));
    assert!(World::on(disk).kind::<Layers>().view_at(newest).unwrap().verify().is_empty());
}

#[test]
fn an_absent_mods_chunks_are_reported_and_kept() {
    let disk = SimDisk::new();
    let mut modded = open(&disk);
    modded.put(at("lair"), Piece { gold: 9, ..Piece::default() }).unwrap();
    modded.commit().unwrap();
    drop(modded);

    let (mut plain, report) = World::on(disk.clone()).kind::<Tile>().open().unwrap();
    assert_eq!(report.notices, [Notice::UnknownKind("piece".into())]);
    commit(&mut plain, &[("a", "1")]);
    plain.compact().unwrap();
    drop(plain);
    assert_eq!(open(&disk).get::<Piece>(&at("lair")).unwrap().unwrap().gold, 9);
}
