//! Tries every option of every choice in few samples, and shrinks each sample that fails.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use savestone_record::Digest;

use super::samples::{Origin, Picks, Samples};
use crate::frame::shorten;

const SEED: u64 = 1;
/// When all the cases of a layout come to fewer bytes than this, each is also tried by itself.
const MAX_BYTES_TRIED_SINGLY: usize = 16 << 10;
/// Of a longer sample, a failure shows only the record that matters.
const MAX_WHOLE_SAMPLE_BYTES: usize = 200;

/// A failing sample that has been shrunk, so that any simpler one passes.
pub(super) struct Counterexample<P> {
    pub(super) problem: P,
    pub(super) sample: String,
    /// The innermost thing that sets it apart from the plainest sample, unless it is that sample.
    pub(super) origin: Option<Origin>,
    /// The line that shows the sample in a failure's message.
    pub(super) shown: String,
}

/// Finds up to `limit` samples that `test` fails for different reasons. A sample is shrunk only
/// while it keeps failing with the same variant of `P`.
pub(super) fn search<P>(
    samples: &Samples,
    limit: usize,
    test: impl FnMut(&str) -> Option<P>,
) -> Vec<Counterexample<P>> {
    let mut search = Search { samples, test, verdicts: HashMap::new() };
    let mut cases = samples.cases();
    fastrand::Rng::with_seed(SEED).shuffle(&mut cases);
    let is_small = cases.len() * samples.write(&Picks::new()).len() < MAX_BYTES_TRIED_SINGLY;
    let mut found = Vec::new();
    while found.len() < limit {
        let singles = cases.iter().filter(|_| is_small).cloned();
        let mut all = [Picks::new()].into_iter().chain(singles).chain(combine(&cases));
        let Some(picks) = all.find_map(|picks| search.shrink(picks)) else { break };
        found.extend(search.counterexample(&picks));
        let Some((choice, option)) = picks.last_key_value() else { break };
        cases.retain(|case| case.get(choice) != Some(option));
    }
    found
}

/// Puts each case into the first sample whose picks do not contradict it.
fn combine(cases: &[Picks]) -> Vec<Picks> {
    let mut samples = Vec::<Picks>::new();
    for case in cases {
        let agrees = |sample: &&mut Picks| {
            case.iter()
                .rev()
                .all(|(choice, option)| sample.get(choice).is_none_or(|it| it == option))
        };
        match samples.iter_mut().find(agrees) {
            Some(sample) => sample.extend(case),
            None => samples.push(case.clone()),
        }
    }
    samples
}

struct Search<'a, P, T> {
    samples: &'a Samples,
    test: T,
    /// How each sample that has been tried fails, if it does.
    verdicts: HashMap<Digest, Option<Discriminant<P>>>,
}

impl<P, T: FnMut(&str) -> Option<P>> Search<'_, P, T> {
    fn verdict(&mut self, picks: &Picks) -> Option<Discriminant<P>> {
        let text = self.samples.write(picks);
        let entry = self.verdicts.entry(Digest::of(text.as_bytes()));
        *entry.or_insert_with(|| (self.test)(&text).as_ref().map(discriminant))
    }

    /// Simplifies a failing sample as far as it still fails. Returns `None` if the sample passes.
    fn shrink(&mut self, mut picks: Picks) -> Option<Picks> {
        let verdict = self.verdict(&picks)?;
        picks.retain(|_, option| *option > 0);
        for (choice, option) in picks.clone() {
            picks.remove(&choice);
            if self.verdict(&picks) != Some(verdict) {
                picks.insert(choice, option);
            }
        }
        Some(picks)
    }

    fn counterexample(&mut self, picks: &Picks) -> Option<Counterexample<P>> {
        let whole = self.samples.write(picks);
        let problem = (self.test)(&whole)?;
        let record = self.samples.write_innermost_record(picks);
        let shown = if whole.len() > MAX_WHOLE_SAMPLE_BYTES && record != whole {
            format!("  in the smallest sample: {}", shorten(&record))
        } else {
            format!("  smallest sample: {}", shorten(&whole))
        };
        Some(Counterexample {
            problem,
            sample: whole,
            origin: self.samples.origin(picks).cloned(),
            shown,
        })
    }
}
