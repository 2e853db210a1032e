//! What the simulated disk only models: real processes that are killed, and real disks that fill.

#[cfg(target_os = "linux")]
mod full;
mod held;
mod killed;

use std::iter::repeat_with;
use std::path::Path;

use savestone_migrate::record;
use savestone_region::{Key, Notice, World};
use savestone_slots::{Details, Error, Slots};
use serde::{Deserialize, Serialize};

/// A way of saving a game whose state follows from the number of its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    Slot,
    Autosave,
    /// Each turn rewrites one of a few chunks and the chunk that counts the turns.
    World,
}

const WAYS: [Way; 3] = [Way::Slot, Way::Autosave, Way::World];
const CHUNKS: u64 = 8;

#[record(kind = "turn")]
#[derive(Serialize, Deserialize, Clone, PartialEq)]
struct Turn {
    number: u64,
    noise: String,
}

impl Turn {
    /// Noise, so that the file takes many blocks however well it is compressed.
    fn new(number: u64, bytes: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(number);
        Self { number, noise: repeat_with(|| random.alphanumeric()).take(bytes).collect() }
    }

    fn checked_number(&self) -> u64 {
        assert!(*self == Self::new(self.number, self.noise.len()), "turn {} differs", self.number);
        self.number
    }
}

impl Way {
    /// Saves turn `number` as a game that has just started would.
    fn save(self, folder: &Path, number: u64) -> Result<(), Error> {
        let turn = Turn::new(number, 60_000);
        match self {
            Self::World => commit(folder, turn).map_err(|error| match error {
                savestone_region::Error::Store(error) => error,
                error => panic!("{error}"),
            }),
            Self::Slot => Slots::open(folder)?.save("slot", &turn).map(drop),
            Self::Autosave => {
                Slots::open(folder)?.autosave("auto", &turn, &Details::default()).map(drop)
            }
        }
    }

    /// The number of the stored turn, which has to be whole and undamaged.
    fn load(self, folder: &Path) -> u64 {
        if self == Self::World {
            return load_world(folder);
        }
        let (turn, report) = Slots::open(folder).unwrap().load_latest::<Turn>().unwrap();
        assert_eq!(report.recovered.and_then(|it| it.damage), None, "{self:?}");
        turn.checked_number()
    }
}

fn place(number: u64) -> Key {
    Key::location((number % CHUNKS).to_string())
}

fn commit(folder: &Path, turn: Turn) -> Result<(), savestone_region::Error> {
    let (mut world, _) = World::at(folder).kind::<Turn>().open()?;
    world.put(Key::location("count"), Turn::new(turn.number, 0))?;
    world.put(place(turn.number), turn)?;
    world.commit().map(drop)
}

fn load_world(folder: &Path) -> u64 {
    let (view, report) = World::at(folder).kind::<Turn>().view().unwrap();
    assert!(report.notices.iter().all(|it| *it == Notice::PointerStale), "{report:?}");
    let read = |key| view.read::<Turn>(&key).unwrap().unwrap().into_inner().checked_number();
    let count = read(Key::location("count"));
    (count.saturating_sub(CHUNKS - 1)..=count).for_each(|it| assert_eq!(read(place(it)), it));
    count
}
