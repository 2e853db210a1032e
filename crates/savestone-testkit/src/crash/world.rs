//! A scenario for each operation on a world.

mod aged;
mod caravan;
mod saved;

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::rc::Rc;

use savestone_disk::{Disk, DiskFile, SimDisk};
use savestone_record::Digest;
use savestone_region::{
    Details, Error, Generation, Key, Notice, Options, StoreError, World, Writer,
};
use savestone_slots::SaveFile;
use savestone_store::world_file::WorldFile;

use self::caravan::{OldRelic, key};
use crate::{Outcome, Scenario};

const RETRIED: &str = "tried again if it fails";
const OTHER_MACHINE: &str = "the other machine";
/// Enough chunks and enough JSON for a world to train a dictionary.
const DICTIONARY_CHUNKS: usize = 40;
const DICTIONARY_BYTES: usize = 512 << 10;

/// So small that each chunk of a commit gets a file of its own.
const SMALL_PART_BYTES: u64 = 16;

/// A step of a scenario.
type Step = fn(&WorldUnderTest, &SimDisk) -> Outcome;

impl Scenario {
    /// Every operation on a world of your game's chunks:
    ///
    /// - commits: the first, an ordinary one, one in the background, one in several files, and those
    ///   that prune, mend a file, compact a little or store a dictionary;
    /// - a rollback, a full compaction and a migration;
    /// - continuing from another machine, settling a fork, and forgetting that machine;
    /// - writing and repairing a rescue file.
    ///
    /// `declare` names the game's kinds of chunk. `turn` makes the game's next changes and gives
    /// the world back uncommitted; it may be given an empty one. Keep the world to a few chunks,
    /// since each read is a step that the sweep breaks. Beside them the sweep keeps global chunks of
    /// its own, with a caravan that carries a sword: after any crash there must be exactly one of each.
    ///
    /// ```
    /// use savestone_migrate::record;
    /// use savestone_region::Key;
    /// use savestone_testkit::{Scenario, Sweep};
    ///
    /// #[record(kind = "terrain")]
    /// #[derive(serde::Serialize, serde::Deserialize, Clone)]
    /// struct Terrain { depth: u32 }
    ///
    /// let scenarios = Scenario::world(
    ///     |options| options.kind::<Terrain>(),
    ///     |mut world| {
    ///         let pit = Key::location("3,4");
    ///         let depth = world.get::<Terrain>(&pit)?.map_or(0, |it| it.depth + 1);
    ///         world.put(pit, Terrain { depth })?;
    ///         Ok(world)
    ///     },
    /// );
    /// Sweep::quick(1).run(&scenarios[0])?;
    /// # Ok::<(), savestone_testkit::Failure>(())
    /// ```
    pub fn world(
        declare: impl Fn(Options) -> Options + 'static,
        turn: impl Fn(World) -> Outcome<World> + 'static,
    ) -> Vec<Self> {
        let play = WorldUnderTest::new(declare, turn);
        let (nothing, commit): (Step, Step) = (|_, _| Ok(()), WorldUnderTest::commit);
        let twice: Step = |play, disk| (0..2).try_for_each(|_| play.commit(disk));
        let settle: Step = |play, disk| Ok(play.open(disk)?.settle().map(drop)?);
        let compact: Step = |play, disk| Ok(play.open(disk)?.compact().map(drop)?);
        let migrate: Step = |play, disk| Ok(play.open(disk)?.migrate().map(drop)?);
        let refused: Step = |play, disk| play.commit(disk).and_then(|()| play.rescue(disk));
        let repair: Step =
            |play, disk| Ok(play.open(disk)?.load_rescue(caravan::travel).map(drop)?);
        let forget: Step = |play, disk| {
            Ok(play.open(disk)?.forget_writer(Writer::named(OTHER_MACHINE)).map(drop)?)
        };
        vec![
            play.scenario("commit for the first time", nothing, commit),
            play.scenario("commit", commit, commit),
            play.scenario("commit in the background", commit, WorldUnderTest::commit_in_background),
            play.scenario("commit in parts", commit, WorldUnderTest::commit_in_parts),
            play.scenario("commit and mend a file", WorldUnderTest::rot_a_file, commit),
            play.scenario("commit a dictionary", nothing, WorldUnderTest::commit_a_dictionary),
            play.scenario("commit and prune", WorldUnderTest::fill_the_rotation, commit),
            play.scenario("commit and compact a little", WorldUnderTest::wear_a_file, commit),
            play.scenario(
                "roll back",
                WorldUnderTest::leave_a_version_behind,
                WorldUnderTest::roll_back,
            ),
            play.scenario(
                "continue from another machine",
                WorldUnderTest::commit_elsewhere,
                commit,
            ),
            play.scenario("forget another machine", WorldUnderTest::commit_elsewhere, forget),
            play.scenario("settle a fork", WorldUnderTest::fork, settle),
            play.scenario("compact the world", twice, compact),
            play.scenario("migrate the world", WorldUnderTest::commit_as_earlier_build, migrate),
            play.scenario("rescue a refused commit", commit, WorldUnderTest::rescue),
            play.scenario("repair a rescued commit", refused, repair),
            play.scenario(
                "commit beside a rescue file",
                WorldUnderTest::leave_a_rescue_behind,
                commit,
            ),
            // This one leaves out the game's chunks, since its event segments would clash with ours.
            WorldUnderTest::new(
                |options| options.event_segments_kept(NonZeroUsize::MIN),
                WorldUnderTest::replace_chunks,
            )
            .scenario("commit removals and drop old events", commit, commit),
        ]
    }
}

