//! A release retires an id, and its rules miss a place that holds such ids.

use std::collections::BTreeMap;

use insta::assert_snapshot;
use savestone_migrate::ledger::{Catalog, ContentIds, Fate, Ledger};
use savestone_migrate::{content_id, record};
use savestone_record::{Fault, Rules};
use savestone_region::{ChunkRules, Error, Key, Options, World};
use savestone_testkit::{ChunkKind, Failure, Fixtures, Game, InWorld, Subject, WorldGame};
use serde::{Deserialize, Serialize};

content_id! {
    kind = "item",
    #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    struct ItemId(String);
}

#[record(kind = "hero")]
#[derive(Clone, Serialize, Deserialize)]
struct Hero {
    bag: Vec<ItemId>,
    prices: BTreeMap<ItemId, u32>,
    wish: ItemId,
}

/// The first release, which defines `axe`. Its frozen save holds one in the bag only.
const FIRST: u8 = 0;
/// The same, with an axe as the wish too.
const FIRST_WISHING_FOR_AN_AXE: u8 = 1;
/// `axe` is renamed, and a resolver written by hand leaves out `wish`.
const MISSES_A_FIELD: u8 = 2;
const CORRECTED: u8 = 3;
const DROPS_THE_AXE: u8 = 4;
const DROPS_THE_AXE_BUT_NOT_AS_A_WISH: u8 = 5;
const REPLACES_THE_AXE: u8 = 6;
/// `axe` is renamed, and the world declares its chunks with no rules.
const HAS_NO_RULES: u8 = 7;

struct Release<const N: u8>(Hero);

impl<const N: u8> Release<N> {
    const HAS_AXES: bool = N <= FIRST_WISHING_FOR_AN_AXE;

    fn ids() -> ContentIds {
        let ledger = match N {
            _ if Self::HAS_AXES => "{}",
            MISSES_A_FIELD | CORRECTED | HAS_NO_RULES => {
                r#"{"item": {"axe": {"rename": "hatchet"}}}"#
            }
            REPLACES_THE_AXE => r#"{"item": {"axe": {"replace": "rope"}}}"#,
            _ => r#"{"item": {"axe": {"retire": "drop"}}}"#,
        };
        let today = [Self::tool().0, "net".into(), "rope".into()].map(|id| ("item", id));
        let ids = ContentIds::new(Ledger::from_json(ledger).unwrap(), Catalog::from_iter(today));
        if N == DROPS_THE_AXE_BUT_NOT_AS_A_WISH { ids.keep_dropped_in::<Hero>() } else { ids }
    }

    fn tool() -> ItemId {
        ItemId(if Self::HAS_AXES { "axe" } else { "hatchet" }.into())
    }

    fn hero() -> Hero {
        let [net, rope] = ["net", "rope"].map(|id| ItemId(id.into()));
        let wish = if N == FIRST_WISHING_FOR_AN_AXE { Self::tool() } else { rope.clone() };
        Hero { bag: vec![Self::tool()], prices: [(net, 2), (rope, 3)].into(), wish }
    }
}

struct HeroRules<const N: u8>;

impl<const N: u8> Rules<Hero> for HeroRules<N> {
    fn normalise(&self, hero: &mut Hero, _: u32) -> Result<(), Fault> {
        let ids = Release::<N>::ids();
        if N != MISSES_A_FIELD {
            return ids.update(hero).map(drop);
        }
        let mut resolver = ids.ledger().resolver(ids.today());
        let mut update = |id: &ItemId| match resolver.resolve("item", &id.0) {
            Fate::Renamed(new) => ItemId(new.into()),
            _ => id.clone(),
        };
        hero.bag = hero.bag.iter().map(&mut update).collect();
        hero.prices = hero.prices.iter().map(|(id, price)| (update(id), *price)).collect();
        Ok(resolver.finish()?)
    }
}

impl<const N: u8> ChunkRules<Hero> for HeroRules<N> {}

impl<const N: u8> Game for Release<N> {
    type State = Hero;

    fn start(_: u64) -> Self {
        Self(Self::hero())
    }

    fn step(&mut self) {}

    fn capture(&mut self) -> Hero {
        self.0.clone()
    }

    fn restore(hero: Hero) -> Result<Self, Fault> {
        Ok(Self(hero))
    }

    fn rules() -> impl Rules<Hero> + Send + Sync + 'static {
        HeroRules::<N>
    }
}

struct WorldRelease<const N: u8>(World);

