//! Checking that a load follows the ledger at every place that holds a declared content id.
//!
//! A frozen save seldom holds a retired id in every field, so the kit plants one in each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use savestone_migrate::__private::IdPlace;
use savestone_migrate::ledger::{ContentIds, Fate};
use savestone_record::{Fault, FaultKind, Record, Rules};
use savestone_region::{Chunk, Key, View};

use crate::{ChunkKind, Failure, Game, InWorld, Subject, WorldGame};

/// A game whose records can be shown to [`RetiredIds`].
pub(crate) trait Records {
    /// How this sort of game makes a load follow the ledger.
    const ADVICE: &str;

    fn show_records(&mut self, check: &mut RetiredIds<'_>) -> Result<(), Failure>;
}

impl<G: Game> Records for G {
    const ADVICE: &str = "Call `ContentIds::update` in `normalise`.";

    fn show_records(&mut self, check: &mut RetiredIds<'_>) -> Result<(), Failure> {
        let rules = G::rules();
        check.record(&self.capture(), |state| rules.normalise(state, G::State::VERSION))
    }
}

impl<G: WorldGame> Records for InWorld<G> {
    const ADVICE: &str = "Declare that kind of chunk with `kind_with::<T>(ids)`. If it has rules of \
                          its own, call `ContentIds::update` in their `normalise`.";

    fn show_records(&mut self, check: &mut RetiredIds<'_>) -> Result<(), Failure> {
        let view = self.commit(0)?;
        let chunks = ChunkKind::sort(G::KINDS, &view)?;
        chunks.iter().try_for_each(|(stub, kind)| (kind.show)(&view, &stub.key, check))
    }
}

/// [`show_chunk`] for one type of chunk.
pub(crate) type ShowChunk = fn(&View, &Key, &mut RetiredIds<'_>) -> Result<(), Failure>;

pub(crate) fn show_chunk<T: Chunk>(
    view: &View,
    key: &Key,
    check: &mut RetiredIds<'_>,
) -> Result<(), Failure> {
    let loaded = view.read::<T>(key).map_err(Failure::in_world("reading the world"))?;
    loaded.map_or(Ok(()), |chunk| check.record(&*chunk, |chunk| view.normalise(chunk)))
}

/// What a load would get wrong about retired ids, at the places that hold ids in `played` or in any
/// of the frozen saves.
pub(crate) fn problems<G: Subject>(
    ids: &ContentIds,
    played: &mut G,
    frozen_saves: &[PathBuf],
) -> Result<Vec<String>, Failure> {
    let mut check = RetiredIds {
        ids,
        tried: BTreeSet::new(),
        refused: Vec::new(),
        missed: BTreeMap::new(),
        outdated: BTreeMap::new(),
    };
    played.show_records(&mut check)?;
    for save in frozen_saves {
        G::from_save(save)?.show_records(&mut check)?;
    }
    Ok(check.into_problems(G::ADVICE))
}

pub(crate) struct RetiredIds<'a> {
    ids: &'a ContentIds,
    /// The places that need no second trial, each with the kind of its root.
    tried: BTreeSet<(&'static str, IdPlace)>,
    /// A problem for each place at which a planted id made the load fail.
    refused: Vec<String>,
    /// The paths at which a planted id outlasted a load, by the words for that record and id.
    missed: BTreeMap<String, Vec<String>>,
    /// The first outdated id that a real record still had after a load, by the kind of that record.
    outdated: BTreeMap<&'static str, Fault>,
}

impl RetiredIds<'_> {
    fn into_problems(self, advice: &str) -> Vec<String> {
        let missed = self.missed.iter().map(|(save, paths)| {
            format!("{save} at `{}` still has it after a load.", paths.join("` or `"))
        });
        let outdated = self
            .outdated
            .iter()
            .map(|(kind, fault)| format!("A `{kind}` is not up to date after a load: {fault}."));
        let mut problems = Vec::from_iter(missed.chain(outdated));
        if !problems.is_empty() {
            problems.push(format!(
                "{advice} If a dropped id is meant to stay where it is, say so with \
                 `keep_dropped_in`."
            ));
        }
        problems.extend(self.refused);
        problems
    }

    /// Plants retired ids at each place in `record` that has not been tried, and checks that
    /// `normalise` updates them. It must do so even for a save of the current version, because
    /// adding a ledger entry does not raise the version.
    pub(crate) fn record<T: Record>(
        &mut self,
        record: &T,
        normalise: impl Fn(&mut T) -> Result<(), Fault>,
    ) -> Result<(), Failure> {
        let refused = Failure::refused_at(0);
        if let Err(fault) = self.ids.check(record) {
            // The record already holds an outdated id. Every trial would report that id again,
            // whichever place it was testing, so it is reported once here.
            self.outdated.entry(T::KIND).or_insert(fault);
            return Ok(());
        }
        for place in IdPlace::all_in(record).map_err(refused)? {
            if self.tried.insert((T::KIND, place.clone())) {
                self.trial(record, &place, &normalise);
            }
        }
        Ok(())
    }

    /// Notes the first retired id that a load gets wrong at `place`.
    fn trial<T: Record>(
        &mut self,
        record: &T,
        place: &IdPlace,
        normalise: impl Fn(&mut T) -> Result<(), Fault>,
    ) {
        let IdPlace { path, kind } = place;
        for (id, fate) in place.outdated_ids(self.ids) {
            let Some(mut planted) = place.plant(record, &id) else { continue };
            let save = format!("A `{}` with the retired {kind} `{id}`", T::KIND);
            match normalise(&mut planted) {
                Ok(()) if self.ids.check(&planted).is_err() => {
                    return self.missed.entry(save).or_default().push(path.clone());
                }
                Err(fault) if could_happen(&fault, fate) => {
                    return self
                        .refused
                        .push(format!("{save} at `{path}` would not load: {fault}"));
                }
                _ => {}
            }
        }
    }
}

/// Whether a real save could be refused with this fault. A planted id can also cause faults that no
/// player would meet: no real save holds an id beside its own later name, and the game's other
/// rules may object to any made-up id.
fn could_happen(fault: &Fault, fate: Fate<'_>) -> bool {
    match fault.kind() {
        FaultKind::UnknownId => true,
        FaultKind::RepeatedKey => matches!(fate, Fate::Replaced(_)),
        _ => false,
    }
}
