//! What the game has said about the types that hold its ids.

use std::any::TypeId;
use std::fmt::{self, Debug};
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Error;
use super::tree::Node;

#[derive(Clone, Debug, Default)]
pub(super) struct Holders {
    /// The types that are removed with a dropped id.
    pub(super) dropped_whole: Types,
    /// The types in which a dropped id stays.
    pub(super) keeping_dropped: Types,
    pub(super) merges: Vec<Merge>,
}

/// A set of types, in which each also stands for the pointers to it.
#[derive(Clone, Debug, Default)]
pub(super) struct Types(Vec<TypeId>);

impl Types {
    pub(super) fn of<T: 'static>() -> Self {
        let mut types = Self::default();
        types.insert::<T>();
        types
    }

    /// Adds `T` and the pointers to `T`. A pointer serializes its target without naming the
    /// target's type, so each kind of pointer has to be listed.
    pub(super) fn insert<T: 'static>(&mut self) {
        fn with_references<T: 'static>() -> [TypeId; 3] {
            [TypeId::of::<T>(), TypeId::of::<&T>(), TypeId::of::<&&T>()]
        }
        self.0.extend(with_references::<T>());
        self.0.extend(with_references::<Box<T>>());
        self.0.extend(with_references::<Rc<T>>());
        self.0.extend(with_references::<Arc<T>>());
    }

    pub(super) fn contains(&self, type_id: TypeId) -> bool {
        self.0.contains(&type_id)
    }
}

type Combine = dyn Fn(&Node, &Node) -> Result<Option<Node>, Error> + Send + Sync;

/// How two values become one, in the maps of one type of key and one type of value.
#[derive(Clone)]
pub(super) struct Merge {
    keys: Types,
    values: Types,
    pub(super) combine: Arc<Combine>,
}

impl Merge {
    pub(super) fn new<K: 'static, V: Serialize + DeserializeOwned + 'static>(
        merge: impl Fn(V, V) -> Option<V> + Send + Sync + 'static,
    ) -> Self {
        let combine = move |first: &Node, second: &Node| {
            merge(first.read()?, second.read()?).as_ref().map(Node::of).transpose()
        };
        Self { keys: Types::of::<K>(), values: Types::of::<V>(), combine: Arc::new(combine) }
    }

    pub(super) fn applies_to(&self, key: TypeId, value: TypeId) -> bool {
        self.keys.contains(key) && self.values.contains(value)
    }
}

impl Debug for Merge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Merge").finish_non_exhaustive()
    }
}
