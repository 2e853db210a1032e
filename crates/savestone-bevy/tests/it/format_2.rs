//! The fields that a save has only when it needs them, frozen as they were first written.

use savestone_bevy::SaveApp;
use savestone_disk::SimDisk;

use crate::game::*;

const FROZEN: &str = concat!(
    r#"{"clocks":[],"components":{"guard":[{"id":2,"value":null}],"#,
    r#""stunned":[{"id":3,"value":1},{"id":4,"value":2}],"#,
    r#""tag":[{"id":2,"value":0},{"id":3,"value":1},{"id":4,"value":2}]},"#,
    r#""entities":[2,3,4],"lacking":["shield"],"next_id":5,"resources":{},"sparse_order":[4,3],"#,
    r#""versions":{"bevy-children":1,"bevy-disabled":1,"guard":1,"shield":1,"stunned":1,"tag":1}}"#,
);

#[test]
fn the_sparse_order_and_the_lacking_kinds_load_and_are_written_again() {
    let mut app = bare(&SimDisk::new());
    app.save_component::<Tag>().save_component::<Stunned>();
    app.save_component::<Guard>().save_component::<Shield>();
    app.saves().slots().import("slot", FROZEN).unwrap();
    app.load().unwrap();
    assert_eq!((app.all::<Stunned>(), app.all::<Shield>()), (vec![Stunned(2), Stunned(1)], vec![]));
    assert_eq!(app.json(), FROZEN);
}
