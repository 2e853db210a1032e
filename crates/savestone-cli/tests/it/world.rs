//! Reading, checking and changing a world's generations.

use std::fs;

use insta::assert_snapshot;
use savestone_migrate::{record, unchanged};
use savestone_region::{Details, Key, World};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::desk::Desk;

#[record(kind = "town", version = 2, steps = [unchanged])]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Town {
    pub(crate) name: String,
}

/// The world `w` in two generations, and their files.
fn played() -> (Desk, [String; 2]) {
    let desk = Desk::new();
    let (mut world, _) = World::at(desk.path("w")).kind::<Town>().with_build("1.4").open().unwrap();
    world.set_details(Details::titled("The old mill"));
    let turns = [[("-1,4", "Ash"), ("b", "Birch")], [("-1,4", "Alder"), ("c", "Cedar")]];
    let files = turns.map(|towns| {
        world.remove(&Key::location("b"));
        for (key, name) in towns {
            world.put(Key::location(key), Town { name: name.into() }).unwrap();
        }
        format!("w/{}.gen", world.commit().unwrap().generation.unwrap())
    });
    (desk, files)
}

/// Damages `text` in a file, and the parity after the pack so that the file does not heal.
pub(crate) fn rot(desk: &Desk, file: &str, text: &str) {
    desk.edit(file, |bytes| {
        let place = bytes.windows(text.len()).position(|it| it == text.as_bytes()).unwrap();
        bytes[place] ^= 1;
        let parity = bytes.len() - 64;
        bytes[parity..].fill(0);
    });
}