#[derive(Clone)]
struct WorldUnderTest {
    declare: Rc<dyn Fn(Options) -> Options>,
    turn: Rc<dyn Fn(World) -> Outcome<World>>,
    /// An earlier generation that has to stay whole throughout, once the preparation has named it.
    kept: Cell<Option<Generation>>,
}

impl WorldUnderTest {
    fn new(
        declare: impl Fn(Options) -> Options + 'static,
        turn: impl Fn(World) -> Outcome<World> + 'static,
    ) -> Self {
        Self { declare: Rc::new(declare), turn: Rc::new(turn), kept: Cell::new(None) }
    }

    fn scenario(&self, name: &str, prepare: Step, act: Step) -> Scenario {
        let play = Rc::new(self.clone());
        let bind = |step: Step| {
            let play = Rc::clone(&play);
            move |disk: &SimDisk| step(&play, disk)
        };
        let (prepare, act, recover) = (bind(prepare), bind(act), bind(Self::commit));
        Scenario::new(format!("world: {name}"), act, move |disk| play.observe(disk))
            .after(prepare)
            .recovering_by(recover)
    }

    fn options(&self, disk: &SimDisk) -> Options {
        caravan::declare((self.declare)(World::on(disk.clone())))
    }

    fn open(&self, disk: &SimDisk) -> Outcome<World> {
        Ok(self.options(disk).open()?.0)
    }

    fn observe(&self, disk: &SimDisk) -> Outcome<String> {
        let options = self.options(disk);
        let (view, report) = match options.view() {
            Err(Error::Store(StoreError::NotFound)) => return Ok("no world".to_owned()),
            opened => opened?,
        };
        caravan::count(&view)?;
        if let Some(kept) = self.kept.get() {
            options.view_at(kept).map_err(|it| format!("{kept} was to be kept, but: {it}"))?;
        }
        view.stubs().iter().try_for_each(|stub| view.json(&stub.key).map(drop))?;
        let head = view.generation().ok_or("the world has no generation")?;
        let title = view.details()?.title;
        let mut found = format!("\"{title}\" ({})", view.digest());
        // A commit that changes no chunk can be told only by its generation's number. The number is
        // left out for a commit that is retried, which may get either of two.
        if title != RETRIED {
            found += &format!(" at generation {}", head.sequence());
        }
        // No crash may leave what stops pruning, or looks like damage.
        for notice in &report.notices {
            match notice {
                Notice::Fork(_) => found += ", forked",
                Notice::Missing { .. } | Notice::Damaged { .. } => found += &format!(", {notice}"),
                _ => {}
            }
        }
        for name in disk.files().into_keys().filter(|name| name.ends_with(".rescue")) {
            let file = SaveFile::on(disk, &name)?;
            if file.header().title == head.to_string() {
                found += &format!(", with the rescued {}", Digest::of(file.json()?.as_bytes()));
            }
        }
        Ok(found)
    }

