//! What the commands show of lineage, and a world that has more than one writer.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use savestone_region::{Key, World, Writer};
use serde_json::{Value, json};

use crate::desk::{Desk, Hero};

fn copy_files(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in fs::read_dir(from).unwrap().map(Result::unwrap) {
        fs::write(to.join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
    }
}

/// Commits `value` as the chunk `c` of `world`, as the machine called `writer`.
fn commit(desk: &Desk, world: &str, writer: &str, value: u32) {
    let (mut world, _) = World::at(desk.path(world)).with_writer(writer).open().unwrap();
    world.import(Key::location("c"), value.to_string()).unwrap();
    world.commit().unwrap();
}

/// The world `w`, in which the laptop's side holds 2 and the desktop's later side holds 3.
fn forked() -> Desk {
    let desk = Desk::new();
    commit(&desk, "w", "laptop", 1);
    copy_files(&desk.path("w"), &desk.path("copy"));
    commit(&desk, "w", "laptop", 2);
    commit(&desk, "copy", "desktop", 3);
    copy_files(&desk.path("copy"), &desk.path("w"));
    desk
}

/// The entries of the log of `w` that are marked as `side`.
fn marked(desk: &Desk, side: &str) -> Vec<Value> {
    let output = desk.command("world log w --json").output().unwrap();
    let log: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    log.into_iter().filter(|entry| entry["side"] == side).collect()
}

#[test]
fn list_and_inspect_give_the_lineage_that_the_game_sees() {
    let desk = Desk::with_saves();
    let (hero, loaded) = desk.slots().load::<Hero>("a").unwrap();
    desk.slots().save("b", &hero).unwrap();
    let parent = loaded.header.lineage.id.to_string();
    let lineage = desk.slots().file("b").unwrap().into_header().lineage;

    let header = &desk.json("inspect b.sav", 0)["header"];
    let saved_at = header["lineage"]["saved_at"].as_str().unwrap();
    let time = SystemTime::try_from(saved_at.parse::<jiff::Timestamp>().unwrap()).unwrap();
    assert_eq!(Some(time), lineage.saved_at());
    assert!(time.elapsed().unwrap() < Duration::from_secs(3600), "{saved_at}");
    let expected = json!({
        "playthrough": lineage.playthrough.to_string(),
        "writer": lineage.id.writer.to_string(),
        "stamp": lineage.id.stamp,
        "depth": 2,
        "saved_at": saved_at,
        "follows": [parent],
        "loaded_from": parent,
    });
    assert_eq!(header["lineage"], expected);
    assert_eq!(header["sequence"], lineage.id.stamp);
    assert_eq!(header["versions"], json!({"hero": 3}));
    assert_eq!(&desk.json("list", 0)[0]["header"], header);
    let printed = desk.run("inspect b.sav", 0);
    assert!(printed.contains(&format!("follows      {parent}\nloaded from  {parent}\n")));
}

#[test]
fn the_log_marks_the_sides_of_a_fork_and_a_rollback_picks_one() {
    for (picked, other, value) in [("open", "fork", "3"), ("fork", "open", "2")] {
        let desk = forked();
        let laptop = Writer::named("laptop").to_string();
        assert_eq!(marked(&desk, "fork")[0]["lineage"]["writer"], laptop);
        assert!(desk.run("world log w", 0).contains(&format!("  fork  {laptop}  20")));
        assert!(desk.run("world rollback w 2", 2).contains("more than one generation"));

        let [picked, other] = [picked, other].map(|it| marked(&desk, it)[0]["generation"].clone());
        desk.run(&format!("world rollback w {}", picked.as_str().unwrap()), 0);
        assert_eq!(desk.run("world get w c", 0), value);
        assert_eq!(marked(&desk, "fork"), [Value::Null; 0]);
        assert_eq!(marked(&desk, "left")[0]["generation"], other);
    }
}

#[test]
fn forgetting_a_writer_removes_its_generations_and_keeps_the_open_one() {
    let desk = forked();
    for writer in ["desktop", "laptop"].map(|name| Writer::named(name).to_string()) {
        let printed = desk.run(&format!("world forget w {writer}"), 0);
        assert!(printed.contains(&format!("removed the files of the writer {writer}")));
        assert!(desk.tree("w").keys().all(|name| !name.contains(&format!("-{writer}"))));
    }
    assert_eq!(desk.run("world get w c", 0), "3");
    desk.run("verify w", 0);
}

#[test]
fn only_another_writer_that_has_files_can_be_forgotten() {
    let desk = Desk::new();
    desk.write("in/a", "1");
    desk.run("world import in w", 0);
    let own = desk.json("inspect w", 0)["lineage"]["writer"].as_str().unwrap().to_owned();
    let before = desk.tree("w");
    assert!(desk.run(&format!("world forget w {own}"), 2).contains("own writer"));
    assert!(desk.run("world forget w format-1", 4).contains("has no file"));
    assert!(desk.run("world forget w laptop", 2).contains("eight hex digits"));
    assert_eq!(desk.tree("w"), before);
}

#[test]
fn format_1_is_a_writer_without_times_that_can_be_forgotten() {
    let desk = Desk::new();
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1/world");
    copy_files(&frozen, &desk.path("w"));
    let lineage = &marked(&desk, "open")[0]["lineage"];
    assert_eq!((&lineage["writer"], &lineage["saved_at"]), (&json!("format-1"), &Value::Null));

    let chunks = desk.json("list w", 0);
    assert_eq!(desk.json("world forget w format-1", 0)["forgotten"], "format-1");
    assert!(!desk.run("world log w", 0).contains("format-1"));
    assert_eq!(desk.json("list w", 0), chunks);
    desk.run("verify w", 0);
}
