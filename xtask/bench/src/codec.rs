//! Encoding and decoding, in memory.

use anyhow::{Result, ensure};
use savestone_record::{Codec, decode, encode};
use savestone_schema::SimulationStateRecord as State;

use crate::peers::{Format, POSTCARD};
use crate::plan::Plan;
use crate::states::{Village, Workload, mirror};
use crate::table::{Table, Target};
use crate::timing::{Lap, race, time, time_load};

/// The JSON codec, on the village.
pub fn json(table: &mut Table, plan: &Plan, megabytes: f64) -> Result<()> {
    let state = &Village::state(megabytes);
    let job = |name: &str| format!("{name}, {megabytes} MB");
    let (encoding, decoding) = (job("canonical encode"), job("decode, current version"));
    let migrating = job("decode, every record one version old");

    let (json, old) = (encode(state)?, encode(&Village::older(state)?)?);
    let newer: mirror::Newer = decode(&old)?;
    let our_encode: Lap<'_> = &mut || time(|| encode(state));
    let our_decode: Lap<'_> = &mut || time_load(state, || Ok(decode(&json)?));
    let our_migration: Lap<'_> = &mut || time_load(&newer, || Ok(decode(&old)?));
    if cfg!(feature = "ours-only") || !plan.has_peers() {
        let times = race([our_encode, our_decode, our_migration])?;
        let jobs = [encoding, decoding, migrating];
        jobs.iter().zip(times).for_each(|(job, ours)| table.alone(job, ours));
        return Ok(());
    }

    let [ours, plain, value, canonicalizer] = race([
        our_encode,
        &mut || time(|| serde_json::to_vec(state)),
        &mut || time(|| serde_json::to_vec(&serde_json::to_value(state)?)),
        &mut || time(|| serde_json_canonicalizer::to_vec(state)),
    ])?;
    let (quickest, name) = (value, "serde_json through a sorted `Value`")
        .min((canonicalizer, "serde_json_canonicalizer"));
    table.versus(&encoding, ours, name, quickest, Target::TimesFaster(4.0));
    table.versus(&encoding, ours, "plain serde_json", plain, Target::Within(1.25));

    let plain_json = serde_json::to_string(state)?;
    let [ours, plain] = race([our_decode, &mut || {
        time_load(state, || Ok(serde_json::from_str::<State>(&plain_json)?))
    }])?;
    table.versus(&decoding, ours, "plain serde_json", plain, Target::Within(1.3));

    let [ours, value] =
        race([our_migration, &mut || time_load(&newer, || mirror::migrate_through_value(&old))])?;
    table.versus(&migrating, ours, "a whole-document `Value`", value, Target::TimesFaster(2.5));
    Ok(())
}

/// The binary codec, which has its targets in the slots' rows.
pub fn run<W: Workload>(table: &mut Table, plan: &Plan) -> Result<()> {
    for &megabytes in &plan.sizes {
        let (state, codec) = (&W::state(megabytes), Codec::default());
        let job = |name: &str| format!("{name}, {}, {megabytes} MB", W::NAME);
        let bytes = codec.encode_binary(state)?;
        ensure!(codec.binary_to_json(&bytes)? == encode(state)?, "the two spellings differ");
        let [encoding, decoding, to_json] = race([
            &mut || time(|| codec.encode_binary(state)),
            &mut || time_load(state, || Ok(codec.decode_binary(&bytes)?)),
            &mut || time(|| codec.binary_to_json(&bytes)),
        ])?;
        let ours = [(job("binary encode"), encoding), (job("binary decode"), decoding)];
        if cfg!(feature = "ours-only") || !plan.has_peers() {
            ours.iter().for_each(|(job, ours)| table.alone(job, *ours));
        } else {
            let Format { encode, decode, .. } = Format::postcard();
            let bytes = encode(state)?;
            let theirs = race([&mut || time(|| encode(state)), &mut || {
                time_load(state, || decode(&bytes))
            }])?;
            for ((job, ours), theirs) in ours.iter().zip(theirs) {
                table.versus(job, *ours, POSTCARD, theirs, Target::None);
            }
        }
        table.alone(&job("binary to JSON"), to_json);
    }
    Ok(())
}