    /// Opens the world, and leaves one turn's changes pending.
    fn play(&self, disk: &SimDisk) -> Outcome<World> {
        let mut world = (self.turn)(self.open(disk)?)?;
        caravan::travel(&mut world)?;
        Ok(world)
    }

    fn commit(&self, disk: &SimDisk) -> Outcome {
        Ok(self.play(disk)?.commit().map(drop)?)
    }

    /// Commits that each replace all that the one before wrote.
    fn pass_days(&self, disk: &SimDisk, days: usize) -> Outcome {
        let mut world = self.open(disk)?;
        for _ in 0..days {
            caravan::travel(&mut world)?;
            world.commit()?;
        }
        Ok(())
    }

    fn keep_the_head(&self, disk: &SimDisk) -> Outcome {
        self.kept.set(self.open(disk)?.view().generation());
        Ok(())
    }

    /// If the commit fails, a later commit of one town must also store the failed one's changes.
    fn commit_in_background(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play(disk)?;
        world.set_details(Details::titled(RETRIED));
        if world.commit_in_background().wait().is_err() {
            caravan::touch_one_town(&mut world)?;
            drop(world.commit_in_background());
        }
        Ok(world.flush()?)
    }

    fn commit_in_parts(&self, disk: &SimDisk) -> Outcome {
        let (world, _) = self.options(disk).part_bytes(SMALL_PART_BYTES).open()?;
        let mut world = (self.turn)(world)?;
        caravan::travel(&mut world)?;
        world.set_details(Details { thumbnail: vec![1; 9], ..Details::default() });
        Ok(world.commit().map(drop)?)
    }

    fn commit_a_dictionary(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play(disk)?;
        for name in 0..DICTIONARY_CHUNKS {
            let phrase = format!("a field with {name} stones, ");
            // One long chunk is much quicker to write than many, and trains as well.
            let text = phrase.repeat(if name == 0 { DICTIONARY_BYTES / phrase.len() } else { 8 });
            world.import(key(name), format!("\"{text}\""))?;
        }
        Ok(world.commit().map(drop)?)
    }

    fn fill_the_rotation(&self, disk: &SimDisk) -> Outcome {
        self.commit(disk).and_then(|()| self.pass_days(disk, 3))
    }

    /// A file that has lost its parity and one of its two indexes is emptied by the next commit.
    fn wear_a_file(&self, disk: &SimDisk) -> Outcome {
        self.damage_a_file(disk, |bytes, pack_bytes| {
            bytes.truncate(pack_bytes);
            bytes.last_mut().into_iter().for_each(|last| *last ^= 1);
        })
    }

    fn rot_a_file(&self, disk: &SimDisk) -> Outcome {
        self.damage_a_file(disk, |bytes, pack_bytes| bytes[pack_bytes / 2] ^= 1)
    }

    /// `damage` gets a file that stays in use, and its length without its parity.
    fn damage_a_file(&self, disk: &SimDisk, damage: fn(&mut Vec<u8>, usize)) -> Outcome {
        let mut world = self.play(disk)?;
        world.import(key("bystander"), "0".to_owned())?;
        let name = format!("{}.gen", world.commit()?.generation.ok_or("nothing was committed")?);
        let mut bytes = disk.get(&name).ok_or("the generation has no file")?;
        damage(&mut bytes, WorldFile::open(disk, &name)?.len().try_into()?);
        disk.put(&name, bytes);
        Ok(())
    }

    fn commit_as_earlier_build(&self, disk: &SimDisk) -> Outcome {
        self.commit(disk)?;
        let (mut world, _) = self.options(disk).kind::<OldRelic>().open()?;
        world.put(key("relic"), OldRelic {})?;
        self.kept.set(world.commit()?.generation);
        Ok(())
    }

