//! The types that an app has registered.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use parking_lot::RwLock;
use savestone_store::Versions;

use crate::part::{AnyRules, Part};

/// The types that an app has registered. They are the rules of its [`Slots`](crate::Slots).
#[derive(Resource, Clone, Default)]
pub struct SavedTypes(Arc<RwLock<Arc<Registry>>>);

impl SavedTypes {
    /// The types as they are now. A later registration does not change the result.
    pub(crate) fn now(&self) -> Arc<Registry> {
        self.0.read().clone()
    }

    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Registry) -> T) -> T {
        change(Arc::make_mut(&mut self.0.write()))
    }
}

impl fmt::Debug for SavedTypes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.now().versions()).finish()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Registry {
    /// In the order of registration.
    pub(crate) parts: Vec<Part>,
    /// By kind.
    pub(crate) rules: HashMap<&'static str, AnyRules>,
}

impl Registry {
    pub(crate) fn part(&self, kind: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.kind == kind)
    }

    pub(crate) fn versions(&self) -> Versions {
        self.parts.iter().map(|part| (part.kind.to_owned(), part.version)).collect()
    }
}
