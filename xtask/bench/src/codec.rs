//! Encoding and decoding, in memory.

use anyhow::{Result, ensure};
use savestone_record::{canonicalise, decode, encode};
use savestone_schema::SimulationStateRecord as State;

use crate::table::{Table, Target};
use crate::timing::{race, time};
use crate::{mirror, village_of};

pub fn run(table: &mut Table, megabytes: f64) -> Result<()> {
    let game = village_of(megabytes);
    let state = game.state();
    let job = |name: &str| format!("{name}, {megabytes} MB");

    let [ours, plain, value, canonicalizer] = race([
        &mut || time(|| encode(state)),
        &mut || time(|| serde_json::to_vec(state)),
        &mut || time(|| sorted_through_value(state)),
        &mut || time(|| serde_json_canonicalizer::to_vec(state)),
    ])?;
    let others = [
        (value, "serde_json through a sorted `Value`"),
        (canonicalizer, "serde_json_canonicalizer"),
    ];
    let (quickest, name) = others[0].min(others[1]);
    table.versus(&job("canonical encode"), ours, name, quickest, Target::TimesFaster(4.0));
    table.versus(&job("canonical encode"), ours, "plain serde_json", plain, Target::Within(1.25));

    let (json, plain_json) = (encode(state)?, serde_json::to_string(state)?);
    ensure!(decode::<State>(&json)? == *state, "the state did not come back");
    let [ours, plain] = race([&mut || time(|| decode::<State>(&json)), &mut || {
        time(|| serde_json::from_str::<State>(&plain_json))
    }])?;
    table.versus(
        &job("decode, current version"),
        ours,
        "plain serde_json",
        plain,
        Target::Within(1.3),
    );

    // As an earlier build would have saved it.
    let old = canonicalise(&mirror::old_json([state].into_iter())?)?;
    ensure!(
        decode::<mirror::State>(&old)? == mirror::migrate_through_value(&old)?,
        "the steps disagree"
    );
    let [ours, value] = race([&mut || time(|| decode::<mirror::State>(&old)), &mut || {
        time(|| mirror::migrate_through_value(&old))
    }])?;
    let (job, peer) = (job("decode, every record one version old"), "a whole-document `Value`");
    table.versus(&job, ours, peer, value, Target::TimesFaster(2.5));
    Ok(())
}

pub fn sorted_through_value(state: &State) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&serde_json::to_value(state)?)
}
