//! The checks that most games' [`Rules`](crate::Rules) need: that ids are unique, that references
//! lead somewhere, that each cursor (the next id to hand out) is unused, and that no time is in the
//! future.
//!
//! They allocate nothing while ids ascend, and build a message and a path only for a fault.
//!
//! ```
//! use savestone_record::check::{Identified, Table};
//! use savestone_record::Fault;
//!
//! struct Ship { id: u32, escorts: Option<u32> }
//!
//! impl Identified for Ship {
//!     type Id = u32;
//!     const NOUN: &'static str = "ship";
//!     fn id(&self) -> u32 { self.id }
//! }
//!
//! fn validate(ships: &[Ship], next_ship: u32) -> Result<(), Fault> {
//!     let ships = Table::new("ships", ships)?;
//!     ships.below_cursor("next_ship", next_ship)?;
//!     ships.each(|ship| ship.escorts.map_or(Ok(()), |id| ships.require("escorts", id).map(drop)))
//! }
//!
//! let ships = [Ship { id: 1, escorts: None }, Ship { id: 2, escorts: Some(9) }];
//! let fault = validate(&ships, 3).unwrap_err();
//! assert_eq!(fault.to_string(), "ships[id=2].escorts: no ship 9 (in record `ship`)");
//! ```
//!
//! A `field` names where a fault goes, and may be dotted, as in `"next_ids.ship"`.

use std::fmt::Display;
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::{Fault, FaultKind};

/// A record with a numeric id. For ids of other kinds, see [`unique`].
pub trait Identified {
    /// The id, usually a newtype of an integer.
    type Id: Copy + Into<u64>;
    /// The word for this kind of record in a fault's message, such as `"ship"`.
    const NOUN: &'static str;

    /// This record's id.
    fn id(&self) -> Self::Id;
}

/// A list of records whose ids are known to be unique, and can be looked up.
///
/// A look-up is one array access if the ids are consecutive, a binary search if they ascend with
/// gaps, and a hash look-up otherwise.
#[derive(Debug)]
pub struct Table<'a, T> {
    field: &'static str,
    records: &'a [T],
    /// Present only if the ids do not ascend.
    positions: Option<HashMap<u64, usize>>,
}

impl<'a, T: Identified> Table<'a, T> {
    /// Indexes the list at `field`, whose records may be in any order.
    ///
    /// # Errors
    /// [`FaultKind::DuplicateId`] at the second record with an id.
    pub fn new(field: &'static str, records: &'a [T]) -> Result<Self, Fault> {
        if records.is_sorted_by(|a, b| number(a) < number(b)) {
            return Ok(Self { field, records, positions: None });
        }
        let mut positions = HashMap::with_capacity(records.len());
        each(field, records.iter().enumerate(), |(position, record)| {
            match positions.insert(number(record), position) {
                None => Ok(()),
                Some(_) => {
                    let message = format!("{} {} appears twice", T::NOUN, number(record));
                    Err(fault(FaultKind::DuplicateId, "id", message).in_record(T::NOUN))
                }
            }
        })?;
        Ok(Self { field, records, positions: Some(positions) })
    }

    /// Indexes the list at `field`, whose ids must ascend, as they must for [`position`].
    ///
    /// # Errors
    /// As [`new`](Self::new), and [`FaultKind::Invariant`] at the first record out of order.
    pub fn ordered(field: &'static str, records: &'a [T]) -> Result<Self, Fault> {
        let table = Self::new(field, records)?;
        if table.positions.is_some() {
            ascending(field, records, number).map_err(|fault| fault.in_record(T::NOUN))?;
        }
        Ok(table)
    }

