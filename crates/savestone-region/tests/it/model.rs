//! A world agrees with a plain map, whatever is done to it.

use std::collections::BTreeMap;

use savestone_disk::SimDisk;
use savestone_region::{Error, Generation, Key};

use crate::game::{Tile, at, noise, open, options, packs, tiles};

type Map = BTreeMap<Key, String>;

#[test]
fn commits_removals_reopenings_rollbacks_and_compactions_agree_with_a_map() {
    for seed in 0..4 {
        play(seed);
    }
}

fn play(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut disk = SimDisk::new();
    let mut world = open(&disk);
    let (mut live, mut committed) = (Map::new(), Map::new());
    let mut history = BTreeMap::<Generation, Map>::new();
    for step in 0..400 {
        let key = at(random.u8(..30));
        // Now and then a large chunk, so that files are compacted for their waste.
        let text = noise(random.u64(..4), if random.u8(..8) == 0 { 60_000 } else { 20 });
        match random.u8(..40) {
            0..12 => {
                assert_eq!(world.get::<Tile>(&key).unwrap().map(|it| &it.0), live.get(&key));
                match world.put(key.clone(), Tile(text.clone())) {
                    Err(Error::Removed(_)) => {
                        world.revive(key.clone(), Tile(text.clone())).unwrap()
                    }
                    result => result.unwrap(),
                }
                live.insert(key, text);
            }
            12..18 => {
                world.get_mut::<Tile>(&key).unwrap().into_iter().for_each(|tile| tile.0.push('+'));
                live.entry(key).and_modify(|text| text.push('+'));
            }
            18..21 => assert_eq!(world.remove(&key), live.remove(&key).is_some()),
            21..25 => world.unload(&key),
            25..32 => {
                world.commit().unwrap();
                committed = live.clone();
            }
            32..35 => {
                world.commit_in_background().wait().unwrap();
                committed = live.clone();
            }
            35 => {
                world.compact().unwrap();
                committed = live.clone();
            }
            36 => {
                world.discard_changes();
                live = committed.clone();
            }
            37 => {
                disk = disk.crash(step);
                world = open(&disk);
                live = committed.clone();
            }
            _ => {
                let known = world.generations().unwrap().into_iter().map(|it| it.generation);
                let known: Vec<_> = known.filter(|it| history.contains_key(it)).collect();
                if let Some(&target) = random.choice(&known) {
                    assert_eq!(tiles(&options(&disk).view_at(target).unwrap()), history[&target]);
                    world.roll_back(target).unwrap();
                    (live, committed) = (history[&target].clone(), history[&target].clone());
                }
            }
        }
        if let Some(generation) = world.view().generation().filter(|it| !history.contains_key(it)) {
            history.insert(generation, committed.clone());
            assert_eq!(tiles(&world.view()), committed, "seed {seed}, step {step}");
            let (view, report) = options(&disk).view().unwrap();
            assert_eq!((tiles(&view), report.notices), (committed.clone(), vec![]), "seed {seed}");
        }
    }
    world.discard_changes();
    world.compact().unwrap();
    assert!(world.view().verify().is_empty());
    assert!(packs(&disk).len() <= 3, "seed {seed} leaks {:?}", packs(&disk));
}
