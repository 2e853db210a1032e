//! Saving and loading as the game does it, on a disk in memory.

use std::path::Path;

use savestone_disk::SimDisk;
use savestone_slots::{Error, SaveFile, Slots};

use crate::{Failure, Game};

pub(crate) const SLOT: &str = "save";
pub(crate) const SLOT_FILE: &str = "save.sav";

/// One save, in a folder of its own.
pub(crate) struct Saved {
    disk: SimDisk,
    /// The words for loading this save, which a failure uses to say what was being done.
    loading: String,
}

impl Saved {
    pub(crate) fn new<G: Game>(game: &mut G, tick: u64) -> Result<Self, Failure> {
        let disk = SimDisk::new();
        let saved = Slots::on(disk.clone())
            .with_spelling(G::SPELLING)
            .with_rules(G::rules())
            .save(SLOT, &game.capture());
        saved.map_err(failed(&format!("saving at tick {tick}")))?;
        Ok(Self { disk, loading: format!("loading the save of tick {tick}") })
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let disk = SimDisk::new();
        disk.put(SLOT_FILE, bytes);
        Self { disk, loading: "loading it".to_owned() }
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.disk.get(SLOT_FILE).unwrap_or_default()
    }

    /// The root's version and the JSON.
    pub(crate) fn contents(&self) -> Result<(u32, String), Failure> {
        let read = || {
            let json = SaveFile::on(&self.disk, SLOT_FILE)?.json()?;
            Ok((savestone_record::stored_version(&json)?, json))
        };
        read().map_err(failed(&self.loading))
    }

    pub(crate) fn load<G: Game>(&self) -> Result<G::State, Failure> {
        let loaded = Slots::on(self.disk.clone()).with_rules(G::rules()).load(SLOT);
        loaded.map(|(state, _)| state).map_err(failed(&self.loading))
    }
}

pub(crate) fn load_file<G: Game>(path: &Path) -> Result<G::State, Failure> {
    let loaded = SaveFile::open(path).and_then(|file| file.load_with(&G::rules()));
    loaded.map_err(failed(&format!("loading {}", path.display())))
}

fn failed(action: &str) -> impl FnOnce(Error) -> Failure {
    move |error| Failure::Store { action: action.to_owned(), error }
}
