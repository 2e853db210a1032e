//! A world keeps its changes through any failures of the store, and every stored state is whole.

use std::collections::BTreeMap;

use savestone_migrate::record;
use savestone_region::{Details, Error, Key, Pending, StoreError, View, World};
use savestone_slots::Slots;

use super::browser::{Browser, noise};

#[record(kind = "tile")]
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Tile(String);

type Tiles = BTreeMap<Key, String>;

fn tiles(view: &View) -> Tiles {
    assert!(view.verify().is_empty());
    let text = |key: &Key| view.read::<Tile>(key).unwrap().unwrap().into_inner().0;
    view.stubs().into_iter().map(|it| (it.key.clone(), text(&it.key))).collect()
}

/// Plays `world` while the store fills up and frees again, and transactions end at random. A reload
/// at any moment has to find a state that was saved, and none before the last that was confirmed.
fn play<T>(
    seed: u64,
    browser: &mut Browser,
    mut world: World,
    save: impl Fn(&mut World) -> Pending<T, Error>,
    reopen: impl Fn(&Browser) -> Result<View, Error>,
) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut states, mut saving) = (vec![Tiles::new()], Vec::new());
    let (mut confirmed, mut failures) = (0, 0);
    for turn in 1..=20 {
        let mut state = states[turn - 1].clone();
        // A large chunk makes a file that is read through its handle, and not held by the world.
        let bytes = if random.u8(..6) == 0 { 100_000 } else { 300 };
        let (key, text) = (Key::location(random.u8(..5)), noise(random.u64(..), bytes));
        world.put(key.clone(), Tile(text.clone())).unwrap();
        world.unload(&key);
        state.insert(key, text);
        states.push(state);

        let is_last = turn == 20;
        browser.leave_room((!is_last && (turn == 5 || random.u8(..3) == 0)).then_some(0));
        if is_last {
            browser.settle();
        }
        saving.push((turn, save(&mut world)));
        world.flush().unwrap();
        match if is_last || turn == 5 { 0 } else { random.u8(..3) } {
            0 => browser.settle(),
            1 => _ = browser.end_one(),
            _ => _ = browser.begin(),
        }
        saving.retain_mut(|(turn, pending)| match pending.poll() {
            None => true,
            Some(Ok(_)) => {
                confirmed = *turn;
                false
            }
            Some(Err(error)) => {
                assert!(error.to_string().ends_with("the storage is full"), "{seed}: {error}");
                failures += 1;
                false
            }
        });

        assert!(tiles(&world.view()) == states[turn], "{seed}: the world has lost a change");
        let found = match reopen(&browser.reloaded()) {
            Err(Error::Store(StoreError::NotFound)) => Tiles::new(),
            view => tiles(&view.unwrap()),
        };
        assert!(states[confirmed..].contains(&found), "{seed}: a reload at turn {turn}");
    }
    assert!(confirmed == 20 && failures > 0);
}

#[test]
fn a_world_that_is_saved_in_place_keeps_its_changes() {
    let options = |browser: &Browser| World::on(browser.disk.clone()).kind::<Tile>();
    for seed in 0..4 {
        let mut browser = Browser::new();
        let (world, _) = options(&browser).open().unwrap();
        play(seed, &mut browser, world, World::commit_in_background, |browser| {
            let (view, report) = options(browser).view()?;
            assert!(report.recovered.is_none() && report.forks.is_empty(), "{seed}: {report:?}");
            assert!(report.notices.is_empty(), "{seed}: {report:?}");
            Ok(view)
        });
    }
}

#[test]
fn a_saved_game_keeps_its_changes() {
    let games = |it: &Browser| World::in_slots(&Slots::on(it.disk.clone())).kind::<Tile>();
    for seed in 0..4 {
        let mut browser = Browser::new();
        let world = games(&browser).new_game();
        let save = |world: &mut World| world.save_in_background("slot", Details::default());
        play(seed, &mut browser, world, save, |browser| {
            let (view, report) = games(browser).view("slot")?;
            assert!(report.recovered.is_none() && report.forks.is_empty(), "{seed}: {report:?}");
            Ok(view)
        });
    }
}

#[test]
fn a_blocking_commit_or_save_that_was_lost_is_reported_and_made_good_by_the_next() {
    for is_in_slots in [false, true] {
        let mut browser = Browser::new();
        let games = |it: &Browser| World::in_slots(&Slots::on(it.disk.clone())).kind::<Tile>();
        let in_place = |it: &Browser| World::on(it.disk.clone()).kind::<Tile>();
        let mut world = if is_in_slots {
            games(&browser).new_game()
        } else {
            in_place(&browser).open().unwrap().0
        };
        let save = |world: &mut World| match is_in_slots {
            true => world.save_as("slot", &Details::default()).map(drop),
            false => world.commit().map(drop),
        };
        browser.leave_room(Some(0));
        world.put(Key::location("a"), Tile("a castle".into())).unwrap();
        save(&mut world).unwrap();
        browser.settle();

        browser.leave_room(None);
        assert!(matches!(save(&mut world), Err(Error::Store(StoreError::NotDurable(_)))));
        browser.run(world.flush_async()).unwrap();
        let after = browser.reloaded();
        let view = if is_in_slots {
            games(&after).view("slot").unwrap().0
        } else {
            in_place(&after).view().unwrap().0
        };
        assert_eq!(tiles(&view)[&Key::location("a")], "a castle");
    }
}

#[test]
fn flushing_the_slots_tells_of_a_lost_saved_game() {
    let mut browser = Browser::new();
    let slots = Slots::on(browser.disk.clone());
    let mut world = World::in_slots(&slots).kind::<Tile>().new_game();
    browser.leave_room(Some(0));
    world.put(Key::location("a"), Tile("a castle".into())).unwrap();
    drop(world.save_in_background("slot", Details::default()));
    let flushed = browser.run(slots.flush_async());
    assert!(slots.list().unwrap().is_empty());
    assert!(matches!(flushed, Err(savestone_slots::Error::Unwritable(_))));
}
