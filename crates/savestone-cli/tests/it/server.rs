//! The commands on a real S3 server on loopback, which `cargo xtask bucket` starts.

use std::env;

use crate::desk::{Desk, printed};

/// [`Desk::run`], with the settings that keep every request on loopback.
#[track_caller]
fn run_with(secret: &str, desk: &Desk, arguments: &str, status: i32) -> String {
    let mut command = desk.command(arguments);
    let endpoint = format!("http://127.0.0.1:{}", given("PORT"));
    command.env_clear().envs([("AWS_ENDPOINT", &*endpoint), ("AWS_ALLOW_HTTP", "true")]);
    command.env("AWS_ACCESS_KEY_ID", given("USER")).env("AWS_SECRET_ACCESS_KEY", secret);
    printed(command, status)
}

#[track_caller]
fn run(desk: &Desk, arguments: &str, status: i32) -> String {
    run_with(&given("PASSWORD"), desk, arguments, status)
}

fn given(name: &str) -> String {
    env::var(format!("SAVESTONE_TEST_S3_{name}")).expect("run this through `cargo xtask bucket`")
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn a_slot_is_imported_listed_compared_and_exported() {
    let (desk, slot) = (Desk::new(), "s3://saves/command/slots/hero.sav");
    for gold in [1, 2] {
        desk.write("hero.json", format!(r#"{{"gold":{gold}}}"#));
        run(&desk, &format!("import hero.json {slot}"), 0);
    }
    assert_eq!(run(&desk, &format!("export {slot}"), 0).trim_end(), r#"{"gold":2}"#);
    assert_eq!(run(&desk, &format!("export {slot}.bak"), 0).trim_end(), r#"{"gold":1}"#);
    assert!(run(&desk, "list s3://saves/command/slots", 0).contains("hero"));
    for command in ["inspect", "verify", "recover", "diff hero.json"] {
        run(&desk, &format!("{command} {slot}"), 0);
    }
    assert_eq!(Vec::from_iter(desk.tree("").into_keys()), ["hero.json"]);
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn a_sealed_world_goes_in_and_comes_out() {
    let (desk, world) = (Desk::new(), "s3://saves/command/world");
    desk.write("key", "5e".repeat(32));
    desk.write("chunks/mill.json", r#"{"flour":3}"#);
    let sealed = |arguments: String| run(&desk, &format!("--key-file key {arguments}"), 0);
    sealed(format!("world import chunks {world}"));
    sealed(format!("verify {world}"));
    assert_eq!(sealed(format!("world get {world} mill.json")).trim_end(), r#"{"flour":3}"#);
    assert!(run(&desk, &format!("inspect {world}"), 4).contains("key"));

    sealed(format!("bundle {world} world.tar"));
    sealed("import world.tar s3://saves/command/games/farm.sav".to_owned());
    sealed("world export s3://saves/command/games/farm.sav out".to_owned());
    assert!(desk.tree("out")["mill.json"].contains("flour"));
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn what_is_missing_is_told_from_what_is_refused() {
    let desk = Desk::new();
    assert!(run(&desk, "list s3://saves/command/nothing", 4).contains("no such file or folder"));
    for url in ["s3://saves", "s3://saves/command/slots"] {
        let refused = run_with("a-wrong-secret", &desk, &format!("list {url}"), 4);
        assert!(refused.contains("credentials") && !refused.contains("wrong-secret"), "{refused}");
    }
}
