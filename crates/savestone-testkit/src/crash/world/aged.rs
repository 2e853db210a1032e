//! Scenarios on a world that has been played for long enough to need compacting.

use savestone_disk::SimDisk;
use savestone_region::{Options, World};

use super::caravan::{self, key};
use super::{Step, WorldUnderTest};
use crate::{Outcome, Scenario};

/// Once compressed, this is more than a small world may waste.
const BALLAST_LETTERS: usize = 448 << 10;
/// With this many files in use, a commit merges some.
const CROWDED_FILES: u64 = 112;
/// Enough in each of those files that they are not first emptied for wasting space.
const CROWDED_LETTERS: usize = 3000;

impl Scenario {
    /// The commits that compact a little because the files waste too much space, and because there
    /// are too many. The arguments are those of [`world`](Self::world). These take much longer to
    /// sweep than the others, so run them with optimisation.
    pub fn aged_world(
        declare: impl Fn(Options) -> Options + 'static,
        turn: impl Fn(World) -> Outcome<World> + 'static,
    ) -> Vec<Self> {
        let play = WorldUnderTest::new(declare, turn);
        vec![
            play.aged(
                "commit and reclaim wasted space",
                WorldUnderTest::take_ballast,
                WorldUnderTest::drop_ballast,
            ),
            play.aged("commit and merge many files", WorldUnderTest::crowd, WorldUnderTest::commit),
        ]
    }
}

impl WorldUnderTest {
    /// Only `act` is broken off. The load and the next commit run undisturbed, on a copy: breaking
    /// each of their many reads after each crash would take too long, and other scenarios do that.
    fn aged(&self, name: &str, prepare: Step, act: Step) -> Scenario {
        let bind = |step: Step| {
            let play = self.clone();
            move |disk: &SimDisk| step(&play, disk)
        };
        let play = self.clone();
        let observe = move |disk: &SimDisk| {
            let copy = disk.fork();
            let found = play.observe(&copy)?;
            play.commit(&copy).and_then(|()| play.observe(&copy)).map(|_| found)
        };
        Scenario::new(format!("world: {name}"), bind(act), observe).after(bind(prepare))
    }

    fn take_ballast(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play(disk)?;
        world.import(key("ballast"), noise(0, BALLAST_LETTERS))?;
        world.import(key("bystander"), "0".to_owned())?;
        Ok(world.commit().map(drop)?)
    }

    /// Leaves the first file with almost nothing in use.
    fn drop_ballast(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play(disk)?;
        world.remove(&key("ballast"));
        Ok(world.commit().map(drop)?)
    }

    /// Each commit leaves a chunk that no later one replaces.
    fn crowd(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play(disk)?;
        for number in 0..CROWDED_FILES {
            world.import(key(number), noise(number, CROWDED_LETTERS))?;
            caravan::travel(&mut world)?;
            world.commit()?;
        }
        Ok(())
    }
}

/// A JSON string that hardly compresses.
fn noise(seed: u64, letters: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    format!("\"{}\"", String::from_iter((0..letters).map(|_| random.alphanumeric())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first file keeps a chunk that never changes, so it can go only once that has moved.
    #[test]
    fn the_swept_commit_is_the_one_that_compacts() {
        let scenarios = Scenario::aged_world(|options| options, Ok);
        for (scenario, files) in scenarios.iter().zip([1, 112]) {
            let disk = SimDisk::new();
            (scenario.prepare)(&disk).unwrap();
            assert_eq!(disk.files().keys().filter(|it| it.ends_with(".gen")).count(), files);
            let first = disk.files().into_keys().find(|it| it.starts_with("0000000001-")).unwrap();
            let needs_first = || {
                let copy = disk.fork();
                savestone_disk::Disk::remove(&copy, &first).unwrap();
                let Ok((view, _)) = World::on(copy).view() else { return true };
                let is_whole = view.stubs().iter().all(|stub| view.json(&stub.key).is_ok());
                let head = World::on(disk.clone()).view().unwrap().0;
                !is_whole || view.digest() != head.digest()
            };
            assert!(needs_first(), "{}", scenario.name());
            (scenario.act)(&disk).unwrap();
            assert!(!needs_first(), "{}", scenario.name());
        }
    }
}