    fn leave_a_version_behind(&self, disk: &SimDisk) -> Outcome {
        self.commit_as_earlier_build(disk)?;
        self.open(disk)?.migrate()?;
        self.pass_days(disk, 2)
    }

    fn roll_back(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.open(disk)?;
        let parent = world.generations()?.first().and_then(|head| head.parent);
        Ok(world.roll_back(parent.ok_or("there is no earlier generation")?).map(drop)?)
    }

    fn commit_elsewhere(&self, disk: &SimDisk) -> Outcome {
        let mut world = (self.turn)(self.options(disk).with_writer(OTHER_MACHINE).open()?.0)?;
        caravan::travel(&mut world)?;
        world.import(key("bystander"), "0".to_owned())?;
        Ok(world.commit().map(drop)?)
    }

    /// Two machines play on from one generation, and a cloud drive merges their folders.
    fn fork(&self, disk: &SimDisk) -> Outcome {
        self.commit(disk)?;
        let other = disk.fork();
        other.set_identity(OTHER_MACHINE);
        let mut world = self.play(&other)?;
        world.set_details(Details::titled("the other side"));
        self.kept.set(world.commit()?.generation);
        disk.set_time(other.now());
        self.commit(disk)?;
        let new = other.files().into_iter().filter(|(name, _)| disk.get(name).is_none());
        new.for_each(|(name, bytes)| disk.put(&name, bytes));
        Ok(())
    }

    fn rescue(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play(disk)?;
        caravan::duplicate(&mut world)?;
        expect_a_rescue(world.commit())
    }

    /// Leaves a rescue file on an old generation, which the next commit would otherwise prune.
    fn leave_a_rescue_behind(&self, disk: &SimDisk) -> Outcome {
        self.commit(disk)?;
        self.pass_days(disk, 1)?;
        self.keep_the_head(disk)?;
        self.rescue(disk)?;
        self.pass_days(disk, 2)
    }

    /// Adds a location and an event segment, and removes the location of the turn before.
    fn replace_chunks(mut world: World) -> Outcome<World> {
        let newest = world.view().stubs().iter().filter_map(|it| it.key.first_event()).max();
        let next = newest.map_or(0, |newest| newest + 1);
        newest.into_iter().for_each(|newest| _ = world.remove(&Key::location(newest)));
        world.import(Key::location(next), "{}".to_owned())?;
        world.import(Key::events(next), "[]".to_owned())?;
        Ok(world)
    }
}

fn expect_a_rescue<T>(result: Result<T, Error>) -> Outcome {
    match result {
        Err(Error::Refused { rescue: Some(_), .. }) => Ok(()),
        Err(error) => Err(error.into()),
        Ok(_) => Err("a second sword was committed".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These scenarios depend on when a world trains, prunes and compacts.
    #[test]
    fn each_scenario_reaches_the_work_that_it_is_named_for() {
        let scenarios = Scenario::world(|options| options, Ok);
        let expected = [
            ("a dictionary", "create 0000000001-", ".part.savestone-tmp"),
            ("in parts", "create 0000000002-", ".part.savestone-tmp"),
            ("mend a file", "create 0000000001-", ".gen.savestone-tmp"),
            ("and prune", "remove 0000000002-", ".gen"),
            ("compact the world", "remove 0000000002-", ".gen"),
            ("repair", "remove ", ".rescue"),
            ("continue from another", "link 0000000001-", ".part"),
        ];
        let run = |name: &str| {
            let scenario = scenarios.iter().find(|it| it.name().contains(name)).unwrap();
            let prepared = SimDisk::new();
            (scenario.prepare)(&prepared).unwrap();
            let disk = prepared.fork();
            (scenario.act)(&disk).unwrap();
            disk
        };
        for (name, start, end) in expected {
            let log = Vec::from_iter(run(name).log().iter().map(ToString::to_string));
            assert!(log.iter().any(|it| it.starts_with(start) && it.ends_with(end)), "{log:?}");
        }
        assert_eq!(World::on(run("compact a little")).view().unwrap().1.notices, []);
    }
}
