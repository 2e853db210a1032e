//! Putting a retired id where a state holds a current one, so that the test kit can see whether a
//! load brings it up to date. Not public API.

use std::collections::BTreeSet;
use std::mem::discriminant;

use savestone_record::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Error;
use super::holders::Holders;
use super::id::Id;
use super::tree::{Edit, Editor, Node, Place};
use super::{ContentIds, Fate};

/// A place in a state that holds ids of one kind. All the items of a list count as one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IdPlace {
    /// Such as `npcs[].weapon`.
    pub path: String,
    /// The kind of id.
    pub kind: &'static str,
}

impl IdPlace {
    /// Every place in `state` that holds an id.
    ///
    /// # Errors
    /// When the state cannot be serialized.
    pub fn all_in<T: Serialize>(state: &T) -> Result<BTreeSet<Self>, Fault> {
        struct Places(BTreeSet<IdPlace>);
        impl Editor for Places {
            fn edit(
                &mut self,
                kind: &'static str,
                _: Id<'_>,
                at: &Place,
            ) -> Result<Edit<'_>, Error> {
                self.0.insert(IdPlace { path: at.general(), kind });
                Ok(Edit::Keep)
            }
        }
        let mut places = Places(BTreeSet::new());
        Node::edited(state, &Holders::default(), &mut places)?;
        Ok(places.0)
    }

    /// A copy of `state` with `id` instead of the first id at this place, unless its type refuses that.
    pub fn plant<T: Serialize + DeserializeOwned>(&self, state: &T, id: &str) -> Option<T> {
        struct Planter<'a>(&'a IdPlace, Option<&'a str>);
        impl Editor for Planter<'_> {
            fn edit(
                &mut self,
                kind: &'static str,
                _: Id<'_>,
                at: &Place,
            ) -> Result<Edit<'_>, Error> {
                let id = self.1.take_if(|_| kind == self.0.kind && at.general() == self.0.path);
                Ok(id.map_or(Edit::Keep, Edit::Write))
            }
        }
        Node::edited(state, &Holders::default(), &mut Planter(self, Some(id))).ok()?.read().ok()
    }

    /// One id of this place's kind that is renamed, one that is replaced and one that is dropped,
    /// as far as the ledger has them.
    pub fn outdated_ids<'a>(&self, ids: &'a ContentIds) -> Vec<(String, Fate<'a>)> {
        let mut resolver = ids.ledger().resolver(ids.today());
        let mut samples = Vec::<(String, Fate<'a>)>::new();
        for id in ids.ledger().example_ids(self.kind) {
            let fate = resolver.resolve(self.kind, &id);
            let is_new = samples.iter().all(|(_, seen)| discriminant(seen) != discriminant(&fate));
            if is_new && fate != Fate::Kept {
                samples.push((id, fate));
            }
        }
        samples
    }
}
