//! Telling the collections whose order is state from those whose order is an accident.

use crate::assumptions;

/// What a collection's iteration order means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Order {
    /// The order comes from hashing, or follows from the keys. Sorting gives stable bytes.
    Sorted,
    /// The game may depend on the order. Keeping it can give unstable bytes, but sorting could
    /// change a value.
    Kept,
}

/// The order of one type when it is written as a list, and when it is written as a map.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub(super) list: Order,
    pub(super) map: Order,
}

impl Verdict {
    pub(super) fn is_hash_table(self) -> bool {
        self.list == Order::Sorted
    }

    const KEPT: Self = Self { list: Order::Kept, map: Order::Kept };

    fn of(type_name: &str) -> Self {
        if assumptions::is_hash_table(type_name) {
            Self { list: Order::Sorted, map: Order::Sorted }
        } else if assumptions::is_tree_map(type_name) || assumptions::is_json_object(type_name) {
            Self { list: Order::Kept, map: Order::Sorted }
        } else {
            Self::KEPT
        }
    }
}

/// Remembers the verdict on each type, because working it out again would cost more than encoding a
/// small map.
#[derive(Default)]
pub(super) struct Orders(Vec<(&'static str, Verdict)>);

impl Orders {
    #[inline(always)]
    pub(super) fn of(&mut self, type_name: &'static str) -> Verdict {
        if assumptions::is_plain_list(type_name) { Verdict::KEPT } else { self.look_up(type_name) }
    }

    fn look_up(&mut self, type_name: &'static str) -> Verdict {
        if let Some(&(_, known)) = self.0.iter().find(|(seen, _)| std::ptr::eq(*seen, type_name)) {
            return known;
        }
        let verdict = Verdict::of(type_name);
        self.0.push((type_name, verdict));
        verdict
    }
}
