//! `--key-file`, with every command.

use savestone_seal::{Folder, SealKey, Sealed};
use savestone_slots::Slots;

use crate::desk::{Desk, hero};

/// With the sealed saves `a`, its backup, the saved game `game` and the world `world`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("key", "11".repeat(32) + "\r\n");
    desk.write("other", "22".repeat(32));
    let slots = Slots::on(Sealed::new(Folder::new(desk.path("")), SealKey::new(&[0x11; 32])));
    (1..=2).for_each(|gold| drop(slots.save("a", &hero(gold, &[])).unwrap()));
    desk.write("in.json", r#"{"$v":3,"gold":7,"pets":[]}"#);
    desk.write("maps/riverside", r#"{"gold":5}"#);
    desk.run("--key-file key world import maps world", 0);
    desk.run("--key-file key import world game.sav", 0);
    desk.run("--key-file key bundle world report", 0);
    desk
}

const CALLS: [&str; 26] = [
    "list world",
    "list game.sav",
    "list report",
    "inspect a.sav",
    "inspect world",
    "inspect report",
    "verify .",
    "verify a.sav",
    "verify world@1",
    "verify report",
    "diff a.sav.bak a.sav",
    "diff world game.sav",
    "export a.sav",
    "export game.sav",
    "recover --apply a.sav",
    "recover --apply game.sav",
    "recover --apply world",
    "import in.json a.sav",
    "import report copy.sav",
    "bundle game.sav second",
    "world log world",
    "world get world riverside",
    "world export --salvage world out",
    "world import maps world",
    "world rollback world 1",
    "world compact world",
];

#[test]
fn every_command_needs_the_key_and_writes_only_sealed_files() {
    let desk = desk();
    let before = desk.tree("");
    for call in CALLS {
        for key in ["", "--key-file other "] {
            let printed = desk.run(&format!("{key}{call}"), 4);
            assert!(printed.contains("the key is missing or wrong"), "{key}{call}: {printed}");
        }
    }
    assert_eq!(desk.tree(""), before);
    for key in ["list", "list --key-file other"] {
        assert_eq!(desk.run(key, 0).matches("see --key-file").count(), 3);
    }

    CALLS.iter().for_each(|call| drop(desk.run(&format!("{call} --key-file key"), 0)));
    assert_eq!(desk.run("world rescues world --key-file key", 0), "no rescue files\n");
    assert!(desk.run("world forget world 01020304 --key-file key", 4).contains("has no file here"));
    assert_eq!(desk.run("export copy.sav --key-file key", 0), r#"{"riverside":{"gold":5}}"#);
    let readable = desk
        .tree("")
        .into_iter()
        .filter(|(_, text)| text.contains("gold") || text.contains("riverside"));
    assert_eq!(
        Vec::from_iter(readable.map(|it| it.0)),
        ["in.json", "maps/riverside", "out/riverside"]
    );
}

#[test]
fn a_plain_bundle_is_written_on_request_and_can_be_imported() {
    let desk = desk();
    desk.run("--key-file key bundle --plain game.sav plain.tar", 0);
    assert_eq!(desk.run("world get plain.tar riverside", 0), r#"{"gold":5}"#);
    desk.run("--key-file other import plain.tar b.sav", 0);
    desk.run("verify b.sav", 4);
    desk.run("--key-file key --key-file other diff game.sav b.sav", 0);
}

#[test]
fn recover_puts_back_a_sealed_backup_and_mends_a_sealed_world() {
    let desk = desk();
    let generation = desk.tree("world").into_keys().find(|it| it.ends_with(".gen")).unwrap();
    for (file, save) in
        [("a.sav", "a.sav"), (&format!("world/{generation}"), "world"), ("game.sav", "game.sav")]
    {
        desk.edit(file, |bytes| bytes[100] ^= 1);
        desk.run(&format!("--key-file key verify {save}"), 1);
        desk.run(&format!("--key-file key recover --apply {save}"), 0);
        desk.run(&format!("--key-file key verify {save}"), 0);
    }
    assert!(desk.run("--key-file key export a.sav", 0).contains(r#""gold":1,"#));
}

#[test]
fn a_bad_key_file_is_named_and_never_printed() {
    let desk = desk();
    desk.write("password", "hunter2");
    let printed = desk.run("--key-file password list", 2);
    assert!(
        printed.starts_with("savestone: password: a key is 64 hex") && !printed.contains("hunter")
    );
    desk.run("--key-file nowhere list", 4);
}
