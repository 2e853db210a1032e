//! Declaring that a type is a content id, and how such a type makes itself known.
//!
//! A declared type serializes as its plain derive does. Only while [`marking`] runs does it wrap
//! itself in a newtype whose name holds its kind, which survives serde's buffers and trait objects.

use std::cell::Cell;

use serde::{Serialize, Serializer};

/// A type that [`content_id!`](crate::content_id) has declared.
pub trait ContentId {
    /// The kind under which the ledger and the catalog list these ids.
    const KIND: &'static str;
}

/// Declares that a struct is a content id of a kind, so that [`ContentIds`](crate::ledger::ContentIds)
/// finds it wherever it occurs.
///
/// Put the macro around the struct as it stands, with its derives of `Serialize` and `Deserialize`.
/// It must be stored as one string or one integer. No format writes or reads it any differently,
/// so declaring it needs no new version.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// savestone_migrate::content_id! {
///     kind = "block",
///     #[derive(Clone, Copy, Serialize, Deserialize)]
///     pub struct BlockId(pub u16);
/// }
/// assert_eq!(savestone_migrate::encode(&[BlockId(7)])?, "[7]");
/// # Ok::<(), savestone_migrate::Fault>(())
/// ```
#[macro_export]
macro_rules! content_id {
    (kind = $kind:literal, $(#[$attribute:meta])* $visibility:vis struct $name:ident $($body:tt)*) => {
        // With `remote`, the derives become inherent functions, which the traits below call.
        $(#[$attribute])*
        #[serde(remote = "Self")]
        $visibility struct $name $($body)*

        impl $crate::ledger::ContentId for $name {
            const KIND: &'static str = $kind;
        }

        impl $crate::__private::PlainId for $name {
            const MARK: &'static str = concat!("$savestone::Id::", $kind);

            #[inline]
            fn serialize_plain<S: $crate::__private::Serializer>(
                &self,
                serializer: S,
            ) -> ::core::result::Result<S::Ok, S::Error> {
                $name::serialize(self, serializer)
            }
        }

        impl $crate::__private::Serialize for $name {
            #[inline]
            fn serialize<S: $crate::__private::Serializer>(
                &self,
                serializer: S,
            ) -> ::core::result::Result<S::Ok, S::Error> {
                $crate::__private::serialize_id(self, serializer)
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            #[inline]
            fn deserialize<D: $crate::__private::Deserializer<'de>>(
                deserializer: D,
            ) -> ::core::result::Result<Self, D::Error> {
                $name::deserialize(deserializer)
            }
        }
    };
}

/// How [`PlainId::MARK`] starts. The macro repeats it, because `concat!` takes only literals.
const MARK_PREFIX: &str = "$savestone::Id::";

/// A declared type's plain derive.
pub trait PlainId {
    /// The newtype name that announces the id: a fixed prefix, and then its kind.
    const MARK: &'static str;

    /// The derived `Serialize`.
    ///
    /// # Errors
    /// The serializer's.
    fn serialize_plain<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
}

thread_local! {
    static IS_MARKING: Cell<bool> = const { Cell::new(false) };
}

/// A declared type's `Serialize`.
///
/// # Errors
/// The serializer's.
#[inline(always)]
pub fn serialize_id<T: PlainId, S: Serializer>(id: &T, serializer: S) -> Result<S::Ok, S::Error> {
    struct Plain<'a, T>(&'a T);
    impl<T: PlainId> Serialize for Plain<'_, T> {
        #[inline(always)]
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.0.serialize_plain(serializer)
        }
    }

    if is_marking() {
        serializer.serialize_newtype_struct(T::MARK, &Plain(id))
    } else {
        id.serialize_plain(serializer)
    }
}

#[inline]
fn is_marking() -> bool {
    IS_MARKING.get()
}

/// Runs `walk`, during which the ids that this thread serializes announce themselves.
pub(super) fn marking<T>(walk: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_MARKING.set(self.0);
        }
    }
    let _outer = Restore(IS_MARKING.replace(true));
    walk()
}

/// The kind of id that a newtype name announces, if it announces one.
#[inline(always)]
pub(super) fn marked_kind(newtype_name: &'static str) -> Option<&'static str> {
    newtype_name.strip_prefix(MARK_PREFIX)
}
