//! Finding the fate of each of a state's ids, quickly enough for millions of them.

use foldhash::{HashMap, HashSet};

use super::id::{Id, parse_number};
use super::{Catalog, Fate, Resolver, UnknownIds};

/// Numbers below this are looked up in a table, which then takes at most 64 kB.
const TABLE_NUMBERS: usize = 1 << 16;

/// The ids of one kind that are defined today.
#[derive(Clone, Debug, Default)]
pub(super) struct Defined {
    kind: String,
    texts: HashSet<String>,
    small_numbers: Vec<bool>,
    other_numbers: HashSet<i128>,
}

impl Defined {
    /// One for each kind in `today`.
    pub(super) fn index(today: &Catalog) -> Vec<Self> {
        let mut kinds = Vec::<Self>::new();
        for (kind, id) in today.iter() {
            match kinds.last_mut().filter(|last| last.kind == kind) {
                Some(defined) => defined.insert(id),
                None => {
                    let mut defined = Self { kind: kind.to_owned(), ..Self::default() };
                    defined.insert(id);
                    kinds.push(defined);
                }
            }
        }
        kinds
    }

    fn insert(&mut self, id: &str) {
        self.texts.insert(id.to_owned());
        let Some(number) = parse_number(id) else { return };
        match usize::try_from(number) {
            Ok(index @ ..TABLE_NUMBERS) => {
                self.small_numbers.resize(self.small_numbers.len().max(index + 1), false);
                self.small_numbers[index] = true;
            }
            _ => drop(self.other_numbers.insert(number)),
        }
    }

    #[inline(always)]
    fn contains(&self, id: Id<'_>) -> bool {
        match id {
            Id::Text(text) => self.texts.contains(text),
            Id::Number(number) => match usize::try_from(number) {
                Ok(index @ ..TABLE_NUMBERS) => self.small_numbers.get(index) == Some(&true),
                _ => self.other_numbers.contains(&number),
            },
        }
    }
}

/// A [`Resolver`] with fast paths, for one walk over one state. It allocates nothing as long as
/// every id is defined.
pub(super) struct Lookup<'a> {
    kinds: &'a [Defined],
    /// The kind that was asked about last, which is usually asked about next.
    latest: (&'static str, Option<&'a Defined>),
    /// The fates of the undefined numeric ids that have been met so far, so that each is turned
    /// into text and resolved only once.
    resolved_numbers: Option<HashMap<(&'static str, i128), Fate<'a>>>,
    resolver: Resolver<'a>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(kinds: &'a [Defined], resolver: Resolver<'a>) -> Self {
        Self { kinds, latest: ("", None), resolved_numbers: None, resolver }
    }

    #[inline(always)]
    pub(super) fn fate(&mut self, kind: &'static str, id: Id<'_>) -> Fate<'a> {
        if !std::ptr::eq(self.latest.0, kind) {
            self.latest = (kind, self.kinds.iter().find(|defined| defined.kind == kind));
        }
        if self.latest.1.is_some_and(|defined| defined.contains(id)) {
            return Fate::Kept;
        }
        self.resolve(kind, id)
    }

    #[cold]
    fn resolve(&mut self, kind: &'static str, id: Id<'_>) -> Fate<'a> {
        let mut resolve = || self.resolver.resolve(kind, &id.text());
        let Id::Number(number) = id else { return resolve() };
        let resolved = self.resolved_numbers.get_or_insert_default();
        *resolved.entry((kind, number)).or_insert_with(resolve)
    }

    pub(super) fn finish(self) -> Result<(), UnknownIds> {
        self.resolver.finish()
    }
}
