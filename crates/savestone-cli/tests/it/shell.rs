//! How the command behaves in a script and on a terminal.

use std::io;

use savestone_disk::Folder;
use savestone_slots::Details;

use crate::desk::{Desk, hero};

#[test]
fn each_kind_of_failure_has_its_exit_status() {
    let desk = Desk::with_saves();
    desk.write("in.json", "{}");
    desk.write("damaged.sav", "not a save");
    desk.make_newer("a.sav");
    for command in ["verify", "inspect", "export", "recover", "diff a.sav.bak"] {
        for (file, status) in [("damaged.sav", 1), ("--nonsense", 2), ("a.sav", 3), ("no.sav", 4)] {
            desk.run(&format!("{command} {file}"), status);
        }
    }
    desk.run("list nowhere", 4);
    desk.run("export .", 2);
    let _lock = savestone_store::lock(&Folder::new(desk.path(""))).unwrap();
    assert!(desk.run("import in.json b.sav", 4).contains("locked"));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let desk = Desk::with_saves();
    desk.write("damaged.sav", "");
    let calls =
        [("export a.sav", 0), ("list", 0), ("completions zsh", 0), ("--help", 0), ("verify .", 1)];
    for (call, status) in calls {
        let (_, writer) = io::pipe().unwrap();
        let output = desk.command(call).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(status), &b""[..]), "{call}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let desk = Desk::with_saves();
    assert_eq!(desk.command("export a.sav").stdout(full).output().unwrap().status.code(), Some(4));
}

#[test]
fn text_from_a_save_is_never_printed_as_control_codes() {
    const HOSTILE: &str = "\u{1b}[2J\u{9b}31m\u{7f}\u{202e}\r";
    let desk = Desk::with_saves();
    let details = Details::titled(HOSTILE).with_summary(&HOSTILE).unwrap();
    desk.slots().with_build(HOSTILE).save_with("b", &hero(0, &[(9, HOSTILE)]), &details).unwrap();
    let key = serde_json::to_string(HOSTILE).unwrap();
    desk.write("key.json", format!("{{{key}:{{\"$v\":2}}}}"));
    desk.write("twice.json", format!("{{{key}:1,{key}:2}}"));
    desk.run("import key.json c.sav", 0);

    let mut printed =
        desk.run("import twice.json d.sav", 1) + &desk.run("export --pretty b.sav", 0);
    for call in ["list", "inspect b.sav", "inspect c.sav", "diff a.sav b.sav", "diff a.sav c.sav"] {
        printed += &(desk.run(call, 0) + &desk.run(&format!("{call} --json"), 0));
    }
    assert_eq!(printed.chars().find(|&c| c != '\n' && !(' '..='~').contains(&c)), None);
    assert_eq!(desk.json("inspect b.sav", 0)["header"]["title"], HOSTILE);
}

#[test]
fn every_command_has_an_example_and_completes() {
    let desk = Desk::new();
    let completions = desk.run("completions bash", 0);
    let commands = "list inspect verify diff export import recover completions";
    let nested = "clock assign,clock regenerate,clock check,world import,world export,world log,\
        world get,world rollback,world compact";
    for command in commands.split(' ').chain(nested.split(',')) {
        let help = desk.run(&format!("help {command}"), 0);
        assert!(help.split_once("Example").unwrap().1.contains(&format!("savestone {command}")));
        assert!(command.split(' ').all(|word| completions.contains(word)));
    }
}

#[test]
fn a_credential_in_a_url_is_refused_and_never_printed() {
    let desk = Desk::new();
    for url in ["s3://me:SECRET@b/p", "s3://me:SEC/RET@b/p", "s3://SECRET@b", "s3://b/p?k=SECRET"] {
        // The second call is a wrong one, whose argument would be quoted back.
        for command in ["list", "list saves"] {
            let printed = desk.run(&format!("{command} {url}"), 2);
            assert!(printed.contains("environment") && !printed.contains("SEC"), "{printed}");
        }
    }
}

#[test]
#[cfg(not(feature = "bucket"))]
fn a_url_is_never_taken_for_a_folder() {
    let desk = Desk::new();
    desk.write("hero.json", "{}");
    assert!(desk.run("import hero.json s3://b/p/hero.sav", 2).contains("--features bucket"));
    assert_eq!(Vec::from_iter(desk.tree("").into_keys()), ["hero.json"]);
}