impl<const N: u8> WorldGame for WorldRelease<N> {
    const KINDS: &[ChunkKind] = &[ChunkKind::of::<Hero>()];

    fn declare(options: Options) -> Options {
        match N {
            HAS_NO_RULES => options.kind::<Hero>(),
            _ => options.kind_with::<Hero>(HeroRules::<N>),
        }
    }

    fn start(mut world: World, _: u64) -> Result<Self, Error> {
        // Each hero has the tool at another index of the bag.
        for ropes in 0..3 {
            let mut hero = Release::<N>::hero();
            hero.bag.splice(..0, vec![ItemId("rope".into()); ropes]);
            world.put(Key::location(format_args!("home-{ropes}")), hero)?;
        }
        Ok(Self(world))
    }

    fn resume(world: World) -> Result<Self, Error> {
        Ok(Self(world))
    }

    fn step(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn capture(&mut self) -> Result<&mut World, Error> {
        Ok(&mut self.0)
    }
}

/// Freezes `Old`, and regenerates with `New`.
fn release<Old: Subject, New: Subject>(ids: ContentIds) -> Result<(), Failure> {
    let home = tempfile::tempdir().unwrap();
    let old = Fixtures::<Old>::new(home.path()).ticks(0).play_on(0);
    old.content_ids(Release::<FIRST>::ids()).regenerate().unwrap();
    Fixtures::<New>::new(home.path()).ticks(0).play_on(0).content_ids(ids).regenerate().map(drop)
}

fn in_slots<const OLD: u8, const NEW: u8>() -> Result<(), Failure> {
    release::<Release<OLD>, Release<NEW>>(Release::<NEW>::ids())
}

fn in_a_world<const NEW: u8>() -> Result<(), Failure> {
    release::<InWorld<WorldRelease<FIRST>>, InWorld<WorldRelease<NEW>>>(Release::<NEW>::ids())
}

#[test]
fn a_field_left_out_of_a_resolver_fails_although_no_frozen_save_has_the_id_there() {
    let failure = in_slots::<FIRST, MISSES_A_FIELD>().unwrap_err().to_string();
    assert_snapshot!(failure, @"
    A `hero` with the retired item `axe` at `wish` still has it after a load.
    Call `ContentIds::update` in `normalise`. If a dropped id is meant to stay where it is, say so with `keep_dropped_in`.
    ");
    let in_a_world = in_a_world::<MISSES_A_FIELD>().unwrap_err().to_string();
    assert_eq!(in_a_world.lines().next(), failure.lines().next());
}

#[test]
fn a_kind_of_chunk_with_no_rules_is_reported_once_with_the_call_that_it_lacks() {
    let failure = in_a_world::<HAS_NO_RULES>().unwrap_err().to_string();
    let [planted, frozen, advice] = Vec::from_iter(failure.lines())[..] else {
        panic!("{failure}")
    };
    assert!(
        ["`bag[]`", "`prices{key}`", "`wish`"].iter().all(|it| planted.contains(it)),
        "{failure}"
    );
    assert!(frozen.starts_with("A `hero` is not up to date after a load: bag[0]"), "{failure}");
    assert!(advice.contains("`kind_with::<T>(ids)`"), "{failure}");
}

#[test]
fn a_retired_id_that_survives_the_load_of_a_frozen_save_is_named() {
    let failure = in_slots::<FIRST_WISHING_FOR_AN_AXE, MISSES_A_FIELD>().unwrap_err().to_string();
    assert!(failure.contains("wish: item `axe` is outdated: it becomes `hatchet`"), "{failure}");
}

#[test]
fn the_corrected_release_passes() {
    in_slots::<FIRST, CORRECTED>().unwrap();
    in_slots::<FIRST_WISHING_FOR_AN_AXE, CORRECTED>().unwrap();
    in_a_world::<CORRECTED>().unwrap();
}

#[test]
fn a_drop_that_would_refuse_a_players_save_fails_until_the_game_decides() {
    let failure = in_slots::<FIRST, DROPS_THE_AXE>().unwrap_err().to_string();
    assert!(failure.contains("at `wish` would not load: wish: item `axe` is dropped"), "{failure}");
    in_slots::<FIRST, DROPS_THE_AXE_BUT_NOT_AS_A_WISH>().unwrap();
}

#[test]
fn a_replacement_that_would_lose_a_value_of_a_map_fails() {
    let failure = in_slots::<FIRST, REPLACES_THE_AXE>().unwrap_err().to_string();
    assert!(failure.contains("at `prices{key}` would not load"), "{failure}");
}
