//! Telling the collections whose order is state from those whose order is an accident.

/// What a collection's iteration order means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Order {
    /// It is an accident of hashing, or follows from the keys. Sorting gives stable bytes.
    Sorted,
    /// It is state.
    Kept,
    /// The type is not one that we know. Keeping its order can cost stable bytes, but sorting
    /// could change the state, so the order is kept.
    Unknown,
}

const POINTERS: [&str; 5] =
    ["&mut ", "&", "alloc::boxed::Box<", "alloc::rc::Rc<", "alloc::sync::Arc<"];
const ORDERED_NAMES: [&str; 3] = ["Index", "Linked", "Ord"];
/// Whole names only. A wrapper such as `AHashMap` hands over the table inside it, and a game's
/// `SpatialHashMap` may be a grid.
const UNORDERED_NAMES: [&str; 5] = ["HashMap", "HashSet", "DashMap", "DashSet", "BTreeMap"];
const UNORDERED_MODULES: [&str; 3] =
    ["std::collections::hash::", "hashbrown::", "serde_json::map::"];

impl Order {
    /// Judges a collection by `std::any::type_name`, since serde has no way to say this.
    fn of(mut type_name: &str) -> Self {
        while let Some(inner) = POINTERS.iter().find_map(|pointer| type_name.strip_prefix(pointer))
        {
            type_name = inner;
        }
        let path = type_name.split_once('<').map_or(type_name, |(path, _)| path);
        let name = path.rsplit_once(':').map_or(path, |(_, name)| name);
        if ORDERED_NAMES.iter().any(|part| name.contains(part)) {
            Self::Kept
        } else if UNORDERED_NAMES.contains(&name)
            || UNORDERED_MODULES.iter().any(|module| path.starts_with(module))
        {
            Self::Sorted
        } else {
            Self::Unknown
        }
    }
}

/// Remembers the verdict on each type, which would cost more than encoding a small map.
#[derive(Default)]
pub(super) struct Orders(Vec<(&'static str, Order)>);

impl Orders {
    #[inline(always)]
    pub(super) fn of(&mut self, type_name: &'static str) -> Order {
        if type_name.starts_with("&alloc::vec::Vec<") || type_name.starts_with("&[") {
            return Order::Kept;
        }
        self.look_up(type_name)
    }

    fn look_up(&mut self, type_name: &'static str) -> Order {
        if let Some(&(_, order)) = self.0.iter().find(|(seen, _)| std::ptr::eq(*seen, type_name)) {
            return order;
        }
        let order = Order::of(type_name);
        self.0.push((type_name, order));
        order
    }
}
