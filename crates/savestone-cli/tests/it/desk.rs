//! A folder to run the command in, and a game to save there.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use savestone_migrate::{record, unchanged};
use savestone_slots::{Details, Slots};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[record(kind = "hero", version = 3, oldest = 3)]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hero {
    pub(crate) gold: u64,
    pub(crate) pets: Vec<Pet>,
}

#[record(kind = "pet", version = 2, steps = [unchanged])]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pet {
    pub(crate) id: u32,
    pub(crate) name: String,
}

pub(crate) fn hero(gold: u64, pets: &[(u32, &str)]) -> Hero {
    Hero { gold, pets: pets.iter().map(|&(id, name)| Pet { id, name: name.into() }).collect() }
}

pub(crate) struct Desk(TempDir);

impl Desk {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `a.sav` and its backup.
    pub(crate) fn with_saves() -> Self {
        let desk = Self::new();
        let details = Details::titled("The old mill").with_summary(&[12]).unwrap();
        let details = details.with_thumbnail(*b"THUMB");
        for hero in [hero(1, &[(7, "Rex"), (9, "Tom")]), hero(u64::MAX, &[(9, "Tim")])] {
            desk.slots().save_with("a", &hero, &details).unwrap();
        }
        desk
    }

    pub(crate) fn slots(&self) -> Slots {
        Slots::open(&self.0).unwrap().with_build("1.4")
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn edit(&self, name: &str, edit: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(self.path(name)).unwrap();
        edit(&mut bytes);
        self.write(name, bytes);
    }

    /// Raises the file format's number, with a checksum to match.
    pub(crate) fn make_newer(&self, name: &str) {
        self.edit(name, |bytes| {
            let crc_at = 4 + u32::from_le_bytes(bytes[4..8].try_into().unwrap()) as usize;
            bytes[8 + "Savestone".len()] += 1;
            let crc = crc32fast::hash(&bytes[..crc_at]);
            bytes[crc_at..][..4].copy_from_slice(&crc.to_le_bytes());
        });
    }

    pub(crate) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        let read = |it: fs::DirEntry| {
            Some((it.file_name().into_string().ok()?, fs::read(it.path()).ok()?))
        };
        entries.filter_map(read).collect()
    }

    /// The text of every file under `folder`, by its relative path.
    pub(crate) fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let root = self.path(folder);
        let read = |file: walkdir::DirEntry| {
            let path = file.path().strip_prefix(&root).ok()?.to_str()?.replace('\\', "/");
            Some((path, String::from_utf8_lossy(&fs::read(file.path()).ok()?).into_owned()))
        };
        walkdir::WalkDir::new(&root).into_iter().flatten().filter_map(read).collect()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_savestone"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    /// Checks the exit status, and returns all that was printed.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &str, status: i32) -> String {
        printed(self.command(arguments), status)
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str, status: i32) -> serde_json::Value {
        let printed = self.run(&format!("{arguments} --json"), status);
        // Any notes from standard error come after the one line of JSON.
        serde_json::from_str(printed.lines().next().unwrap()).unwrap()
    }
}

/// Runs `command`, checks its exit status, and returns all that it has printed.
#[track_caller]
pub(crate) fn printed(mut command: Command, status: i32) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{:?}\n{printed}", command.get_args());
    printed.replace(r".\", "./")
}