    /// The records, in their own order.
    pub fn records(&self) -> &'a [T] {
        self.records
    }

    /// Where the record with this id is in the list.
    #[inline]
    pub fn position(&self, id: T::Id) -> Option<usize> {
        match &self.positions {
            None => position(self.records, id),
            Some(positions) => positions.get(&id.into()).copied(),
        }
    }

    /// Follows the reference in `field`.
    ///
    /// # Errors
    /// [`FaultKind::DanglingReference`] if no record has the id.
    #[inline]
    pub fn require(&self, field: &str, id: T::Id) -> Result<&'a T, Fault> {
        let record = self.position(id).and_then(|position| self.records.get(position));
        record.ok_or_else(|| dangling(field, T::NOUN, id.into()))
    }

    /// Checks that the cursor in `field`, the next id to hand out, is above every id in the list.
    ///
    /// # Errors
    /// As [`below_cursor`].
    pub fn below_cursor(&self, field: &str, cursor: T::Id) -> Result<(), Fault> {
        let highest = match &self.positions {
            None => self.records.last().map(number),
            Some(positions) => positions.keys().copied().max(),
        };
        highest.map_or(Ok(()), |id| below_cursor(field, id, cursor.into()))
    }

    /// Checks each record.
    ///
    /// # Errors
    /// The first fault, placed at `field[id=…]`.
    #[inline]
    pub fn each(&self, mut check: impl FnMut(&'a T) -> Result<(), Fault>) -> Result<(), Fault> {
        self.records
            .iter()
            .try_for_each(|record| check(record).map_err(|fault| self.place(fault, number(record))))
    }

    #[cold]
    fn place(&self, fault: Fault, id: u64) -> Fault {
        within(fault.in_record(T::NOUN).in_id(id), self.field)
    }
}

/// Where the record with this id is among `records`, whose ids ascend.
#[inline]
pub fn position<T: Identified>(records: &[T], id: T::Id) -> Option<usize> {
    let id = id.into();
    let guess = usize::try_from(id.checked_sub(number(records.first()?))?).unwrap_or(usize::MAX);
    if records.get(guess).is_some_and(|record| number(record) == id) {
        return Some(guess);
    }
    records.binary_search_by_key(&id, number).ok()
}

/// Checks each item of the list at `field`.
///
/// # Errors
/// The first fault, placed at `field[index]`.
#[inline]
pub fn each<T>(
    field: &str,
    items: impl IntoIterator<Item = T>,
    mut check: impl FnMut(T) -> Result<(), Fault>,
) -> Result<(), Fault> {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|fault| within(fault.in_index(index), field))
    })
}

/// Checks that no two items of the list at `field` have the same key.
///
/// # Errors
/// [`FaultKind::DuplicateId`] at the second. The key is not shown: it may be the player's text.
pub fn unique<T, K: Eq + Hash>(
    field: &str,
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Result<(), Fault> {
    let mut seen = HashSet::default();
    each(field, items, |item| seen.insert(key(item)).then_some(()).ok_or_else(repeated))
}

/// Checks that the keys of the list at `field` strictly ascend, which makes them unique and lets
/// a binary search find them.
///
/// # Errors
/// [`FaultKind::DuplicateId`] at an item with the key of the one before it, and
/// [`FaultKind::Invariant`] at one with a lower key.
pub fn ascending<T, K: Ord>(field: &str, items: &[T], key: impl Fn(&T) -> K) -> Result<(), Fault> {
    let mut previous = None;
    each(field, items, |item| {
        let key = Some(key(item));
        if key <= previous {
            let disorder = || Fault::new(FaultKind::Invariant, "out of order");
            return Err(if key == previous { repeated() } else { disorder() });
        }
        previous = key;
        Ok(())
    })
}

/// Checks that the cursor in `field` is above the id `used`. Use it for an id that is in no list,
/// such as that of a dead character who now appears only in the game's history.
///
/// # Errors
/// [`FaultKind::StaleCursor`] if the id would be handed out again.
#[inline]
pub fn below_cursor<I: Ord + Display>(field: &str, used: I, cursor: I) -> Result<(), Fault> {
    if used < cursor {
        return Ok(());
    }
    let message = format!("the next id is {cursor}, but {used} has been used");
    Err(fault(FaultKind::StaleCursor, field, message))
}

/// Checks that the time in `field` is not after the state's own.
///
/// # Errors
/// [`FaultKind::FutureTick`] if it is.
#[inline]
pub fn not_future<T: Ord + Display>(field: &str, time: T, now: T) -> Result<(), Fault> {
    if time <= now { Ok(()) } else { Err(future(field, time, now)) }
}

/// Checks any other rule about `field`.
///
/// # Errors
/// [`FaultKind::Invariant`] with the message `otherwise`, unless `holds`.
#[inline]
pub fn ensure(field: &str, holds: bool, otherwise: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault(FaultKind::Invariant, field, otherwise)) }
}

