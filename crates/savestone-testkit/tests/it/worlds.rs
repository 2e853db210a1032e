//! Runs and fixtures of a game that keeps its state in a world.

use std::fs;
use std::marker::PhantomData;

use insta::assert_snapshot;
use savestone_migrate::{record, unchanged};
use savestone_region::{Chunk, ChunkRules, Error, Fault, FaultKind, Key, Options, Rules, World};
use savestone_testkit::{ChunkKind, WorldFixtures, WorldGame, WorldRun};
use serde::{Deserialize, Serialize};

use crate::fixtures::{HeroV1, HeroV2, regenerate};
use crate::releases::game;

const SOUND: u8 = 0;
const TURN_UNSAVED: u8 = 1;
const LOADING_ROUNDS: u8 = 2;
const SAVING_DIGS: u8 = 3;
const COLLAPSES: u8 = 4;
const KIND_UNLISTED: u8 = 5;

#[record(kind = "shaft")]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Shaft {
    ore: u64,
}

/// Digs three shafts in turn, each made when it is first dug.
struct Mine<const FLAW: u8> {
    world: World,
    turn: u64,
}

struct ShaftRules(u8);

impl Rules<Shaft> for ShaftRules {
    fn normalise(&self, shaft: &mut Shaft, _: u32) -> Result<(), Fault> {
        if self.0 == LOADING_ROUNDS {
            shaft.ore = shaft.ore.min(1);
        }
        Ok(())
    }

    fn validate(&self, shaft: &Shaft) -> Result<(), Fault> {
        let is_sound = self.0 != COLLAPSES || shaft.ore < 3;
        is_sound.then_some(()).ok_or_else(|| Fault::new(FaultKind::Invariant, "it has collapsed"))
    }
}

impl ChunkRules<Shaft> for ShaftRules {}

fn shaft(number: u64) -> Key {
    Key::location(format_args!("shaft-{number}"))
}

impl<const FLAW: u8> WorldGame for Mine<FLAW> {
    const KINDS: &[ChunkKind] =
        if FLAW == KIND_UNLISTED { &[] } else { &[ChunkKind::of::<Shaft>()] };

    fn declare(options: Options) -> Options {
        options.kind_with::<Shaft>(ShaftRules(FLAW))
    }

    fn start(world: World, _: u64) -> Result<Self, Error> {
        Ok(Self { world, turn: 0 })
    }

    fn resume(mut world: World) -> Result<Self, Error> {
        let ore = |number| Ok(world.get::<Shaft>(&shaft(number))?.map_or(0, |it| it.ore));
        let dug = (0..3).map(ore).sum::<Result<u64, Error>>()?;
        Ok(Self { world, turn: if FLAW == TURN_UNSAVED { dug.min(3) } else { dug } })
    }

    fn step(&mut self) -> Result<(), Error> {
        let key = shaft(self.turn % 3);
        let ore = self.world.get::<Shaft>(&key)?.map_or(0, |it| it.ore) + 1;
        self.turn += 1;
        self.world.put(key, Shaft { ore })
    }

    fn capture(&mut self) -> Result<&mut World, Error> {
        if FLAW == SAVING_DIGS && self.turn == 4 {
            self.step()?;
        }
        Ok(&mut self.world)
    }
}

fn run<const FLAW: u8>() -> WorldRun<Mine<FLAW>> {
    WorldRun::from_seed(1).ticks(12).play_on(3)
}

#[test]
fn a_sound_world_passes_even_while_it_is_still_empty() {
    let digest = run::<SOUND>().check_continuation().unwrap();
    run::<SOUND>().check_saving_changes_nothing().unwrap();
    assert_eq!(run::<SOUND>().replay().unwrap().into_inner().world.view().digest(), digest);
}

#[test]
fn each_flaw_is_named_with_its_first_tick_and_chunk() {
    let failures = [
        run::<TURN_UNSAVED>().check_continuation().err(),
        run::<LOADING_ROUNDS>().check_continuation().err(),
        run::<SAVING_DIGS>().check_saving_changes_nothing().err(),
        run::<COLLAPSES>().replay().err(),
        run::<KIND_UNLISTED>().check_continuation().err(),
        WorldRun::<Mine<SOUND>>::from_save("no-such-world").replay().err(),
    ];
    assert_snapshot!(failures.map(|failure| failure.unwrap().to_string()).join("\n\n"));
}

