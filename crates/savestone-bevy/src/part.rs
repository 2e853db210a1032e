//! What the plugin needs from each registered type.

use std::any::Any;
use std::sync::Arc;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use savestone_record::{Fault, Opaque, Rules};

use crate::columns::{Columns, Exact};
use crate::contents::Section;
use crate::encoding::Encoding;
use crate::ids::StableId;
use crate::part_json::PartJson;

/// One registered component, resource or relationship.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) kind: &'static str,
    pub(crate) version: u32,
    pub(crate) section: Section,
    /// Set for a component, and not for a resource or a relationship.
    pub(crate) component: Option<ComponentId>,
    /// Copies the data out of the world, on the main thread.
    pub(crate) copy: fn(&mut World) -> Copied,
    /// Decodes and checks the stored data, on any thread.
    pub(crate) stage: fn(Stored<'_>, &mut Columns) -> Result<(), Fault>,
    /// Set for a relationship. A load calls it before it despawns anything.
    pub(crate) release_sources: Option<ReleaseSources>,
}

/// Encodes a copy, on any thread. It gives `None` if the world had no such data.
pub(crate) type Copied =
    Box<dyn FnOnce(&mut Encoding, Option<&AnyRules>) -> Result<Option<Opaque>, Fault> + Send>;

/// Parts the persistent targets from their sources, and gives the links to make again.
pub(crate) type ReleaseSources = fn(&mut World) -> Vec<Link>;

/// A relationship from an unsaved entity to a persistent one, such as a camera's to the player.
pub(crate) struct Link {
    pub(crate) source: Entity,
    pub(crate) target: StableId,
    /// Takes the relationship off the source.
    pub(crate) detach: fn(&mut World, Entity) -> Option<Reattach>,
}

/// Gives a detached source its relationship back, with the loaded entity as its target.
pub(crate) type Reattach = Box<dyn FnOnce(&mut World, Entity) + Send + Sync>;

/// What a save holds of one part, and the rules that it has to pass.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) kind: &'static str,
    /// `None` if the build that wrote the save did not have the part.
    pub(crate) version: Option<u32>,
    pub(crate) data: Option<&'a PartJson>,
    pub(crate) exact: Option<Exact>,
    pub(crate) rules: Option<&'a AnyRules>,
}

type SharedRules<R> = Box<dyn Rules<R> + Send + Sync>;

/// The rules of one record, whose type only its part knows.
#[derive(Clone)]
pub(crate) struct AnyRules(Arc<dyn Any + Send + Sync>);

impl AnyRules {
    pub(crate) fn new<R: 'static>(rules: impl Rules<R> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Box::new(rules) as SharedRules<R>))
    }

    pub(crate) fn of<R: 'static>(&self) -> Option<&SharedRules<R>> {
        self.0.downcast_ref()
    }
}
