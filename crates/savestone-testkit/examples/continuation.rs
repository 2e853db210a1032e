//! Shows the continuation test catching a field that is never saved.

use savestone_migrate::record;
use savestone_testkit::{Fault, Game, Run};
use serde::{Deserialize, Serialize};

#[record(kind = "forge")]
#[derive(Serialize, Deserialize)]
struct Saved {
    swords: u32,
}

struct Forge {
    swords: u32,
    /// Forgotten by `capture`, so every load starts the sword again.
    blows: u32,
}

impl Game for Forge {
    type State = Saved;

    fn start(_seed: u64) -> Self {
        Self { swords: 0, blows: 0 }
    }

    fn step(&mut self) {
        self.blows = (self.blows + 1) % 12;
        self.swords += u32::from(self.blows == 0);
    }

    fn capture(&mut self) -> Saved {
        Saved { swords: self.swords }
    }

    fn restore(saved: Saved) -> Result<Self, Fault> {
        Ok(Self { swords: saved.swords, blows: 0 })
    }
}

fn main() {
    match Run::<Forge>::from_seed(1).check_continuation() {
        Ok(digest) => println!("plays on exactly, to {digest}"),
        Err(failure) => println!("{failure}"),
    }
}
