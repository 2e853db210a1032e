//! A game whose slots are in the binary spelling.

use bevy_ecs::prelude::*;
use savestone_bevy::{SavestonePlugin, Slots};
use savestone_disk::SimDisk;
use savestone_slots::{SaveFile, Spelling};

use crate::game::*;

#[test]
fn a_binary_save_loads_in_a_game_that_saves_json() {
    let disk = SimDisk::new();
    let mut app =
        game_with(SavestonePlugin::new(Slots::on(disk.clone()).with_spelling(Spelling::Binary)));
    let parent = app.spawn(Tag(10));
    let child = app.spawn((Tag(11), ChildOf(parent), Target(parent)));
    app.insert_resource(Party { gold: 5, members: vec![child] });

    let (mut next, _) = restarted(&mut app, game(&disk));
    assert_eq!(SaveFile::on(&disk, "slot.sav").unwrap().header().spelling, Spelling::Binary);
    assert_eq!(next.json(), app.json());
}
