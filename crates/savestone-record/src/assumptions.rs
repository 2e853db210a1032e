//! Everything that is concluded from the name of a type, because serde has no way to say it.
//!
//! Neither `std::any::type_name` nor the private types of serde are stable, so each function names
//! the tests that fail when its assumption stops holding. A type that is not recognised gets the
//! cautious treatment: its order is kept, and it is read as any other type is.

use std::any::type_name;

const POINTERS: [&str; 5] =
    ["&mut ", "&", "alloc::boxed::Box<", "alloc::rc::Rc<", "alloc::sync::Arc<"];

/// Crates whose hash tables iterate in no meaningful order. A game's own `HashMap` may be anything.
const TABLE_CRATES: [&str; 8] =
    ["std", "hashbrown", "ahash", "bevy_platform", "dashmap", "im", "im_rc", "imbl"];
const TABLE_NAMES: [&str; 8] = [
    "HashMap",
    "HashSet",
    "AHashMap",
    "AHashSet",
    "DashMap",
    "DashSet",
    "GenericHashMap",
    "GenericHashSet",
];

/// Whether the type is a whole hash table, or yields all the entries of one.
///
/// An iterator over only keys or only values does not count, because a second list may rely on its
/// order. The tests below pin this, and `game-types` pins it for other crates' types.
pub(crate) fn is_hash_table(type_name: &str) -> bool {
    // serde_with converts each item of a whole collection with a closure of its own.
    if let Some(inner) = type_name.strip_prefix("core::iter::adapters::map::Map<") {
        let is_whole = table_path(inner).is_some_and(|path| path.ends_with("::Iter"));
        return is_whole && inner.contains("serde_with::ser::impls::");
    }
    table_path(type_name).is_some_and(|path| {
        let name = path.rsplit_once(':').map_or(path, |(_, name)| name);
        TABLE_NAMES.contains(&name)
            || matches!(path, "std::collections::hash::map::Iter" | "hashbrown::map::Iter")
    })
}

fn table_path(type_name: &str) -> Option<&str> {
    let path = path(type_name);
    let (krate, rest) = path.split_once("::")?;
    let is_hashed = match krate {
        "im" | "im_rc" | "imbl" => rest.starts_with("hash::"),
        _ => TABLE_CRATES.contains(&krate),
    };
    is_hashed.then_some(path)
}

/// Whether the type is serde_json's object, whose order depends on a feature that any crate can
/// switch on. Pinned below.
pub(crate) fn is_json_object(type_name: &str) -> bool {
    matches!(path(type_name), "serde_json::value::Value" | "serde_json::map::Map")
}

/// Whether the type is a map that restores its own order from its keys. Pinned below.
pub(crate) fn is_tree_map(type_name: &str) -> bool {
    path(type_name) == "alloc::collections::btree::map::BTreeMap"
}

/// Whether the type is a `Vec` or a slice, which is most lists. Pinned below.
#[inline(always)]
pub(crate) fn is_plain_list(type_name: &str) -> bool {
    type_name.starts_with("&alloc::vec::Vec<") || type_name.starts_with("&[")
}

/// The type behind any pointers, without its parameters.
fn path(mut type_name: &str) -> &str {
    while let Some(inner) = POINTERS.iter().find_map(|pointer| type_name.strip_prefix(pointer)) {
        type_name = inner;
    }
    type_name.split(['<', '>']).next().unwrap_or(type_name)
}

/// Whether a struct's name announces JSON text: a `RawValue`, or a `Number` under
/// `arbitrary_precision`. Pinned by `raw_text_is_written_canonically_and_does_not_load`.
#[inline(always)]
pub(crate) fn is_json_text(struct_name: &str) -> bool {
    struct_name.starts_with("$serde_json::private::")
}

/// Whether `E` is the error type that erased-serde puts in place of a format's own. Pinned by the
/// examples of trait objects in `docs/game-types.md`.
#[inline(always)]
pub(crate) fn is_erased_error<E>() -> bool {
    type_name::<E>().starts_with("erased_serde::")
}

/// Whether the serializer `S` is writing a `#[serde(flatten)]` field. Pinned below.
pub(crate) fn is_flattening<S>() -> bool {
    type_name::<S>().contains("FlatMapSerializer")
}

/// Whether the seed `S` reads the keys of an adjacently tagged enum, whose two fields are its tag
/// and then its content. A struct's seed has no size, so for a struct this compiles to nothing.
/// Pinned by `an_adjacently_tagged_enum_is_as_strict_and_exact_as_any`.
#[inline(always)]
pub(crate) fn reads_tag_or_content<S>() -> bool {
    size_of::<S>() > 0
        && ["::TagContentOtherFieldVisitor", "::TagOrContentFieldVisitor"]
            .iter()
            .any(|name| type_name::<S>().ends_with(name))
}