/// A fault at `field`, for a check of your own.
#[cold]
pub fn fault(kind: FaultKind, field: &str, message: impl Into<String>) -> Fault {
    within(Fault::new(kind, message), field)
}

#[cold]
fn within(fault: Fault, field: &str) -> Fault {
    field.rsplit_terminator('.').fold(fault, Fault::in_field)
}

#[cold]
fn dangling(field: &str, noun: &str, id: u64) -> Fault {
    fault(FaultKind::DanglingReference, field, format!("no {noun} {id}"))
}

#[cold]
fn future(field: &str, time: impl Display, now: impl Display) -> Fault {
    fault(FaultKind::FutureTick, field, format!("{time} is in the future: it is now {now}"))
}

#[cold]
fn repeated() -> Fault {
    Fault::new(FaultKind::DuplicateId, "an earlier item has the same key")
}

#[inline]
fn number<T: Identified>(record: &T) -> u64 {
    record.id().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug)]
    struct Ship(u64);

    impl Identified for Ship {
        type Id = u64;
        const NOUN: &'static str = "ship";

        fn id(&self) -> u64 {
            self.0
        }
    }

    #[test]
    fn a_table_finds_exactly_its_ids_in_any_layout() {
        let layouts: [&[u64]; 5] = [&[], &[3, 4, 5], &[0, 2, 3, u64::MAX], &[5, 1, 3], &[u64::MAX]];
        for ids in layouts {
            let ships: Vec<_> = ids.iter().copied().map(Ship).collect();
            let table = Table::new("ships", &ships).unwrap();
            for id in (0..8).chain([u64::MAX]) {
                assert_eq!(table.position(id), ids.iter().position(|other| *other == id));
                assert_eq!(
                    table.below_cursor("next", id).is_ok(),
                    ids.iter().all(|used| *used < id)
                );
            }
        }
    }

    #[test]
    fn each_fault_has_its_kind_and_path() {
        let ships = [Ship(1), Ship(2)];
        let table = Table::ordered("fleet.ships", &ships).unwrap();
        let faults = [
            Table::ordered("ships", &[Ship(1), Ship(2), Ship(1)]).map(drop),
            Table::ordered("ships", &[Ship(2), Ship(1)]).map(drop),
            table.each(|ship| table.require("escorts", ship.0 + 1).map(drop)),
            table.below_cursor("next.ship", 2),
            unique("names", ["a", "b", "a"], |name| name),
            ascending("tiles", &[1, 1], |tile| *tile),
            each("log", [4, 5, 6], |tick| not_future("tick", tick, 5)),
            ensure("", false, "the fleet has no flag"),
        ];
        let lines =
            faults.map(Result::unwrap_err).map(|fault| format!("{:?} {fault}", fault.kind()));
        insta::assert_snapshot!(lines.join("\n"), @r"
        DuplicateId ships[2].id: ship 1 appears twice (in record `ship`)
        Invariant ships[1]: out of order (in record `ship`)
        DanglingReference fleet.ships[id=2].escorts: no ship 3 (in record `ship`)
        StaleCursor next.ship: the next id is 2, but 2 has been used
        DuplicateId names[2]: an earlier item has the same key
        DuplicateId tiles[1]: an earlier item has the same key
        FutureTick log[2].tick: 6 is in the future: it is now 5
        Invariant the fleet has no flag
        ");
    }
}
