//! Refusing a game that would grow too large to save.

use anyhow::{Result, ensure};
use savestone_slots::Limits;
use village::VILLAGERS_PER_VILLAGE;

/// A little more than history adds to a save's JSON for each person, the player too, and tick.
const BYTES_PER_VILLAGER_TICK: u64 = 70;
/// The same for founding a village, counted in ticks.
const FOUNDING_TICKS: u64 = 5;

/// A village has to fit in a chunk, and all that a run has visited in memory until it saves.
pub(super) fn check_region_size(villages: u64, last_tick: u64) -> Result<()> {
    let (limits, people) = (Limits::default(), u64::from(VILLAGERS_PER_VILLAGE));
    check_history(limits.max_chunk_bytes, people, last_tick)?;
    check_size(villages * people, last_tick)
}

/// A game in a slot has to fit in one save.
pub(super) fn check_size(villagers: u64, last_tick: u64) -> Result<()> {
    check_history(Limits::default().max_save_bytes, villagers, last_tick)
}

/// The game keeps all its history, so this refuses at once what could only fail after a long wait.
fn check_history(max_bytes: u64, villagers: u64, last_tick: u64) -> Result<()> {
    let most = max_bytes / BYTES_PER_VILLAGER_TICK / (villagers + 1);
    ensure!(
        last_tick.saturating_add(FOUNDING_TICKS) <= most,
        "the history of {villagers} villagers would be too large to save by tick {last_tick}: \
         ask for fewer --ticks or --villagers"
    );
    Ok(())
}
