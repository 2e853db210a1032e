//! Applying a ledger to every declared id in a state.

use foldhash::HashSet;
use savestone_record::{Fault, FaultKind, Rules};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Error;
use super::holders::{Holders, Merge, Types};
use super::id::Id;
use super::lookup::{Defined, Lookup};
use super::scan::{Observer, scan};
use super::tree::{Edit, Editor, Node, Place};
use super::{Catalog, Fate, Ledger};

/// A ledger and today's ids, ready to bring any state up to date. It finds each id whose type is
/// declared with [`content_id!`](crate::content_id).
///
/// If your game has no other rules, use this as its [`Rules`]. Otherwise call
/// [`update`](Self::update) in your own `normalise`. The [module's page](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct ContentIds {
    ledger: Ledger,
    today: Catalog,
    defined: Vec<Defined>,
    holders: Holders,
}

impl ContentIds {
    /// Applies `ledger` to the ids that are not defined `today`.
    pub fn new(ledger: Ledger, today: Catalog) -> Self {
        Self { defined: Defined::index(&today), ledger, today, holders: Holders::default() }
    }

    /// Lets a whole `T` be removed when an id in one of its fields is dropped. For example, a stack
    /// should go when its item does. Without this call such a state is refused, so that dropping a
    /// hat never removes the villager who wears it.
    #[must_use]
    pub fn drop_whole<T: 'static>(mut self) -> Self {
        self.holders.dropped_whole.insert::<T>();
        self
    }

    /// Leaves dropped ids as they are anywhere inside a `T`, such as an entry in a history.
    /// Renamed and replaced ids still change there.
    #[must_use]
    pub fn keep_dropped_in<T: 'static>(mut self) -> Self {
        self.holders.keeping_dropped.insert::<T>();
        self
    }

    /// Says how to merge two values when an update gives their keys the same id, in every map from
    /// `K` to `V`. Without this call such a state is refused. It is also refused if `merge` gives
    /// `None`.
    ///
    /// The first argument is the value whose key did not change, if there is one. The others
    /// follow in the order of their old ids as text.
    #[must_use]
    pub fn merge_values<K: 'static, V: Serialize + DeserializeOwned + 'static>(
        mut self,
        merge: impl Fn(V, V) -> Option<V> + Send + Sync + 'static,
    ) -> Self {
        self.holders.merges.push(Merge::new::<K, V>(merge));
        self
    }

    /// The ledger.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The ids that are defined today.
    pub fn today(&self) -> &Catalog {
        &self.today
    }

    /// Renames, replaces and drops the outdated ids in `state`, and returns those ids.
    ///
    /// A state that has none is only read. Any other is serialized and deserialized again, which
    /// resets its `#[serde(skip)]` fields as a load does, so call this before you fill those in.
    ///
    /// # Errors
    /// The state is unchanged after any of these.
    ///
    /// | kind | when |
    /// | --- | --- |
    /// | `UnknownId` | Ids are neither defined nor in the ledger. All of them are listed. |
    /// | `UnknownId` | An id is dropped where nothing can be removed. |
    /// | `RepeatedKey` | Two map keys or set members become one, and a value would be lost. |
    /// | `Limit` | The function given to [`merge_values`](Self::merge_values) declines. |
    /// | `Shape` | The type refuses the result, such as a number too large for the id. |
    pub fn update<T: Serialize + DeserializeOwned>(&self, state: &mut T) -> Result<Catalog, Fault> {
        if self.is_current(state)? {
            return Ok(Catalog::default());
        }
        let mut editor = Update {
            lookup: self.lookup(),
            outdated: Catalog::default(),
            seen: HashSet::default(),
        };
        let tree = Node::edited(state, &self.holders, &mut editor)?;
        let (updated, values_written) =
            (tree.read::<T>().map_err(unreadable)?, tree.count_values());
        drop(tree);
        // serde writes a set as a list, and some maps too, so the tree cannot show that two members
        // have become equal. Only counting the values of the rebuilt state shows that one was lost.
        if Node::of(&updated)?.count_values() < values_written {
            let message = format!(
                "updating {} makes two members of a set or keys of a map equal, so one of them \
                 would be lost: merge them before the ledger is applied",
                editor.outdated,
            );
            return Err(Fault::new(FaultKind::RepeatedKey, message));
        }
        *state = updated;
        Ok(editor.outdated)
    }

    /// Checks that [`update`](Self::update) would neither change nor refuse `state`. In `validate`
    /// it refuses the save of a game that still hands out a retired id.
    ///
    /// # Errors
    /// [`FaultKind::UnknownId`], with every unknown id or the path of the first outdated one.
    pub fn check<T: Serialize + ?Sized>(&self, state: &T) -> Result<(), Fault> {
        if !self.is_current(state)? {
            Node::edited(state, &self.holders, &mut RefuseOutdated(self.lookup()))?;
        }
        Ok(())
    }

    /// Whether no id is outdated. Unknown ids are an error.
    fn is_current<T: Serialize + ?Sized>(&self, state: &T) -> Result<bool, Fault> {
        let keeping_dropped = &self.holders.keeping_dropped;
        let mut survey = Survey { lookup: self.lookup(), keeping_dropped, changed: 0, dropped: 0 };
        scan(state, &mut survey)?;
        survey.lookup.finish()?;
        Ok(survey.changed == 0 && survey.dropped == 0)
    }

    fn lookup(&self) -> Lookup<'_> {
        Lookup::new(&self.defined, self.ledger.resolver(&self.today))
    }
}

