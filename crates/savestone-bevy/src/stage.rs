//! The half of a load that can fail: decoding and checking, with no `World` at hand.

use std::sync::Arc;

use savestone_clock::SavedClocks;
use savestone_record::{Fault, FaultKind};
use savestone_store::versions::check_not_ahead;

use crate::columns::{Columns, Exact};
use crate::contents::{Contents, Section};
use crate::ids::StableId;
use crate::kept::Kept;
use crate::part::{Part, Stored};
use crate::registry::Registry;

/// A save that has passed every check, as values that are ready to be inserted.
pub(crate) struct Staged {
    pub(crate) registry: Arc<Registry>,
    pub(crate) entities: Vec<StableId>,
    /// [`Contents::sparse_order`], as positions in `entities`.
    pub(crate) sparse_order: Vec<usize>,
    pub(crate) next_id: StableId,
    pub(crate) clocks: SavedClocks,
    pub(crate) columns: Columns,
    /// The position and column of each value, in the order in which they are inserted.
    pub(crate) plan: Vec<(usize, usize)>,
    pub(crate) kept: Kept,
    pub(crate) migrated: Vec<&'static str>,
}

impl Staged {
    pub(crate) fn of(contents: &Contents, registry: Arc<Registry>) -> Result<Self, Fault> {
        check_not_ahead(&contents.versions, &registry.versions())?;
        let mut columns = Columns::for_entities_of(contents)?;
        let sparse_order = contents.sparse_order.iter().map(|&id| columns.position(id));
        let sparse_order = sparse_order.collect::<Result<_, _>>();
        let sparse_order = sparse_order.map_err(|fault| fault.in_field("sparse_order"))?;
        let kept = Kept::of(contents, |kind| registry.part(kind).is_some())?;

        let mut migrated = Vec::new();
        for part in &registry.parts {
            let locate = |fault| part.section.locate(part.kind, fault);
            let stored = find(part, contents, &registry).map_err(locate)?;
            (part.stage)(stored, &mut columns).map_err(locate)?;
            if stored.data.is_some() && stored.version.is_some_and(|it| it < part.version) {
                migrated.push(part.kind);
            }
        }
        let mut plan = Vec::new();
        for (index, column) in columns.components.iter_mut().enumerate() {
            let positions = std::mem::take(&mut column.positions);
            plan.extend(positions.into_iter().map(|position| (position, index)));
        }
        plan.sort();

        let (entities, clocks) = (contents.entities.clone(), contents.clocks.clone());
        let next_id = contents.next_id;
        Ok(Self {
            registry,
            entities,
            sparse_order,
            next_id,
            clocks,
            columns,
            plan,
            kept,
            migrated,
        })
    }

    /// A world with no entities, in which each resource has its default.
    pub(crate) fn new_game(registry: Arc<Registry>) -> Self {
        #[expect(clippy::expect_used, reason = "with nothing to decode, no check can fail")]
        Self::of(&Contents::empty(), registry).expect("an empty world is valid")
    }
}

fn find<'a>(
    part: &Part,
    contents: &'a Contents,
    registry: &'a Registry,
) -> Result<Stored<'a>, Fault> {
    let kind = part.kind;
    let (own, other) = match part.section {
        Section::Components => (&contents.components, &contents.resources),
        Section::Resources => (&contents.resources, &contents.components),
    };
    if other.contains_key(kind) {
        let message = "one build has this kind as a component, and the other as a resource";
        return Err(Fault::new(FaultKind::Shape, message));
    }
    let version = contents.versions.get(kind).copied();
    let was_lacking = contents.lacking.contains(kind);
    let exact = version.and(part.component).map(|component| Exact { component, was_lacking });
    Ok(Stored { kind, version, data: own.get(kind), exact, rules: registry.rules.get(kind) })
}
