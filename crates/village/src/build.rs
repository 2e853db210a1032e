//! What a build of the game brings and a save never holds: balance, definitions, terrain.

use std::sync::Arc;

use savestone_clock::{ClockDefinition, ClockHost, ClockId};
use savestone_migrate::ledger::{ContentIds, Ledger};
use savestone_schema::{Basin, Definitions, Scope, StateRules, Terrain, Tile};

use crate::content::{self, WATER};

/// Today's balance, content and clocks. It is cheap to clone, and many locations can share one.
#[derive(Clone, Debug)]
pub struct Build {
    pub(crate) balance: Balance,
    pub(crate) definitions: Arc<Definitions>,
    /// Each clock as a new game starts it.
    pub(crate) clocks: Arc<ClockHost>,
    /// The world's, the weather's and growth's.
    pub(crate) clock_ids: Arc<[ClockId; 3]>,
}

/// The numbers that designers tune. A change applies to old saves too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Balance {
    /// What one gathering brings home, outside a shortage.
    pub harvest: u32,
    /// The grain in a meal.
    pub meal: u32,
    /// What a resource gains in a spurt of growth.
    pub regrowth: u32,
    /// The most that a resource holds.
    pub resource_capacity: u32,
    /// The most that a pond holds.
    pub pond_capacity: u32,
    /// What a shower adds to a pond.
    pub rainfall: u32,
    /// The need at which someone stops to see to it.
    pub urgent_need: u32,
    /// The hostility at which a faction raids.
    pub raid_hostility: u32,
}

impl Default for Balance {
    fn default() -> Self {
        Self {
            harvest: 2,
            meal: 4,
            regrowth: 2,
            resource_capacity: 40,
            pond_capacity: 20,
            rainfall: 8,
            urgent_need: 60,
            raid_hostility: 3,
        }
    }
}

impl Build {
    /// The game with another balance than its default.
    #[expect(clippy::expect_used, reason = "the files are compiled in, and every test reads them")]
    pub fn new(balance: Balance) -> Self {
        Self::read_content(balance).expect("the game's own content is valid")
    }

    /// The rules for saving and loading the location `scope`.
    pub fn rules(&self, scope: Scope) -> StateRules {
        StateRules { scope, definitions: Arc::clone(&self.definitions) }
    }

    /// The content and its ledger.
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    fn read_content(balance: Balance) -> anyhow::Result<Self> {
        let definitions = Definitions {
            items: content::ITEMS.into(),
            actions: content::contracts(),
            species: content::SPECIES.into(),
            enemies: content::ENEMIES.into(),
            topics: content::TOPICS.into(),
            terrain: Box::new(Valley { pond_capacity: balance.pond_capacity }),
            ledger: ContentIds::default(),
        };
        let ledger = Ledger::from_json(include_str!("../content/ledger.json"))?;
        let definitions = definitions.with_ledger(ledger)?;

        let mut clocks = ClockHost::new();
        let mut bind = |path, text| -> anyhow::Result<_> {
            Ok(clocks.bind(serde_json::from_str::<ClockDefinition>(text)?.to_clock(path))?)
        };
        let clock_ids = Arc::new([
            bind("clocks/world.json", include_str!("../content/clocks/world.json"))?,
            bind("clocks/weather.json", include_str!("../content/clocks/weather.json"))?,
            bind("clocks/growth.json", include_str!("../content/clocks/growth.json"))?,
        ]);
        Ok(Self { balance, definitions: definitions.into(), clocks: clocks.into(), clock_ids })
    }
}

impl Default for Build {
    fn default() -> Self {
        Self::new(Balance::default())
    }
}

/// Dry land, with a row of ponds along its northern edge.
#[derive(Debug)]
struct Valley {
    pond_capacity: u32,
}

pub(crate) const POND_SPACING: u32 = 8;

impl Terrain for Valley {
    fn basin(&self, tile: Tile) -> Option<Basin> {
        let is_pond = tile.y == 0 && tile.x.is_multiple_of(POND_SPACING);
        is_pond.then_some(Basin { liquid: WATER, capacity: self.pond_capacity })
    }
}