/// `normalise` is [`update`](ContentIds::update). `validate` accepts every state, since a save's
/// proof runs `normalise` and so refuses the same unknown ids as a load does.
impl<T: Serialize + DeserializeOwned> Rules<T> for ContentIds {
    fn normalise(&self, state: &mut T, _: u32) -> Result<(), Fault> {
        self.update(state).map(drop)
    }
}

fn unreadable(Error(fault): Error) -> Fault {
    let message = format!("the state does not fit its type once the ledger is applied: {fault}");
    Fault::new(FaultKind::Shape, message)
}

/// Counts the outdated ids of a state.
struct Survey<'a> {
    lookup: Lookup<'a>,
    keeping_dropped: &'a Types,
    changed: usize,
    dropped: usize,
}

impl Observer for Survey<'_> {
    #[inline(always)]
    fn id(&mut self, kind: &'static str, id: Id<'_>) {
        match self.lookup.fate(kind, id) {
            Fate::Kept => {}
            Fate::Renamed(_) | Fate::Replaced(_) => self.changed += 1,
            Fate::Dropped => self.dropped += 1,
        }
    }

    /// Leaves out of the count the dropped ids inside a type that keeps them. The type is looked up
    /// only if the walk has found a dropped id, which is rare.
    #[inline(always)]
    fn value<T: ?Sized, R>(&mut self, walk: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.dropped;
        let result = walk(self);
        if self.dropped != before && self.keeping_dropped.contains(typeid::of::<T>()) {
            self.dropped = before;
        }
        result
    }
}

fn edit_for<'a>(fate: Fate<'a>, place: &Place) -> Edit<'a> {
    match fate {
        Fate::Renamed(new) | Fate::Replaced(new) => Edit::Write(new),
        Fate::Dropped if !place.keeps_dropped => Edit::Drop,
        Fate::Dropped | Fate::Kept => Edit::Keep,
    }
}

/// Changes each id as the ledger says, and notes which ids were outdated.
struct Update<'a> {
    lookup: Lookup<'a>,
    outdated: Catalog,
    /// The numeric ids that are already in `outdated`, so that each is turned into text only once.
    seen: HashSet<(&'static str, i128)>,
}

impl Editor for Update<'_> {
    fn edit(&mut self, kind: &'static str, id: Id<'_>, place: &Place) -> Result<Edit<'_>, Error> {
        let edit = edit_for(self.lookup.fate(kind, id), place);
        match (&edit, id) {
            (Edit::Keep, _) => {}
            (_, Id::Number(number)) if !self.seen.insert((kind, number)) => {}
            _ => self.outdated.insert(kind, &id.text()),
        }
        Ok(edit)
    }
}

/// Stops at the first outdated id, to name its place.
struct RefuseOutdated<'a>(Lookup<'a>);

impl Editor for RefuseOutdated<'_> {
    fn edit(&mut self, kind: &'static str, id: Id<'_>, place: &Place) -> Result<Edit<'_>, Error> {
        let fate = match edit_for(self.0.fate(kind, id), place) {
            Edit::Keep => return Ok(Edit::Keep),
            Edit::Write(new) => format!("it becomes `{}`", new.escape_debug()),
            Edit::Drop => "it is dropped".to_owned(),
        };
        let message = format!("{kind} `{}` is outdated: {fate}", id.text().escape_debug());
        Err(place.error(FaultKind::UnknownId, message))
    }
}
