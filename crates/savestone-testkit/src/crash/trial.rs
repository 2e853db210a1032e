//! One scenario under one sweep.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fastrand::Rng;
use savestone_disk::{Disk, Operation, SimDisk, Trouble, is_temporary};

use super::scenario::Part;
use crate::{Coverage, Failure, Scenario, Sweep};

pub(super) struct Trial<'a> {
    sweep: Sweep,
    scenario: &'a Scenario,
    /// The sync of the scenario's operation that is left out on purpose.
    skipped_sync: Option<usize>,
    random: Rng,
    faults: u64,
    /// What was observed in each state so far, by its fingerprint.
    observed: HashMap<u64, String>,
}

/// A disk, and how it came to be as it is.
#[derive(Clone)]
struct Situation {
    disk: SimDisk,
    story: Vec<String>,
    /// The states that a player may rightly find, now or after a power cut.
    allowed: BTreeSet<String>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(sweep: Sweep, scenario: &'a Scenario, skipped_sync: Option<usize>) -> Self {
        let random = Rng::with_seed(sweep.seed);
        Self { sweep, scenario, skipped_sync, random, faults: 0, observed: HashMap::new() }
    }

    pub(super) fn run(mut self) -> Result<Coverage, Failure> {
        let (start, scenario) = (self.start()?, self.scenario);
        let skip = self.skipped_sync.map(|sync| Trouble::SkipSync { sync });
        for survivor in &self.break_off(&start, "the operation", &scenario.act, skip)? {
            self.read_badly(survivor)?;
            if let Some(recover) = &scenario.recover {
                self.break_off(survivor, "recovery", recover, None)?;
            }
        }
        Ok(Coverage { faults: self.faults, states: self.observed.len() as u64 })
    }

    /// Describes each sync of the scenario's operation.
    pub(super) fn syncs(mut self) -> Result<Vec<String>, Failure> {
        let start = self.start()?;
        let log = self.undisturbed(&start, "the operation", &self.scenario.act)?.disk.log();
        let is_sync = |it: &Operation| matches!(it, Operation::SyncFile(_) | Operation::SyncFolder);
        Ok((0..log.len()).filter(|&it| is_sync(&log[it])).map(|it| describe(&log, it)).collect())
    }

    fn start(&mut self) -> Result<Situation, Failure> {
        let empty = Situation { disk: SimDisk::new(), story: Vec::new(), allowed: BTreeSet::new() };
        let prepared = self.undisturbed(&empty, "preparation", &self.scenario.prepare)?;
        // All that the preparation writes is made durable, since other scenarios sweep those steps.
        let disk = SimDisk::new();
        disk.set_time(prepared.disk.now());
        prepared.disk.files().into_iter().for_each(|(name, bytes)| disk.put(&name, bytes));
        Ok(Situation { disk, ..prepared })
    }

    fn undisturbed(
        &mut self,
        from: &Situation,
        what: &str,
        act: &Part,
    ) -> Result<Situation, Failure> {
        let mut done = from.then(from.disk.fork(), format!("{what} runs undisturbed"));
        act(&done.disk).map_err(|error| self.failure(&done, format!("It fails: {error}")))?;
        done.allowed = [self.observe(&done)?].into();
        Ok(done)
    }

    /// Runs `act` under every fault, and checks every disk that can result. Of those that have
    /// the same [`outline`] it returns only one, from which the recovery is swept.
    fn break_off(
        &mut self,
        from: &Situation,
        what: &str,
        act: &Part,
        skip: Option<Trouble>,
    ) -> Result<Vec<Situation>, Failure> {
        let done = self.undisturbed(from, what, act)?;
        let (mut survivors, mut seen) = (BTreeMap::new(), HashSet::new());
        let (mut endings, mut outlines) = (HashSet::new(), HashMap::new());
        for (trouble, how) in troubles(&from.disk, &done.disk) {
            let disk = from.disk.fork();
            skip.iter().cloned().chain([trouble]).for_each(|trouble| disk.inject(trouble));
            let result = act(&disk);
            self.faults += 1;

            let returns =
                result.as_ref().map_or_else(|error| format!("`{error}`"), |()| "Ok".into());
            let mut broken =
                from.then(disk.fork(), format!("in {what} {how}, and it returns {returns}"));
            if result.is_ok() {
                broken.allowed.clear();
            }
            broken.allowed.extend(done.allowed.iter().cloned());
            self.check(&broken)?;
            // Most faults strike a read, and leave the disk as another fault already has.
            let ending = (changes(&disk), disk.counters().syncs, disk.fingerprint());
            if !endings.insert((ending, result.is_ok())) {
                continue;
            }

            let whole = from.disk.files().into_values().chain(disk.files().into_values()).collect();
            // Two disks with the same files may differ in which of them would survive a power cut.
            let mut futures = BTreeSet::new();
            for _ in 0..self.sweep.power_cuts {
                let crashed = disk.crash(self.random.u64(..));
                let fingerprint = crashed.fingerprint();
                let future =
                    *outlines.entry(fingerprint).or_insert_with(|| outline(&crashed, &whole));
                futures.insert(future);
                if seen.insert((fingerprint, result.is_ok())) {
                    let mut crashed = broken.then(crashed, "the power fails".to_owned());
                    // What a player has found after a restart must not be taken back later.
                    crashed.allowed = [self.check(&crashed)?].into();
                    let key = (future, [future].into(), crashed.allowed.clone());
                    survivors.entry(key).or_insert(crashed);
                }
            }
            let key = (outline(&disk, &whole), futures, broken.allowed.clone());
            survivors.entry(key).or_insert(broken);
        }
        Ok(survivors.into_values().collect())
    }