#[test]
fn any_generation_can_be_read_and_compared_without_a_change() {
    let (desk, _) = played();
    let before = desk.tree("w");
    assert_eq!(desk.run("world get w -1,4", 0), r#"{"$v":2,"name":"Alder"}"#);
    assert_eq!(desk.run("world get -g 1 w b", 0), r#"{"$v":2,"name":"Birch"}"#);
    assert!(desk.run("world get w b", 4).contains("removed"));
    assert_snapshot!(desk.run("diff w@1 w", 0), @r#"
    `-1,4` name: "Ash" -> "Alder"
    `b` (root): removed {"$v":2,"name":"Birch"}
    `c` (root): added {"$v":2,"name":"Cedar"}
    "#);
    assert_eq!(desk.json("diff w@1 w@2", 0)[0]["chunk"], "-1,4");
    assert_eq!(desk.json("list w@1", 0)[1]["key"], "b");
    assert!(desk.run("list w", 0).contains("-1,4   town v2  41 B"));
    let inspected = desk.json("inspect w", 0);
    assert_eq!((&inspected["title"], &inspected["chunks"]), (&json!("The old mill"), &json!(2)));
    assert!(desk.run("inspect w", 0).contains("town v2"));
    let log = desk.json("world log w", 0);
    assert_eq!(
        (&log[0]["parent"], &log[0]["versions"]),
        (&log[1]["generation"], &json!({"town": 2}))
    );
    assert!(desk.run("verify w", 0).contains("2 of 2 chunks ok"));
    assert_eq!(desk.tree("w"), before);
}

#[test]
fn the_game_loads_what_was_exported_edited_and_imported() {
    let (desk, _) = played();
    desk.run("world export --pretty w out", 0);
    desk.write("out/c", desk.tree("out")["c"].replace("Cedar", "Cork"));
    let done = desk.json("world import out w", 0);
    assert_eq!((&done["written"], &done["unchanged"]), (&json!(1), &json!(1)));
    let (view, _) = World::at(desk.path("w")).kind::<Town>().view().unwrap();
    assert_eq!(view.read::<Town>(&Key::location("c")).unwrap().unwrap().name, "Cork");
    assert_eq!(view.details().unwrap().title, "The old mill");
    assert_eq!(desk.run("world import out w", 0).lines().next(), Some("nothing has changed"));
}

#[test]
fn a_rollback_can_be_undone_and_a_compaction_keeps_the_content() {
    let (desk, _) = played();
    desk.run("world export w second", 0);
    desk.run("world rollback w 1", 0);
    assert_eq!(desk.run("diff w@1 w", 0), "");
    desk.run("world rollback w 2", 0);
    desk.run("world compact w", 0);
    assert_eq!(desk.json("world log w", 0).as_array().unwrap().len(), 1);
    desk.run("world export w last", 0);
    assert_eq!(desk.tree("last"), desk.tree("second"));
}

#[test]
fn a_damaged_chunk_is_named_and_only_a_salvage_takes_an_older_copy() {
    let (desk, [_, second]) = played();
    rot(&desk, &second, "Alder");
    assert_eq!(desk.json("verify w", 1)["problems"][0]["key"], "-1,4");
    desk.run("world get w -1,4", 1);
    assert_eq!(desk.json("world export w out", 1)["left_out"][0]["key"], "-1,4");
    assert_eq!(Vec::from_iter(desk.tree("out").into_keys()), ["c"]);
    assert_eq!(desk.json("world export --salvage w out", 0)["older"], json!(["-1,4"]));
    assert!(desk.tree("out")["-1,4"].contains("Ash"));
}

#[test]
fn recover_mends_what_heals_and_rolls_back_from_what_does_not() {
    let (desk, [_, second]) = played();
    let intact = fs::read(desk.path(&second)).unwrap();
    desk.edit(&second, |bytes| bytes[100] ^= 1);
    desk.run("verify w", 1);
    assert!(desk.run("recover w", 0).contains("would mend"));
    desk.run("recover --apply w", 0);
    assert_eq!(fs::read(desk.path(&second)).unwrap(), intact);

    rot(&desk, &second, "Alder");
    desk.run("recover --apply w", 0);
    assert!(desk.run("world get w -1,4", 0).contains("Ash"));
    assert!(desk.run("verify w", 0).contains("only in history"));
    assert!(desk.run("list .", 0).contains("w/"));
}

#[test]
fn verify_finds_damage_that_only_an_earlier_generation_suffers() {
    let (desk, [first, _]) = played();
    rot(&desk, &first, "Birch");
    assert_eq!(desk.json("verify w", 0)["history"][0]["file"], first["w/".len()..]);
    assert_eq!(desk.json("verify w@1", 1)["problems"][0]["key"], "b");
}

#[test]
fn a_world_with_no_complete_generation_can_be_salvaged() {
    let desk = Desk::new();
    for name in ["a", "b"] {
        desk.write(&format!("in/{name}"), "1");
        desk.run("world import in w", 0);
    }
    let first = desk.tree("w").into_keys().find(|name| name.ends_with(".gen")).unwrap();
    fs::remove_file(desk.path("w").join(first)).unwrap();
    for call in ["verify w", "world export w out", "world import in w", "world compact w"] {
        assert!(desk.run(call, 1).contains("--salvage"));
    }
    desk.run("world export --salvage w out", 0);
    assert_eq!(Vec::from_iter(desk.tree("out").into_keys()), ["b"]);
}

#[test]
fn each_kind_of_failure_has_its_exit_status_and_makes_no_world() {
    let (desk, [_, second]) = played();
    desk.write("in/a", "1");
    let calls =
        ["log %", "get % c", "export % out", "rollback % 1", "compact %", "forget % format-1"];
    for call in calls {
        desk.run(&format!("world {}", call.replace('%', "nowhere")), 4);
        desk.run(&format!("world {}", call.replace('%', "in")), 4);
    }
    assert_eq!((desk.path("nowhere").exists(), desk.tree("in").len()), (false, 1));
    desk.run("world rollback w 9", 4);
    desk.run("world rollback w soon", 2);
    desk.run("export w@9", 4);
    desk.run("world import --max-chunk-bytes 0 in w", 1);

    let game = World::at(desk.path("w")).open().unwrap();
    assert!(desk.run("world import in w", 4).contains("locked"));
    desk.run("verify w", 0);
    drop(game);
    desk.make_newer(&second);
    for call in calls.into_iter().chain(["import in %"]) {
        desk.run(&format!("world {}", call.replace('%', "w")), 3);
    }
}
