//! The changes that one game's state goes through in a year.

use std::collections::BTreeMap;

use savestone_migrate::{Fields, Opaque, StepResult, decode, encode, record, unchanged};
use serde::{Deserialize, Serialize};

#[record(kind = "hero", version = 9, steps = [
    |hero| hero.insert("gold", 0),
    |hero| hero.remove("cheats"),
    |hero| hero.rename("health", "hp"),
    |hero| hero.retype("hp", |hp: u8| Ok(f32::from(hp) / 2.0)),
    |hero| hero.edit("class", |class| class.rename_variant("Mage", "Wizard")),
    split_off_the_purse,
    move_collar_to_pets,
    unchanged,
])]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Hero {
    seed: u64,
    hp: f32,
    class: Class,
    purse: Purse,
    pets: Vec<Pet>,
    stabled: BTreeMap<u32, Pet>,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Class {
    Wizard,
}

#[record(kind = "purse", version = 2, steps = [|it| it.retype("gold", |g: u32| Ok(g * 100))])]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Purse {
    gold: u32,
}

#[record(kind = "pet", version = 3, steps = [
    |pet| pet.insert("collar", "none"),
    |pet| pet.retype("collar", |collar: String| Ok([collar])),
])]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Pet {
    collar: Vec<String>,
}

fn split_off_the_purse(hero: &mut Fields) -> StepResult {
    let gold: Opaque = hero.take("gold")?;
    let purse = hero.create::<Purse>(1, |purse| purse.insert("gold", gold))?;
    hero.insert("purse", purse)
}

fn move_collar_to_pets(hero: &mut Fields) -> StepResult {
    let collar: String = hero.take("collar")?;
    hero.children::<Pet>("pets", 2, |pet| pet.set("collar", &collar))?;
    hero.children::<Pet>("stabled", 2, |pet| pet.set("collar", &collar))
}

const TODAY: &str = concat!(
    r#"{"$v":9,"class":"Wizard","hp":4.5,"pets":[{"$v":3,"collar":["red"]}],"#,
    r#""purse":{"$v":2,"gold":GOLD},"seed":18446744073709551615,"#,
    r#""stabled":{"$map":[[7,{"$v":3,"collar":["red"]}]]}}"#
);

#[test]
fn every_version_of_the_year_arrives_at_the_same_hero() {
    let saves = [
        (r#""cheats":[{"]":"\"}"}],"health":9,"class":"Mage","collar":"red""#, "{}", "0"),
        (r#""$v":2,"cheats":0,"gold":3,"health":9,"class":"Mage","collar":"red""#, "{}", "300"),
        (r#""$v":3,"gold":3,"health":9.0,"class":"Mage","collar":"red""#, "{}", "300"),
        (r#""gold":3,"hp":9,"class":"Mage","collar":"red", "$v" : 4"#, "{}", "300"),
        (r#""$v":5,"gold":3,"hp":4.5,"class":"Mage","collar":"red""#, "{}", "300"),
        (
            r#""$v":6,"gold":3,"hp":4.5,"class":"Wizard","collar":"red""#,
            r#"{"$v":2,"collar":""}"#,
            "300",
        ),
        (r#""$v":7,"purse":{"gold":3},"hp":4.5,"class":"Wizard","collar":"red""#, "{}", "300"),
        (
            r#""$v":8,"purse":{"gold":3},"hp":4.5,"class":"Wizard""#,
            r#"{"$v":2,"collar":"red"}"#,
            "300",
        ),
        (
            r#""purse":{"gold":3,"$v":2},"hp":4.5,"class":"Wizard","$v":9"#,
            r#"{"$v":3,"collar":["red"]}"#,
            "3",
        ),
    ];
    for (fields, pet, gold) in saves {
        for stabled in [format!(r#"{{"7":{pet}}}"#), format!(r#"{{"$map":[[7,{pet}]]}}"#)] {
            let seed = u64::MAX;
            let save = format!(r#"{{{fields},"seed":{seed},"pets":[{pet}],"stabled":{stabled}}}"#);
            let hero: Hero = decode(&save).unwrap_or_else(|fault| panic!("{save}: {fault}"));
            let today = TODAY.replace("GOLD", gold);
            assert_eq!(encode(&hero).unwrap(), today, "{save}");
            assert_eq!(decode::<Hero>(&today).unwrap(), hero);
        }
    }
}

#[test]
fn a_step_leaves_what_it_does_not_touch_bit_for_bit() {
    #[record(kind = "odd", version = 2, steps = [|odd| odd.rename("$was", "$is")])]
    #[derive(Serialize, Deserialize)]
    struct Odd {
        #[serde(rename = "$is")]
        values: (u128, f32, f64, Option<Option<u8>>, indexmap::IndexMap<String, u8>),
    }
    let values = r#"[340282366920938463463374607431768211455,0.1,{"$float":"nan"},{"$some":null},{"$map":[["b",1],["a",2]]}]"#;
    let odd: Odd = decode(&format!(r#"{{"$$was":{values}}}"#)).unwrap();
    assert_eq!(encode(&odd).unwrap(), format!(r#"{{"$v":2,"$$is":{values}}}"#));
}
