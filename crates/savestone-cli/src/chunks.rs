//! A whole world's JSON, and where two generations differ.

use std::collections::BTreeSet;

use savestone_region::{Key, View};

use crate::context::Context;
use crate::failure::{About, Failure};
use crate::source::Source;

/// Every chunk's JSON in one object, by key. It is held to the limit of a save.
pub(crate) fn as_one_document(source: &Source, context: &Context) -> Result<String, Failure> {
    let view = source.view(context)?;
    let join = || -> Result<String, Failure> {
        let (stubs, mut members) = (view.stubs(), Vec::new());
        context
            .limits
            .check_save_bytes(stubs.iter().map(|stub| u64::from(stub.content_bytes)).sum())?;
        // A binary chunk's JSON is longer than the index says.
        let mut json_bytes = 0;
        for key in stubs.into_iter().map(|stub| stub.key) {
            let Some(json) = view.json(&key)? else { continue };
            json_bytes += json.len() as u64;
            context.limits.check_save_bytes(json_bytes)?;
            members.push(format!("{}:{json}", savestone_record::encode(&key)?));
        }
        Ok(format!("{{{}}}", members.join(",")))
    };
    join().about(&source.world)
}

/// A chunk's JSON before and after, where there is any.
pub(crate) type Changed = (Key, [Option<String>; 2]);

/// The chunks that differ, in the order of their keys. Those with equal digests are not read.
pub(crate) fn changed_chunks(
    sides: [&Source; 2],
    context: &Context,
) -> Result<Vec<Changed>, Failure> {
    let (before, after) = (sides[0].view(context)?, sides[1].view(context)?);
    let digest = |view: &View, key: &Key| view.stub(key).map(|stub| stub.digest);
    let keys = before.stubs().into_iter().chain(after.stubs()).map(|stub| stub.key);
    let keys = BTreeSet::from_iter(keys.filter(|key| digest(&before, key) != digest(&after, key)));
    let read = |key: Key| {
        let before = before.json(&key).about(&sides[0].world)?;
        let after = after.json(&key).about(&sides[1].world)?;
        Ok((key, [before, after]))
    };
    // Digests also differ for the same chunk in two spellings, so the JSON is compared as well.
    let is_same = |chunk: &Result<Changed, Failure>| matches!(chunk, Ok((_, [a, b])) if a == b);
    keys.into_iter().map(read).filter(|chunk| !is_same(chunk)).collect()
}