    /// A read that fails may give an error, but never another state, such as the backup's.
    fn read_badly(&mut self, from: &Situation) -> Result<(), Failure> {
        let (expected, calm) = (self.observe(from)?, from.disk.fork());
        (self.scenario.observe)(&calm).ok();
        for (trouble, how) in troubles(&from.disk, &calm) {
            let mut read = from.then(from.disk.fork(), format!("in a load {how}"));
            read.disk.inject(trouble);
            self.faults += 1;
            if let Some(found) =
                (self.scenario.observe)(&read.disk).ok().filter(|it| *it != expected)
            {
                return Err(self.failure(&read, format!("It finds {found}, not {expected}.")));
            }
            self.check(&read)?;
            read = read.then(read.disk.crash(self.random.u64(..)), "the power fails".to_owned());
            self.check(&read)?;
        }
        Ok(())
    }

    fn check(&mut self, situation: &Situation) -> Result<String, Failure> {
        let found = self.observe(situation)?;
        if situation.allowed.contains(&found) {
            return Ok(found);
        }
        let allowed = Vec::from_iter(situation.allowed.iter().map(String::as_str)).join(" or ");
        Err(self.failure(situation, format!("The next load finds {found}, not {allowed}.")))
    }

    fn observe(&mut self, situation: &Situation) -> Result<String, Failure> {
        let fingerprint = situation.disk.fingerprint();
        if let Some(known) = self.observed.get(&fingerprint) {
            return Ok(known.clone());
        }
        let found = (self.scenario.observe)(&situation.disk.fork());
        let found =
            found.map_err(|it| self.failure(situation, format!("The next load fails: {it}")))?;
        self.observed.insert(fingerprint, found.clone());
        Ok(found)
    }

    fn failure(&self, situation: &Situation, problem: String) -> Failure {
        let files = situation.disk.files().into_iter();
        let files =
            Vec::from_iter(files.map(|(name, bytes)| format!("{name} ({} bytes)", bytes.len())));
        let mut story = situation.story.clone();
        story.push(format!("the disk holds [{}]", files.join(", ")));
        Failure::Lost {
            scenario: self.scenario.name().into(),
            seed: self.sweep.seed,
            story,
            problem,
        }
    }
}

impl Situation {
    fn then(&self, disk: SimDisk, event: String) -> Self {
        let story = self.story.iter().cloned().chain([event]).collect();
        Self { disk, story, allowed: self.allowed.clone() }
    }
}

/// A fingerprint that ignores what is in temporaries, and in files that are not among `whole`.
/// However a file was torn, a recovery has the same work to do, so one example is enough.
fn outline(disk: &SimDisk, whole: &HashSet<Vec<u8>>) -> u64 {
    let outline = disk.fork();
    for (name, bytes) in disk.files() {
        if is_temporary(&name) || !whole.contains(&bytes) {
            outline.put(&name, "");
        }
    }
    outline.fingerprint()
}

/// The steps so far that bear on what a power cut can leave.
fn changes(disk: &SimDisk) -> Vec<String> {
    let is_read =
        |it: &Operation| matches!(it, Operation::Open(_) | Operation::Read(_) | Operation::List);
    disk.log().iter().filter(|it| !is_read(it)).map(Operation::to_string).collect()
}

/// Every way to disturb the run that led from `before` to `after`, with its description.
fn troubles(before: &SimDisk, after: &SimDisk) -> Vec<(Trouble, String)> {
    let log = after.log();
    let mut troubles =
        vec![(Trouble::FailFrom { operation: usize::MAX }, "nothing fails".to_owned())];
    for operation in 0..log.len() {
        let step = describe(&log, operation);
        troubles
            .push((Trouble::FailFrom { operation }, format!("the disk fails for good at {step}")));
        troubles.push((Trouble::FailOnce { operation }, format!("the disk fails once at {step}")));
    }
    let used_bytes: u64 = before.files().values().map(|bytes| bytes.len() as u64).sum();
    let written_bytes = after.counters().bytes_written;
    for room_bytes in
        (0..4).filter(|_| written_bytes > 0).map(|quarter| written_bytes * quarter / 4)
    {
        let (capacity_bytes, how) =
            (used_bytes + room_bytes, format!("only {room_bytes} bytes fit"));
        troubles.push((Trouble::FullAtSync { capacity_bytes }, format!("{how}, as a sync finds")));
        troubles.push((Trouble::Full { capacity_bytes }, how));
    }
    troubles
}

fn describe(log: &[Operation], operation: usize) -> String {
    format!("step {} of {} (`{}`)", operation + 1, log.len(), log[operation])
}
