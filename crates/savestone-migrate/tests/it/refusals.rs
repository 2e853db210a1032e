//! Versions out of range, and steps that go wrong.

use savestone_migrate::{FaultKind, Fields, Opaque, StepResult, decode, encode, record, unchanged};
use serde::{Deserialize, Serialize};

use crate::shapes::Hp;

#[record(kind = "npc", version = 3, oldest = 2, steps = [do_as_told])]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Npc {
    id: u32,
    hp: Hp,
}

/// Makes the mistake that the save names.
fn do_as_told(npc: &mut Fields) -> StepResult {
    match npc.take::<String>("mistake")?.as_str() {
        "misspell" => npc.remove("hpp"),
        "overwrite" => npc.rename("id", "hp"),
        "mistype" => npc.get::<bool>("id").map(drop),
        "read today's type" => npc.get::<Hp>("hp").map(drop),
        "write today's type" => npc.set("hp", Hp(1)),
        "read a child as plain" => npc.get::<u32>("hp").map(drop),
        "edit a child as plain" => npc.edit("hp", |hp| hp.remove("x")),
        "ask for a past version" => npc.child::<Hp>("hp", 1, unchanged),
        "create a future version" => npc.create::<Hp>(3, unchanged).map(drop),
        _ => npc.insert("left", "over"),
    }
}

#[test]
fn a_fault_names_the_record_the_step_and_the_way_out() {
    let mistakes = [
        "misspell",
        "overwrite",
        "mistype",
        "read today's type",
        "write today's type",
        "read a child as plain",
        "edit a child as plain",
        "ask for a past version",
        "create a future version",
        "leave a field over",
    ];
    let stepped = mistakes.map(|it| format!(r#""$v":2,"hp":{{"$v":2,"$":1}},"mistake":"{it}""#));
    let others = [
        r#""hp":1"#,
        r#""$v":4,"hp":1"#,
        r#""$v":3,"hp":{"$v":3,"$":1}"#,
        r#""$v":3,"$v":2,"hp":1"#,
        r#""$v":2,"hp":1,"hp":2"#,
        r#""$v":"2""#,
    ];
    let lines: Vec<_> = (stepped.iter().map(String::as_str).chain(others))
        .map(|fields| decode::<Vec<Npc>>(&format!(r#"[{{{fields},"id":41}}]"#)).unwrap_err())
        .map(|fault| format!("{:?} {fault}", fault.kind()))
        .collect();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn an_untagged_enum_does_not_swallow_a_version_fault() {
    #[derive(Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Anything {
        Hp(Hp),
        Npc(Npc),
        Other(Opaque),
    }
    let kind = |json| decode::<Anything>(json).unwrap_err().kind();
    assert_eq!(kind(r#"{"$v":4,"$":1}"#), FaultKind::TooNew);
    assert_eq!(kind(r#"{"$v":2,"id":1,"hp":1,"mistake":"misspell"}"#), FaultKind::Step);
    // Too new for the first variant, and just right for the second.
    let npc = decode::<Anything>(r#"{"$v":3,"hp":1,"id":1}"#).unwrap();
    assert_eq!(npc, Anything::Npc(Npc { id: 1, hp: Hp(10) }));
    assert!(matches!(decode("[]"), Ok(Anything::Other(_))));
}

#[test]
fn a_flattened_record_is_refused() {
    #[derive(Serialize)]
    struct Boss {
        #[serde(flatten)]
        npc: Npc,
    }
    let fault = encode(&Boss { npc: Npc { id: 1, hp: Hp(1) } }).unwrap_err();
    assert!(fault.message().contains("remove `#[serde(flatten)]`"), "{fault}");
}

#[test]
fn a_field_that_serde_buffers_is_refused_too() {
    #[derive(Serialize, Deserialize, Debug)]
    struct Stats {
        #[serde(alias = "life")]
        hp: u8,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        title: String,
    }
    #[derive(Serialize, Deserialize, Debug)]
    struct Flat {
        #[serde(flatten)]
        stats: Stats,
    }
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(tag = "t")]
    enum Internal {
        Unit,
        Newtype(Stats),
        Nested { all: Vec<Stats> },
    }
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(untagged)]
    enum Untagged {
        Stats(Stats),
    }
    #[record(kind = "holder", version = 2, steps = [|it| it.rename("old", "it")])]
    #[derive(Serialize, Deserialize, Debug)]
    struct Holder<T> {
        it: T,
    }
    /// `…` in `json` is a place for more fields.
    #[track_caller]
    fn refuses_at<T: Serialize + serde::de::DeserializeOwned + std::fmt::Debug>(
        json: &str,
        path: &str,
    ) {
        for start in [r#"{"$v":2,"it""#, r#"{"old""#] {
            let with = |fields| format!("{start}:{}}}", json.replace('…', fields));
            let fault = decode::<Holder<T>>(&with(r#","gold":null"#)).unwrap_err();
            assert_eq!((fault.kind(), &*fault.path().to_string()), (FaultKind::UnknownField, path));
            decode::<Holder<T>>(&with("")).unwrap();
        }
        let value = |fields| serde_json::from_str::<serde_json::Value>(&json.replace('…', fields));
        let codec = savestone_record::Codec::default();
        let load = |fields| {
            let bytes = codec.encode_binary(&[Holder { it: value(fields).unwrap() }]).unwrap();
            codec.decode_binary::<[Holder<T>; 1]>(&bytes).map(drop).map_err(|fault| fault.kind())
        };
        assert_eq!((load(""), load(r#","gold":null"#)), (Ok(()), Err(FaultKind::UnknownField)));
    }
    refuses_at::<Flat>(r#"{"life":1,"title":""…}"#, "it.gold");
    refuses_at::<Internal>(r#"{"t":"Unit"…}"#, "it.gold");
    refuses_at::<Internal>(r#"{"t":"Newtype","hp":1…}"#, "it.gold");
    refuses_at::<Internal>(r#"{"t":"Nested","all":[{"life":1},{"hp":1…}]}"#, "it.all[1].gold");
    refuses_at::<Untagged>(r#"{"hp":1,"title":""…}"#, "it.gold");
}
