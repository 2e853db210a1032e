//! What every [`Disk`] has to do, as a check that runs on any of them.

use std::fmt::{self, Debug};
use std::io::{self, ErrorKind};
use std::{error, thread};

use crate::{Disk, DiskFile, duplicate, stage};

type Outcome = Result<(), Box<dyn error::Error + Send + Sync>>;
type Clause = (&'static str, fn(&dyn Disk) -> Outcome);

const LOCK: &str = ".contract-lock";
const SECOND_LOCK: &str = ".contract-second-lock";

const CLAUSES: [Clause; 12] = [
    ("a missing file is `NotFound`", missing_file),
    ("a file is its parts, and `create` never overwrites", create),
    ("any range can be read, and reading past the end is `UnexpectedEof`", ranges),
    ("threads read one file at once", threads),
    ("`rename` replaces, and a listing is sorted", rename),
    ("a staged file replaces the old one whole", publish),
    ("an open file outlives its removal or replacement", open_file),
    ("a hint is overwritten", hint),
    ("any text that names a file is kept as it is", names),
    ("a name cannot leave the folder", bad_names),
    ("a duplicate is made even of a file that has been removed", duplicates),
    ("the identity holds still", identity),
];

/// The part of the contract that a disk has broken.
#[derive(Debug)]
pub struct Breach {
    clause: &'static str,
    cause: Box<dyn error::Error + Send + Sync>,
}

/// Checks that `disk`, which must be empty, does all that Savestone relies on. Call it from a test
/// of your own [`Disk`]. It cannot see what a power cut would leave.
///
/// ```
/// savestone_disk::check_contract(&savestone_disk::SimDisk::new())?;
/// # Ok::<(), savestone_disk::Breach>(())
/// ```
///
/// # Errors
/// The first clause that does not hold.
pub fn check_contract(disk: &dyn Disk) -> Result<(), Breach> {
    let check = |clause, outcome: Outcome| outcome.map_err(|cause| Breach { clause, cause });
    check("a folder that was never written to is empty", empty(disk))?;
    check("a lock excludes its own process until it is dropped", locks(disk))?;
    CLAUSES.into_iter().try_for_each(|(clause, test)| check(clause, locked_and_tidy(disk, test)))
}

/// Runs `test` as a writer does, under a lock, and removes its files.
fn locked_and_tidy(disk: &dyn Disk, test: fn(&dyn Disk) -> Outcome) -> Outcome {
    let _lock = disk.lock(LOCK)?;
    test(disk)?;
    listed(disk)?.iter().try_for_each(|name| disk.remove(name))?;
    disk.sync()?;
    same(listed(disk)?.len(), 0)
}

fn empty(disk: &dyn Disk) -> Outcome {
    same(disk.list()?, Vec::new())?;
    fails(disk.open("a"), ErrorKind::NotFound)?;
    Ok(disk.sync()?)
}

fn locks(disk: &dyn Disk) -> Outcome {
    let lock = disk.lock(LOCK)?;
    fails(disk.lock(LOCK), ErrorKind::WouldBlock)?;
    drop(disk.lock(SECOND_LOCK)?);
    fails(disk.lock(LOCK), ErrorKind::WouldBlock)?;
    drop(lock);
    Ok(disk.lock(LOCK).map(drop)?)
}

fn missing_file(disk: &dyn Disk) -> Outcome {
    fails(disk.open("a"), ErrorKind::NotFound)?;
    fails(disk.remove("a"), ErrorKind::NotFound)?;
    fails(disk.rename("a", "b"), ErrorKind::NotFound)
}

fn create(disk: &dyn Disk) -> Outcome {
    let large = vec![7; 100_000];
    disk.create("a", &[b"one", b"", &large, b"two"])?;
    fails(disk.create("a", &[b"x"]), ErrorKind::AlreadyExists)?;
    holds(&*disk.open("a")?, &[b"one", &large[..], b"two"].concat())?;
    disk.create("empty", &[])?;
    holds(&*disk.open("empty")?, b"")
}

fn ranges(disk: &dyn Disk) -> Outcome {
    let bytes: Vec<u8> = (0..251).cycle().take(300_000).collect();
    disk.create("a", &[&bytes])?;
    disk.sync()?;
    let file = disk.open("a")?;
    for range in [0..1, 4095..4097, 65_000..200_000, 299_998..300_000, 17..17] {
        let mut read = vec![0; range.len()];
        file.read_at(range.start as u64, &mut read)?;
        same((&range, read == bytes[range.clone()]), (&range, true))?;
    }
    let past_the_end = [299_999, 300_000, 300_001, u64::MAX].into_iter();
    past_the_end
        .map(|offset| file.read_at(offset, &mut [0; 2]))
        .try_for_each(|read| fails(read, ErrorKind::UnexpectedEof))
}

fn threads(disk: &dyn Disk) -> Outcome {
    disk.create("a", &[&Vec::from_iter(0..=255)])?;
    let file = disk.open("a")?;
    let read_each = || {
        (0..=255).try_for_each(|offset| {
            let mut byte = [0];
            file.read_at(offset.into(), &mut byte)?;
            same(byte, [offset])
        })
    };
    thread::scope(|scope| {
        // A browser has no second thread.
        let other = thread::Builder::new().spawn_scoped(scope, read_each).ok();
        read_each()?;
        other.map_or(Ok(()), |it| it.join().map_err(|_| "a reader panicked")?)
    })
}

fn rename(disk: &dyn Disk) -> Outcome {
    ["c", "b", "a"].iter().try_for_each(|name| disk.create(name, &[name.as_bytes()]))?;
    disk.rename("b", "c")?;
    same(listed(disk)?.join(" ").as_str(), "a c")?;
    disk.sync()?;
    holds(&*disk.open("c")?, b"b")
}

fn publish(disk: &dyn Disk) -> Outcome {
    for contents in [b"old", b"new"] {
        stage(disk, "a", &[contents])?.publish()?;
        disk.sync()?;
    }
    drop(stage(disk, "a", &[b"never published"])?);
    same(listed(disk)?.join(" ").as_str(), "a")?;
    holds(&*disk.open("a")?, b"new")
}

fn open_file(disk: &dyn Disk) -> Outcome {
    ["a", "b", "c"].iter().try_for_each(|name| disk.create(name, &[name.as_bytes()]))?;
    disk.sync()?;
    let (removed, replaced) = (disk.open("a")?, disk.open("b")?);
    disk.remove("a")?;
    // Windows may refuse to replace a file that is open, and the file is then as it was.
    disk.rename("c", "b").ok();
    disk.sync()?;
    holds(&*removed, b"a")?;
    holds(&*replaced, b"b")
}

fn hint(disk: &dyn Disk) -> Outcome {
    disk.write_hint("hint", b"the first, and longer")?;
    disk.write_hint("hint", b"the second")?;
    holds(&*disk.open("hint")?, b"the second")
}

fn names(disk: &dyn Disk) -> Outcome {
    let names = [".hidden", "50% #1 & more+", "a%20b", "a b", "存档 [1].sav"];
    names.iter().try_for_each(|name| disk.create(name, &[name.as_bytes()]))?;
    disk.sync()?;
    same(listed(disk)?.len(), names.len())?;
    names.iter().try_for_each(|name| holds(&*disk.open(name)?, name.as_bytes()))
}

fn bad_names(disk: &dyn Disk) -> Outcome {
    disk.create("a", &[])?;
    ["", ".", "..", "../x", "a/b", "a/", "a/.", "a\0"].into_iter().try_for_each(|name| {
        let (created, locked) = (disk.create(name, &[]), disk.lock(name).map(drop));
        let results = [created, locked, disk.rename("a", name), disk.remove(name)];
        results.into_iter().try_for_each(|result| fails(result, ErrorKind::InvalidInput))
    })
}

fn duplicates(disk: &dyn Disk) -> Outcome {
    disk.create("a", &[b"kept"])?;
    let file = disk.open("a")?;
    duplicate(disk, &*file, "a", "before")?;
    disk.remove("a")?;
    duplicate(disk, &*file, "a", "after")?;
    disk.sync()?;
    ["before", "after"].into_iter().try_for_each(|name| holds(&*disk.open(name)?, b"kept"))
}

fn identity(disk: &dyn Disk) -> Outcome {
    let first = disk.identity()?;
    disk.create("a", &[])?;
    disk.sync()?;
    same(disk.identity()?, first)
}

/// The names in the folder. A disk may or may not list its locks.
fn listed(disk: &dyn Disk) -> io::Result<Vec<String>> {
    let names = disk.list()?.into_iter().map(|entry| entry.name.to_string_lossy().into_owned());
    Ok(names.filter(|name| name != LOCK && name != SECOND_LOCK).collect())
}

fn holds(file: &dyn DiskFile, expected: &[u8]) -> Outcome {
    same(file.len(), expected.len() as u64)?;
    let mut bytes = vec![0; expected.len()];
    file.read_at(0, &mut bytes)?;
    if bytes == expected { Ok(()) } else { Err("the file holds other bytes".into()) }
}

fn fails<T>(result: io::Result<T>, kind: ErrorKind) -> Outcome {
    same(result.map(drop).map_err(|error| error.kind()), Err(kind))
}

fn same<T: Debug + PartialEq>(found: T, expected: T) -> Outcome {
    if found == expected {
        return Ok(());
    }
    Err(format!("expected {expected:?}, and found {found:?}").into())
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the disk breaks the rule that {}: {}", self.clause, self.cause)
    }
}

impl error::Error for Breach {}
