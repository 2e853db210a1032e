//! What a running game's next save will descend from.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use super::ids::micros;
use super::{Lineage, Playthrough, SaveId, Span, Writer};

/// Past this many acknowledged spans of one writer, its two oldest are joined. The saves between
/// them are then left alone as if they were a fork's, which costs at most some space.
const MAX_SPANS_PER_WRITER: usize = 16;

/// What a running game's next save will descend from. The default is a new game.
#[derive(Clone, Debug, Default)]
pub struct Ancestry {
    /// `None` until the first save.
    playthrough: Option<Playthrough>,
    parent: Option<SaveId>,
    loaded_from: Option<SaveId>,
    depth: u64,
    follows: BTreeMap<Writer, u64>,
    acknowledged: Vec<Span>,
    pauses: BTreeSet<Span>,
    /// Each writer's last save among those that the load left behind. The next save clears it.
    left_behind: BTreeMap<Writer, u64>,
    /// The highest stamp in the folder when the game was last loaded or saved, if that is known.
    seen_up_to: Option<u64>,
}

impl Ancestry {
    /// A new world that is saved in place.
    pub fn of_world_in_place() -> Self {
        Self { playthrough: Some(Playthrough::IN_PLACE), ..Self::default() }
    }

    /// The game that goes on from `save`, while the saves `present` are in the folder. Each of
    /// those that is a fork of it is acknowledged, so the caller has to report the unreported ones.
    pub fn continuing(save: &Lineage, present: &[&Lineage]) -> Self {
        let mut ancestry = Self::default();
        ancestry.advance(save);
        ancestry.seen_up_to = None;
        for other in present {
            // Format 1 does not say whether a later save is of the same game.
            let is_later_in_format_1 = save.is_format_1() && other.is_format_1();
            if is_later_in_format_1 || other.is_fork_of(save) {
                ancestry.acknowledge_beyond_own_past(other);
            }
            // Going back to an early save must not make a reported fork's other side disposable.
            if other.playthrough == save.playthrough {
                other.acknowledged.iter().for_each(|span| ancestry.add_beyond_own_past(*span));
                ancestry.leave_behind(other, save);
            }
        }
        ancestry
    }

    /// Also keeps `save` for as long as this play lasts, as the one that it was loaded from.
    #[must_use]
    pub fn loaded_from(self, save: SaveId) -> Self {
        Self { loaded_from: Some(save), ..self }
    }

    /// Notes that no save in the folder had a stamp above `stamp` when the game was loaded.
    #[must_use]
    pub fn having_seen(self, stamp: u64) -> Self {
        Self { seen_up_to: Some(stamp), ..self }
    }

    /// Whether `save` is of this game, and was made after this play last loaded or saved.
    pub fn has_not_seen(&self, save: &Lineage) -> bool {
        self.playthrough == Some(save.playthrough)
            && self.seen_up_to.is_some_and(|seen| save.id.stamp > seen)
    }

    /// Notes that the player has turned away from `side`, so that no later save follows it.
    pub fn acknowledge(&mut self, side: &Lineage) {
        self.acknowledge_beyond_own_past(side);
        let SaveId { stamp, writer } = side.id;
        self.add(Span { writer, after: stamp.saturating_sub(1), last: stamp });
    }

    /// Whether `save` is this game's last save, and no other side of a fork has been acknowledged
    /// since.
    pub fn is_just_after(&self, save: &Lineage) -> bool {
        self.parent == Some(save.id) && self.acknowledged == save.acknowledged
    }

    /// The lineage of a save that `writer` makes at `now`, having seen stamps up to
    /// `highest_stamp`.
    pub fn next(&self, writer: Writer, highest_stamp: u64, now: SystemTime) -> Lineage {
        let known =
            self.follows.values().copied().chain(self.acknowledged.iter().map(|it| it.last));
        let id = SaveId::next(writer, known.fold(highest_stamp, u64::max), now);
        Lineage {
            playthrough: self.playthrough.unwrap_or_else(|| Playthrough::begun_by(id)),
            id,
            depth: self.depth,
            loaded_from: self.loaded_from,
            saved_at: micros(now),
            follows: self
                .follows
                .iter()
                .map(|(&writer, &stamp)| SaveId { stamp, writer })
                .collect(),
            acknowledged: self.acknowledged.clone(),
            pauses: self.pauses.iter().copied().collect(),
        }
    }

    /// Records in `next`, which [`next`](Self::next) has given, the pause since its writer last
    /// saved in this game. That keeps the saves of another copy of the folder with the same writer:
    /// see [`Lineage::has_missed`]. `present` is every save in the folder.
    pub fn record_pause(&self, next: &mut Lineage, present: &[&Lineage]) {
        if self.playthrough.is_some() {
            let seen = [&self.follows, &self.left_behind].map(|it| it.get(&next.id.writer));
            next.add_pause(seen.into_iter().flatten().copied().max().unwrap_or(0), present);
        }
    }

    /// Makes `save` the parent of the next one.
    pub fn advance(&mut self, save: &Lineage) {
        self.playthrough = Some(save.playthrough);
        self.parent = Some(save.id);
        self.depth = save.depth.saturating_add(1);
        self.follows =
            save.follows.iter().chain([&save.id]).map(|it| (it.writer, it.stamp)).collect();
        self.acknowledged.clone_from(&save.acknowledged);
        self.pauses = save.pauses.iter().copied().collect();
        self.left_behind.clear();
        self.seen_up_to = Some(save.id.stamp);
    }

    /// Notes that `other` was in the folder when `loaded` was loaded, and takes over its later
    /// pauses. But if the game that made `other` never saw `loaded`, it ran on a twin: another copy
    /// of the folder with the same writer. `other` is then not noted, so it falls within the next
    /// save's pause, and is kept.
    fn leave_behind(&mut self, other: &Lineage, loaded: &Lineage) {
        if other.has_missed(loaded) {
            return;
        }
        let last = self.left_behind.entry(other.id.writer).or_default();
        *last = other.id.stamp.max(*last);
        self.pauses.extend(other.pauses.iter().filter(|it| it.after >= loaded.reach(it.writer)));
    }

    /// Acknowledges `side` and its ancestors, back to where they part from this game's.
    fn acknowledge_beyond_own_past(&mut self, side: &Lineage) {
        for &SaveId { stamp, writer } in side.follows.iter().chain([&side.id]) {
            self.add_beyond_own_past(Span { writer, after: 0, last: stamp });
        }
    }

    fn add_beyond_own_past(&mut self, span: Span) {
        let own = self.follows.get(&span.writer).copied().unwrap_or(0);
        self.add(Span { after: span.after.max(own), ..span });
    }

    /// Keeps the spans sorted, apart from each other, and few.
    fn add(&mut self, span: Span) {
        if span.after >= span.last {
            return;
        }
        let spans = &mut self.acknowledged;
        spans.push(span);
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| {
            let touch = later.writer == earlier.writer && later.after <= earlier.last;
            earlier.last = if touch { earlier.last.max(later.last) } else { earlier.last };
            touch
        });
        let oldest = spans.partition_point(|it| it.writer < span.writer);
        if spans.get(oldest + MAX_SPANS_PER_WRITER).is_some_and(|it| it.writer == span.writer) {
            spans[oldest].last = spans.remove(oldest + 1).last;
        }
    }
}
