//! Definition files.

use savestone_clock::{ClockDefinition, Rate};

fn read(text: &str) -> Result<ClockDefinition, serde_json::Error> {
    serde_json::from_str(text)
}

#[test]
fn a_file_defines_a_clock() {
    let text =
        r#"{"clock_id_override":"tide","rate":{"units":2,"ticks":3},"start":4,"paused":true}"#;
    let clock = read(text).unwrap().to_clock("tide.json");
    assert_eq!((&*clock.id(), clock.state.time(), clock.state.is_paused()), ("tide", 4, true));
    assert_eq!(Some(clock.state.rate()), Rate::new(2, 3));
}

#[test]
fn writing_changes_the_uuid_and_nothing_else() {
    let text = |uuid| {
        format!(r#"{{"z":[1.10, 1e400],"persistent_id":"{uuid}","a":123456789012345678901234}}"#)
    };
    let mut file = read(&text(String::new())).unwrap();
    assert_eq!(serde_json::to_string(&file).unwrap(), text(String::new()));
    let first = file.assign_persistent_id();
    assert_eq!(serde_json::to_string(&file).unwrap(), text(first.to_string()));

    let mut file = read(&text(first.to_string())).unwrap();
    assert_eq!(file.assign_persistent_id(), first);
    let second = file.regenerate_persistent_id();
    assert_ne!(second, first);
    assert_eq!(serde_json::to_string(&file).unwrap(), text(second.to_string()));
}

#[test]
fn a_wrong_field_is_named() {
    for (text, cause) in [
        (r#"{"persistent_id":"tide"}"#, "`persistent_id` must be a UUID"),
        (r#"{"rate":{"units":1,"ticks":0}}"#, "`rate` must be whole"),
        (r#"{"start":-1}"#, "`start` must be a whole number"),
        (r#"{"paused":true,"paused":false}"#, "duplicate field `paused`"),
        ("[]", "expected a clock definition"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