#[test]
fn a_frozen_world_is_never_rewritten_and_is_frozen_again_once_deleted() {
    let home = tempfile::tempdir().unwrap();
    let fixtures = || WorldFixtures::<Mine<SOUND>>::new(home.path()).ticks(4).play_on(3);
    assert!(fixtures().check().is_err());
    regenerate(&fixtures());
    fixtures().check().unwrap();
    assert_snapshot!(fs::read_to_string(home.path().join("snapshots/v01.txt")).unwrap());
    assert_eq!(regenerate(&fixtures().ticks(5)), "updated snapshots/new-game.txt");

    let [frozen] = &fixtures().frozen_saves().unwrap()[..] else { panic!("not one world") };
    assert_eq!(
        WorldRun::<Mine<SOUND>>::from_save(frozen).ticks(1).replay().unwrap().into_inner().turn,
        5
    );
    fs::remove_dir_all(frozen).unwrap();
    assert!(regenerate(&fixtures()).contains("added v01.world/CURRENT"));
    fixtures().check().unwrap();

    let stricter = WorldFixtures::<Mine<COLLAPSES>>::new(home.path()).ticks(4).play_on(3);
    assert_snapshot!(stricter.check().unwrap_err());
}

#[test]
fn a_kind_that_is_no_longer_listed_is_blamed_on_each_frozen_world_and_on_the_new_game() {
    let home = tempfile::tempdir().unwrap();
    regenerate(&WorldFixtures::<Mine<SOUND>>::new(home.path()).ticks(4));
    let unlisted = WorldFixtures::<Mine<KIND_UNLISTED>>::new(home.path()).ticks(4);
    assert_snapshot!(unlisted.check().unwrap_err(), @"
    v01.world: chunk `shaft-0` is a `shaft`, which `WorldGame::KINDS` lacks
    the new game: chunk `shaft-0` is a `shaft`, which `WorldGame::KINDS` lacks
    ");
}

/// A world of one chunk, in which nothing happens.
pub(crate) struct Still<T>(World, PhantomData<T>);

impl<T: Chunk + Default> WorldGame for Still<T> {
    const KINDS: &[ChunkKind] = &[ChunkKind::of::<T>()];

    fn declare(options: Options) -> Options {
        options.kind::<T>()
    }

    fn start(mut world: World, _: u64) -> Result<Self, Error> {
        world.put(Key::location("here"), T::default()).and_then(|()| Self::resume(world))
    }

    fn resume(world: World) -> Result<Self, Error> {
        Ok(Self(world, PhantomData))
    }

    fn step(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn capture(&mut self) -> Result<&mut World, Error> {
        Ok(&mut self.0)
    }
}

macro_rules! camp {
    ($name:ident, $hero:ident $(, $($rest:tt)*)?) => {
        #[record(kind = "camp" $(, $($rest)*)?)]
        #[derive(Clone, Default, Serialize, Deserialize)]
        struct $name {
            hero: $hero,
        }
    };
}

camp!(Camp, HeroV1);
camp!(CampRetyped, u8);
camp!(CampUnraised, HeroV2);
camp!(CampRaised, HeroV2, version = 2, steps = [unchanged]);
camp!(CampWithoutPast, HeroV2, version = 2, oldest = 2);

#[test]
fn each_kind_of_chunk_is_held_to_its_layout_and_a_new_version_freezes_a_new_world() {
    fn of<T: Chunk + Default>(home: &tempfile::TempDir) -> WorldFixtures<Still<T>> {
        WorldFixtures::new(home.path())
    }
    let home = tempfile::tempdir().unwrap();
    assert_snapshot!(of::<CampRaised>(&home).regenerate().unwrap_err());
    regenerate(&of::<Camp>(&home));
    assert_snapshot!(of::<CampRetyped>(&home).regenerate().unwrap_err());
    assert_snapshot!(of::<CampUnraised>(&home).regenerate().unwrap_err());

    assert!(regenerate(&of::<CampRaised>(&home)).contains("added v02.world/CURRENT"));
    let old = fs::read_to_string(home.path().join("snapshots/v01.txt")).unwrap();
    assert!(old.contains(r#"{"here":{"$v":2,"hero":{"$v":2,"gold":0,"hp":0}}}"#), "{old}");
    assert_eq!(regenerate(&of::<CampWithoutPast>(&home)), "removed snapshots/v01.txt");
}

#[test]
fn a_chunks_steps_are_proved_on_samples_too() {
    game!(Old of u16);
    game!(Broken of u8, version = 2, steps = [unchanged]);
    game!(Corrected of u32, version = 2, steps = [unchanged]);
    let home = tempfile::tempdir().unwrap();
    regenerate(&WorldFixtures::<Still<Old>>::new(home.path()));
    let failure = WorldFixtures::<Still<Broken>>::new(home.path()).regenerate().unwrap_err();
    assert!(failure.to_string().contains(r#"smallest sample: {"all":[65535]}"#), "{failure}");
    regenerate(&WorldFixtures::<Still<Corrected>>::new(home.path()));
}
