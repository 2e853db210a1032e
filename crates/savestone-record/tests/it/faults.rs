//! What is refused, and in what words.

use std::collections::{BTreeMap, HashMap};

use savestone_record::{Codec, FaultKind, canonicalise, decode, encode};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Debug)]
#[expect(dead_code, reason = "only its faults are looked at")]
struct Npc {
    id: u32,
    home: Option<u8>,
    mood: Option<Mood>,
    pets: Option<HashMap<String, u8>>,
    debts: Option<BTreeMap<u32, f32>>,
}

#[derive(Deserialize, Debug)]
enum Mood {
    Calm,
    Angry(#[expect(dead_code, reason = "as above")] (u8, u8)),
}

#[test]
fn a_fault_names_its_kind_path_and_cause() {
    let inputs = [
        r#"[{"id":41,"home":"secret"}]"#,
        r#"[{"id":41,"home":300}]"#,
        r#"[{"id":41,"home":1.5}]"#,
        r#"[{"id":9007199254740992.0}]"#,
        r#"[{"id":1},{"home":1}]"#,
        r#"[{"id":1,"hat":1}]"#,
        r#"[{"id":1,"\u001b[2J":1}]"#,
        r#"[{"id":1,"home":1,"home":2}]"#,
        r#"[{"id":1,"pets":{"secret":1,"b":2,"secret":3}}]"#,
        r#"[{"id":1,"pets":{"secret":true}}]"#,
        r#"[{"id":1,"debts":{"$map":[[7,1],[7,2]]}}]"#,
        r#"[{"id":1,"debts":{"7":1,"07":2}}]"#,
        r#"[{"id":1,"debts":{"7":1e39}}]"#,
        r#"[{"id":1,"debts":{"7":{"$float":"big"}}}]"#,
        r#"[{"id":1,"mood":"Glad"}]"#,
        r#"[{"id":1,"mood":"a secret"}]"#,
        r#"[{"id":1,"mood":{"Angry":[1,2,3]}}]"#,
        r#"[{"$v":2,"id":1}]"#,
        r#"[{"id":1,"hat":1,"$v":2}]"#,
        r#"[{"id":1,"mood":{"$v":3,"$":"Calm"}}]"#,
        r#"[{"id":1,"home":{"$v":2,"$":1}}]"#,
        "[{\"id\":1,\n}]",
        "[{\"id\":1,\n \"home\": inf}]",
        r#"[{"id":01}]"#,
        r#"[{"id":1,"mood":"\ud800"}]"#,
        r#"[{"id":1"#,
        "[] []",
        " \n",
    ];
    let lines = inputs.map(|json| {
        let fault = decode::<Vec<Npc>>(json).unwrap_err();
        format!("{:?} {fault}", fault.kind())
    });
    assert!(!lines.concat().contains("secret"));
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn untyped_json_with_a_repeated_key_names_it() {
    let fault = canonicalise(r#"{"hero":{"gold":1,"hp":2,"g\u006fld":3}}"#).unwrap_err();
    assert_eq!(fault.to_string(), "hero.gold: the key appears twice");
}

#[test]
fn what_would_not_come_back_is_refused_with_its_path() {
    #[derive(Serialize, PartialEq, Eq, Hash)]
    struct Key(u8, #[serde(skip)] u8);
    let maps = BTreeMap::from([(5, HashMap::from([(Key(1, 1), 0), (Key(1, 2), 0)]))]);
    let fault = encode(&[maps]).unwrap_err();
    assert_eq!(fault.to_string(), "[0][key=5]: two keys of the map encode alike");
}

#[test]
fn nesting_past_the_limit_is_refused_and_the_limit_can_be_raised() {
    #[derive(Serialize, Deserialize, Debug)]
    struct Nest(Vec<Nest>);
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);

    let deepest: Nest = decode(&nested(256)).unwrap();
    assert_eq!(encode(&deepest).unwrap(), nested(256));
    assert_eq!(encode(&[deepest]).unwrap_err().kind(), FaultKind::Limit);
    assert_eq!(decode::<Nest>(&nested(257)).unwrap_err().kind(), FaultKind::Limit);
    assert_eq!(canonicalise(&nested(1_000_000)).unwrap_err().kind(), FaultKind::Limit);
    assert!(Codec::with_max_depth(257).decode::<Nest>(&nested(257)).is_ok());
}
