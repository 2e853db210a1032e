//! Telling the plugin which types are saved.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::resource::IS_RESOURCE;
use savestone_record::{Record, Rules};

use crate::kept::Kept;
use crate::part::{AnyRules, Part};
use crate::registry::{Registry, SavedTypes};
use crate::{relationship, value};

/// Registers types with an `App`, before or after the plugin is added.
///
/// A type is stored under its record's `kind`, never its Rust path. A save clones it on the main
/// thread, so keep large data that seldom changes behind an `Arc`.
///
/// # Panics
/// Each method panics if its kind is registered already, or is [`Kept`] from an earlier load. Those
/// for components panic if the type is a resource.
pub trait SaveApp {
    /// Saves `C` on each [`Persistent`](crate::Persistent) entity that has it. Mark its `Entity`
    /// fields with `#[entities]`.
    fn save_component<C: Component + Clone + Record>(&mut self) -> &mut Self {
        self.save_component_as::<C, C>()
    }

    /// Saves a component of another crate, such as `Transform`, as a record of your own. Your saves
    /// then stay the same when that crate changes the type.
    fn save_component_as<C, R>(&mut self) -> &mut Self
    where
        C: Component + Clone + From<R>,
        R: Record + From<C> + 'static;

    /// Saves the resource `C`. A new game gives it its default, and so does loading a save from
    /// before `C` was registered. That way nothing carries over from the game that was running.
    ///
    /// If it holds an `Entity`, derive `MapEntities` and add `#[component(map_entities)]`.
    fn save_resource<C: Resource + Clone + FromWorld + Record>(&mut self) -> &mut Self {
        self.save_resource_as::<C, C>()
    }

    /// Saves a resource of another crate as a record of your own.
    fn save_resource_as<C, R>(&mut self) -> &mut Self
    where
        C: Resource + Clone + FromWorld + From<R>,
        R: Record + From<C> + 'static;

    /// Saves the relationship `R` wherever both of its ends are persistent, with the order of each
    /// target's sources. Any other field of either component comes back as its default.
    fn save_relationship<R: Relationship>(&mut self, kind: &'static str) -> &mut Self;

    /// Normalises each loaded `R`, and validates each saved and loaded one, by `rules`. They run in
    /// the background, where an `Entity` in the record is only a number from the save.
    fn with_save_rules<R: Record + 'static>(
        &mut self,
        rules: impl Rules<R> + Send + Sync + 'static,
    ) -> &mut Self;
}

impl SaveApp for App {
    fn save_component_as<C, R>(&mut self) -> &mut Self
    where
        C: Component + Clone + From<R>,
        R: Record + From<C> + 'static,
    {
        let component = self.world_mut().register_component::<C>();
        let required = self.world().get_required_components_by_id(component);
        let is_resource = required.is_some_and(|it| it.iter_ids().any(|id| id == IS_RESOURCE));
        assert!(!is_resource, "the saved kind `{}` is a resource: use `save_resource`", R::KIND);
        register(self, value::component::<C, R>(component))
    }

    fn save_resource_as<C, R>(&mut self) -> &mut Self
    where
        C: Resource + Clone + FromWorld + From<R>,
        R: Record + From<C> + 'static,
    {
        register(self, value::resource::<C, R>())
    }

    fn save_relationship<R: Relationship>(&mut self, kind: &'static str) -> &mut Self {
        register(self, relationship::part::<R>(kind))
    }

    fn with_save_rules<R: Record + 'static>(
        &mut self,
        rules: impl Rules<R> + Send + Sync + 'static,
    ) -> &mut Self {
        let earlier = change(self, |registry| registry.rules.insert(R::KIND, AnyRules::new(rules)));
        assert!(earlier.is_none(), "the saved kind `{}` has rules already", R::KIND);
        self
    }
}

fn register(app: &mut App, part: Part) -> &mut App {
    let kind = part.kind;
    let is_kept =
        app.world().get_resource::<Kept>().is_some_and(|it| it.kinds().any(|k| k == kind));
    assert!(!is_kept, "register the saved kind `{kind}` before a save that holds it is loaded");
    change(app, |registry| {
        assert!(registry.part(kind).is_none(), "the saved kind `{kind}` is registered twice");
        registry.parts.push(part);
    });
    app
}

fn change<T>(app: &mut App, change: impl FnOnce(&mut Registry) -> T) -> T {
    app.world_mut().get_resource_or_init::<SavedTypes>().change(change)
}