/// Whether a visitor comes from serde's derive. If such a visitor asks for any value and gets an
/// object, it is reading a struct variant of an adjacently tagged enum. Pinned by
/// `an_adjacently_tagged_enum_is_as_strict_and_exact_as_any` and
/// `a_derived_struct_is_read_without_json`.
#[inline(always)]
pub(crate) fn is_derived_visitor(type_name: &str) -> bool {
    !type_name.starts_with("serde::") && type_name.contains("::__Visitor")
}

/// Whether a visitor of maps may put fields in serde's buffer. Two kinds do: the buffer's own
/// visitor, and a derived one, which reads a map only when its struct has a flattened field. Pinned
/// by `a_field_that_serde_buffers_is_refused_too`.
pub(crate) fn buffers_fields(visitor: &str) -> bool {
    let name = visitor.split('<').next().unwrap_or(visitor);
    (name.starts_with("serde") && name.ends_with("ContentVisitor"))
        || (is_derived_visitor(visitor) && !visitor.starts_with("serde_core::"))
}

/// The types of item for which a whole `Vec` can be read at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VecItem {
    U8,
    U16,
    U32,
    F32,
}

/// The type of the items, if the visitor is the one by which serde reads a `Vec` of a [`VecItem`].
/// Pinned below.
#[inline(always)]
pub(crate) fn item_of_vec_visitor(type_name: &str) -> Option<VecItem> {
    match type_name.strip_prefix("serde")? {
        name if name.ends_with("::VecVisitor<u8>") => Some(VecItem::U8),
        name if name.ends_with("::VecVisitor<u16>") => Some(VecItem::U16),
        name if name.ends_with("::VecVisitor<u32>") => Some(VecItem::U32),
        name if name.ends_with("::VecVisitor<f32>") => Some(VecItem::F32),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::any::type_name_of_val as name;
    use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
    use std::rc::Rc;
    use std::sync::Arc;

    use serde::{Serialize, Serializer};

    use super::*;

    #[test]
    fn only_a_whole_hash_table_is_one() {
        struct DashMap;
        let (map, set) = (HashMap::<u8, u8>::new(), HashSet::<u8>::new());
        let behind_pointers = type_name::<&mut Box<Rc<Arc<HashSet<u8>>>>>();
        for whole in [name(&map), name(&&set), name(&map.iter()), behind_pointers] {
            assert!(is_hash_table(whole), "{whole}");
        }
        for other in [
            name(&map.keys()),
            name(&map.values()),
            name(&set.iter()),
            name(&map.iter().map(|(key, value)| key + value)),
            name(&BTreeSet::<u8>::new().iter()),
            name(&vec![&map]),
            name(&DashMap),
        ] {
            assert!(!is_hash_table(other), "{other}");
        }
    }

    #[test]
    fn other_collections_have_the_names_that_we_expect() {
        assert!(is_tree_map(type_name::<&BTreeMap<u8, u8>>()));
        assert!(is_json_object(type_name::<Box<serde_json::Value>>()));
        assert!(is_json_object(name(&serde_json::Map::new())));
        assert!(is_plain_list(type_name::<&Vec<u8>>()) && is_plain_list(type_name::<&[u8]>()));
    }

    #[test]
    fn serdes_visitor_of_a_vec_names_its_items() {
        use serde::de::{self, Deserialize, Deserializer, Visitor};
        struct Naming;
        impl<'de> Deserializer<'de> for Naming {
            type Error = de::value::Error;
            fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
                Err(de::Error::custom(type_name::<V>()))
            }
            serde::forward_to_deserialize_any! {
                bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
                unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
            }
        }
        let visitor = Vec::<u16>::deserialize(Naming).unwrap_err().to_string();
        assert_eq!(item_of_vec_visitor(&visitor), Some(VecItem::U16), "{visitor}");
    }

    #[test]
    fn a_flattened_field_can_tell() {
        struct Field(bool);
        impl Serialize for Field {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                assert_eq!(is_flattening::<S>(), self.0);
                to.serialize_unit()
            }
        }
        #[derive(Serialize)]
        struct Both {
            plain: Field,
            #[serde(flatten)]
            flat: Field,
        }
        crate::encode(&Both { plain: Field(false), flat: Field(true) }).unwrap();
    }
}
