//! The kit, for a game whose slots are in the binary spelling.

use savestone_migrate::record;
use savestone_slots::{SaveFile, Spelling};
use savestone_testkit::{Fault, Fixtures, Game, Lives, Run};
use serde::{Deserialize, Serialize};

#[record(kind = "mine")]
#[derive(Clone, Serialize, Deserialize)]
struct Mine {
    finds: Vec<u64>,
}

impl Game for Mine {
    type State = Self;
    const SPELLING: Spelling = Spelling::Binary;

    fn start(seed: u64) -> Self {
        Self { finds: vec![seed] }
    }

    fn step(&mut self) {
        self.finds.push(self.finds.len() as u64);
    }

    fn capture(&mut self) -> Self {
        self.clone()
    }

    fn restore(state: Self) -> Result<Self, Fault> {
        Ok(state)
    }
}

#[test]
fn it_plays_freezes_and_lives_with_binary_saves() {
    let home = tempfile::tempdir().unwrap();
    let fixtures = Fixtures::<Mine>::new(home.path()).ticks(10);
    fixtures.regenerate().unwrap();
    fixtures.check().unwrap();
    let frozen = home.path().join("v01.sav");
    assert_eq!(SaveFile::open(&frozen).unwrap().header().spelling, Spelling::Binary);
    Run::<Mine>::from_save(frozen).ticks(5).check_continuation().unwrap();
    Lives::seeds(0..5).in_slots::<Mine>().unwrap();
}
