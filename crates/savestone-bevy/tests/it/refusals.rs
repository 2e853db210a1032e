//! What is refused, and that nothing changes when it is.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use savestone_bevy::{Error, SaveApp};
use savestone_disk::SimDisk;
use savestone_migrate::record;
use serde::{Deserialize, Serialize};

use crate::game::*;

#[test]
fn a_bad_save_is_named_and_leaves_the_world_untouched() {
    let mut app = game(&SimDisk::new());
    let parent = app.spawn(Tag(10));
    let child = app.spawn((Tag(11), ChildOf(parent), Target(parent)));
    app.insert_resource(Party { gold: 5, members: vec![child] });
    app.save().unwrap();
    let good = app.json();
    app.spawn(Tag(12));
    let before = app.json();

    let children = r#"[{"id":2,"value":[3]}]"#;
    let edits = [
        (r#""value":11"#, r#""value":"eleven""#),
        (r#""gold":5"#, r#""gold":5,"silver":1"#),
        (r#""gold":5"#, r#""$v":2,"gold":5"#),
        (r#"{"id":3,"value":11}"#, r#"{"id":2,"value":11}"#),
        (r#"{"id":3,"value":11}"#, r#"{"id":9,"value":11}"#),
        (r#"{"id":3,"value":2}"#, r#"{"id":3,"value":0}"#),
        (r#""entities":["#, r#""entities":[2,"#),
        (r#""entities":["#, r#""entities":[1,"#),
        (r#""next_id":4"#, r#""next_id":4,"sparse_order":[3,9]"#),
        (r#""next_id":4"#, r#""next_id":3"#),
        (r#""next_id":4"#, r#""next_id":18446744073709551615"#),
        (children, r#"[{"id":2,"value":[3,3]}]"#),
        (children, r#"[{"id":2,"value":[2]}]"#),
        (children, r#"[{"id":2,"value":[3]},{"id":3,"value":[2]}]"#),
        (r#""components":{"#, r#""components":{"a-mod":7,"#),
        (r#""resources":{"#, r#""resources":{"tag":7,"#),
    ];
    let messages = edits.map(|(from, to)| {
        app.saves().slots().import("slot", &good.replacen(from, to, 1)).unwrap();
        let error = app.load().expect_err(to);
        assert_eq!((app.json(), app.tagged(11)), (before.clone(), child));
        error.to_string()
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_damaged_save_loads_its_backup_and_says_so() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    assert!(matches!(app.load(), Err(Error::NotFound)));
    for tag in 0..2 {
        app.spawn(Tag(tag));
        app.save().unwrap();
    }
    disk.put("slot.sav", [0; 100]);
    assert!(app.load().unwrap().file.recovered.is_some());
    assert_eq!(app.all::<Tag>(), [Tag(0)]);
}

#[test]
fn an_entity_field_that_is_not_remapped_is_refused() {
    #[record(kind = "squad")]
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Squad {
        #[entities]
        leader: Entity,
        scout: Option<Entity>,
        ranks: HashMap<Entity, u8>,
    }
    let mut app = game(&SimDisk::new());
    let leader = app.save_component::<Squad>().spawn(Tag(0));
    let mut save = |scout, ranks| {
        app.world_mut().entity_mut(leader).insert(Squad { leader, scout, ranks });
        app.save().map_err(|error| error.to_string())
    };
    save(None, [].into()).unwrap();
    let message = save(Some(leader), [].into()).unwrap_err();
    assert_eq!(save(None, [(leader, 1)].into()).unwrap_err(), message);
    insta::assert_snapshot!(message);
}

#[test]
#[should_panic = "the saved kind `tag` is registered twice"]
fn two_types_cannot_share_a_kind() {
    game(&SimDisk::new()).save_relationship::<ChildOf>("tag");
}
