//! What has to work through the one crate, as it does through the layered ones.
#![cfg(test)]

use savestone::disk::SimDisk;
use savestone::testkit::{Fixtures, Game};
use savestone::world::{ChunkRules, Key, World};
use savestone::{Details, Error, Fault, Rules, Slots, check, record};
use serde::{Deserialize, Serialize};

#[record(kind = "field")]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Field {
    coins: u32,
}

#[test]
fn one_question_mark_takes_the_errors_of_slots_and_of_worlds() {
    fn coins(slots: &Slots, slot: &str, key: &Key) -> Result<u32, Error> {
        slots.list()?;
        let (mut world, _) = World::in_slots(slots).kind::<Field>().load(slot)?;
        Ok(world.require::<Field>(key)?.coins)
    }
    let (slots, home) = (Slots::on(SimDisk::new()), Key::location("home"));
    let mut world = World::in_slots(&slots).kind::<Field>().new_game();
    world.put(home.clone(), Field { coins: 7 }).unwrap();
    world.save_as("farm", &Details::default()).unwrap();

    assert_eq!(coins(&slots, "farm", &home).unwrap(), 7);
    assert!(matches!(coins(&slots, "another", &home), Err(Error::NotFound)));
    let Err(Error::World(cause)) = coins(&slots, "farm", &Key::location("away")) else {
        unreachable!("the world has no such chunk");
    };
    assert!(matches!(cause.downcast_ref(), Some(savestone::world::Error::Absent(_))));
}

/// [`Field`] as a later build has it, which has forgotten to raise the version.
#[record(kind = "field")]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Changed {
    pennies: u32,
}
macro_rules! game {
    ($state:ty) => {
        impl Game for $state {
            type State = Self;

            fn start(_: u64) -> Self {
                Self::default()
            }
            fn step(&mut self) {}
            fn capture(&mut self) -> Self {
                self.clone()
            }
            fn restore(state: Self) -> Result<Self, Fault> {
                Ok(state)
            }
        }
    };
}
game!(Field);
game!(Changed);

#[test]
fn a_printed_step_names_this_crate() {
    let folder = tempfile::tempdir().unwrap();
    Fixtures::<Field>::new(folder.path()).regenerate().unwrap();
    let failure = Fixtures::<Changed>::new(folder.path()).check().unwrap_err().to_string();
    assert!(
        failure.contains("(fields: &mut savestone::Fields) -> savestone::StepResult"),
        "{failure}"
    );
}

#[test]
fn a_refused_world_gives_the_same_error_as_a_refused_slot() {
    struct Poor;
    impl Rules<Field> for Poor {
        fn validate(&self, field: &Field) -> Result<(), Fault> {
            check::ensure("coins", field.coins < 5, "too rich")
        }
    }
    impl ChunkRules<Field> for Poor {}

    let mut world = World::in_slots(&Slots::on(SimDisk::new())).kind_with::<Field>(Poor).new_game();
    world.put(Key::location("home"), Field { coins: 7 }).unwrap();
    let error = Error::from(world.save_as("farm", &Details::default()).unwrap_err());
    let Error::Refused { fault, rescue: Some(_) } = error else { unreachable!("{error}") };
    assert!(fault.path().to_string().contains("home"), "{fault}");
}
