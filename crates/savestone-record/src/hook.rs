//! How a `#[record]` type and our codec find each other through serde. Not public API.
//!
//! A record asks whether the format is ours, which its error type tells even through serde's
//! buffering. If it is not, the record is its plain derive. If it is, the record offers its
//! [`Descriptor`] and calls the newtype method with the name [`RECORD`], where the codec takes it.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use bumpalo::Bump;
use serde::de::{DeserializeOwned, DeserializeSeed, Visitor};
use serde::{Deserializer, Serialize, Serializer, de, ser};

pub use crate::body::{Body, Member};
use crate::decode::{Decoder, encode_again_if_buffered};
use crate::encode::Encoder;
use crate::{Fault, FaultKind, Opaque, assumptions, context};

/// The newtype name that announces a record.
pub const RECORD: &str = "$savestone::Record";
/// The newtype name that announces an [`Opaque`].
pub const OPAQUE: &str = "$savestone::Opaque";
/// As [`OPAQUE`], for a member of an object that may be sorted among the others.
pub(crate) const OPAQUE_FIELD: &str = "$savestone::OpaqueField";
/// The newtype name that asks for a value's text as it stands. Whoever asks has to check it.
pub const EXCERPT: &str = "$savestone::Excerpt";

/// What the codec needs to know about a record type.
#[derive(Debug)]
pub struct Descriptor {
    /// See [`Record::KIND`](crate::Record::KIND).
    pub kind: &'static str,
    /// See [`Record::VERSION`](crate::Record::VERSION).
    pub version: u32,
    /// See [`Record::OLDEST`](crate::Record::OLDEST).
    pub oldest: u32,
    /// Where the tag goes.
    pub layout: Layout,
    /// Runs the step from the given version to the next.
    pub step: fn(&mut Body<'_>, u32) -> Result<(), Fault>,
    /// [`resave`] for the record's type, by which the decoder finds out what a load would lose.
    pub resave: fn(Resave<'_, '_>) -> Result<(), Fault>,
    /// The `tag` of an internally or adjacently tagged enum.
    pub enum_tag: Option<&'static str>,
    /// The `content` of an adjacently tagged enum.
    pub enum_content: Option<&'static str>,
    /// The crate whose `#[record]` this is, for the test kit to print a step that compiles.
    pub library: &'static str,
    /// The source text of each step, for the test kit to print the attribute with one more.
    pub step_sources: &'static [&'static str],
}

/// Where a record's version tag goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Before the fields of a struct: `{"$v":2,"hp":5}`.
    Inline,
    /// Around anything else: `{"$v":2,"$":…}`.
    Wrapped,
}

/// A record's plain derive, which knows nothing of versions.
pub trait Plain: Serialize + DeserializeOwned {
    /// The record's kind, versions and steps.
    const DESCRIPTOR: &'static Descriptor;

    /// The derived `Serialize`.
    ///
    /// # Errors
    /// The serializer's.
    fn serialize_plain<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;

    /// The derived `Deserialize`.
    ///
    /// # Errors
    /// The deserializer's.
    fn deserialize_plain<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;

    /// The derived `Deserialize` as our codec calls it. In an internally tagged or untagged enum,
    /// where the codec cannot see them, it refuses a variant's unknown fields.
    ///
    /// # Errors
    /// The deserializer's.
    #[inline(always)]
    fn deserialize_strict<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize_plain(deserializer)
    }

    /// The derived `Deserialize` without the attributes that make serde buffer, so that the test
    /// kit sees every part. An enum is externally tagged, an untagged variant is named
    /// `(untagged 0)`, and a flattened field is named `(flattened 0)`.
    ///
    /// # Errors
    /// The deserializer's.
    fn deserialize_unbuffered<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::deserialize_plain(from)
    }
}

/// JSON text that the test kit hands to one part of a type, for which it has only a seed.
#[derive(Debug)]
pub struct SeedInput {
    json: String,
    arena: Bump,
}

impl SeedInput {
    /// Holds `json`, which is not checked until it is read.
    pub fn new(json: String) -> Self {
        Self { json, arena: Bump::new() }
    }

    /// Decodes the text as a load would.
    ///
    /// # Errors
    /// As [`decode`](crate::decode()).
    pub fn read<'a, S: DeserializeSeed<'a>>(&'a self, seed: S) -> Result<S::Value, Fault> {
        let depth = crate::Codec::DEFAULT_MAX_DEPTH;
        let mut decoder = Decoder::new(&self.json, &self.arena, depth, Records::Allowed);
        context::scoped(|| seed.deserialize(&mut decoder))
    }
}

impl Descriptor {
    /// Checks that steps lead from the stored `version` to `target`.
    pub(crate) fn check_steps(&self, version: u32, target: u32) -> Result<(), Fault> {
        let Self { version: newest, oldest, .. } = *self;
        if version > newest {
            return Err(crate::forms::too_new(version, newest));
        }
        let (kind, message) = if version < oldest {
            let message =
                format!("version {version} is older than this build reads, from {oldest} on");
            (FaultKind::TooOld, message)
        } else if !(version..=newest).contains(&target) {
            let message = format!("asked for version {target} of {newest}, and it is at {version}");
            (FaultKind::Step, message)
        } else {
            return Ok(());
        };
        Err(Fault::new(kind, message))
    }
}

/// Whether record types may pass. In a step they may not, since they change with the game.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Records {
    #[default]
    Allowed,
    Refused,
}

impl Records {
    #[inline(always)]
    pub(crate) fn check_allowed(self, record: &Descriptor) -> Result<(), Fault> {
        #[cold]
        fn refusal(kind: &str) -> Fault {
            let message = format!(
                "a step cannot use today's `{kind}` type: use `child`, `children` or `create` at \
                 an exact version"
            );
            Fault::new(FaultKind::Step, message)
        }
        if self == Self::Allowed { Ok(()) } else { Err(refusal(record.kind)) }
    }
}

/// Takes the descriptor of the record that has just announced itself.
#[inline(always)]
pub fn take() -> Option<&'static Descriptor> {
    context::ANNOUNCED.take()
}

/// Whether a format with the error type `E` is ours. erased-serde hides the error type, as it does
/// for trait objects, so there it counts that our codec is running.
#[inline(always)]
pub(crate) fn is_ours<E>() -> bool {
    typeid::of::<E>() == typeid::of::<Fault>()
        || (assumptions::is_erased_error::<E>() && context::is_running())
}

/// Whether `S` is our encoder itself, and not one of serde's adapters in front of it.
#[inline(always)]
pub(crate) fn is_direct<S>() -> bool {
    typeid::of::<S>() == typeid::of::<&mut Encoder>()
}

/// A record's `Serialize`.
///
/// # Errors
/// The serializer's, and a refusal if the record is flattened.
#[inline(always)]
pub fn serialize<T: Plain, S: Serializer>(record: &T, serializer: S) -> Result<S::Ok, S::Error> {
    struct Body<'a, T>(&'a T);
    impl<T: Plain> Serialize for Body<'_, T> {
        #[inline(always)]
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.0.serialize_plain(serializer)
        }
    }

    if is_direct::<S>() {
        context::ANNOUNCED.set(Some(T::DESCRIPTOR));
        serializer.serialize_newtype_struct(RECORD, &Body(record))
    } else if !is_ours::<S::Error>() {
        record.serialize_plain(serializer)
    } else if assumptions::is_flattening::<S>() {
        Err(ser::Error::custom(format_args!(
            "the record `{}` cannot be flattened, since its version needs an object of its own: \
             remove `#[serde(flatten)]`",
            T::DESCRIPTOR.kind
        )))
    } else {
        Opaque::encode(record).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// Writes a field that serde spreads into the object around it: a flattened one, or the content of
/// an internally tagged variant. serde's adapter would hide from the encoder that it is a hash map.
///
/// # Errors
/// The serializer's.
#[inline]
pub fn serialize_spread<T: Serialize, S: Serializer>(field: &T, to: S) -> Result<S::Ok, S::Error> {
    let name = type_name::<T>();
    if is_ours::<S::Error>()
        && (assumptions::is_hash_table(name) || assumptions::is_json_object(name))
    {
        // If this fails, the plain call below meets the same fault, and reports its whole path.
        if let Some(sorted) = Opaque::encode(field).ok().filter(|it| it.json().is_plain_object()) {
            return sorted.serialize(to);
        }
    }
    field.serialize(to)
}

/// A record's `Deserialize`.
///
/// # Errors
/// The deserializer's, and the faults of versions and steps.
#[inline(always)]
pub fn deserialize<'de, T: Plain, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    if !is_ours::<D::Error>() {
        return T::deserialize_plain(deserializer);
    }
    context::ANNOUNCED.set(Some(T::DESCRIPTOR));
    deserializer.deserialize_newtype_struct(RECORD, RecordVisitor(PhantomData))
}

struct RecordVisitor<T>(PhantomData<T>);

impl<'de, T: Plain> Visitor<'de> for RecordVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the record `{}`", T::DESCRIPTOR.kind)
    }

    #[inline(always)]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, body: D) -> Result<T, D::Error> {
        // The decoder takes each announcement that it sees. If this one is still there, the values
        // come from serde's buffer instead.
        if take().is_some() {
            return buffered(body);
        }
        let record = T::deserialize_strict(body);
        if let Ok(record) = &record {
            encode_again_if_buffered(record);
        }
        record
    }

    /// The test kit's deserializer calls this, to trace the record's fields. The decoder never does.
    fn visit_some<D: Deserializer<'de>>(self, body: D) -> Result<T, D::Error> {
        T::deserialize_unbuffered(body)
    }
}

/// Turns a buffered record back into text, and reads that like any other.
#[cold]
fn buffered<'de, T: Plain, D: Deserializer<'de>>(buffer: D) -> Result<T, D::Error> {
    let mut record = None;
    read_buffered(buffer, &mut read_into(&mut record))?;
    record.ok_or_else(|| de::Error::custom(unread()))
}

/// Reads a record from a text of its own. It is kept small, since it is compiled for each type.
fn read_into<T: Plain>(
    record: &mut Option<T>,
) -> impl FnMut(&mut Decoder<'_>) -> Result<(), Fault> {
    |decoder| {
        *record = Some(decoder.whole()?);
        Ok(())
    }
}

fn read_buffered<'de, D: Deserializer<'de>>(
    buffer: D,
    read: &mut dyn FnMut(&mut Decoder<'_>) -> Result<(), Fault>,
) -> Result<(), D::Error> {
    let opaque = Opaque::capture(buffer)?;
    let json = opaque.json().text();
    // The decoder that filled the buffer has already bounded the depth.
    let mut read = |strictness| {
        read(
            &mut Decoder::new(json, &Bump::new(), u32::MAX, Records::Allowed)
                .with_strictness(strictness),
        )
    };
    context::buffered(json, &mut read).map_err(de::Error::custom)
}

/// The fault for a reader that returned `Ok` without storing its value. None of ours does that.
#[cold]
pub(crate) fn unread() -> Fault {
    Fault::new(FaultKind::Shape, "nothing was read")
}

/// A load and a save of one record on trial: see [`Descriptor::resave`].
pub struct Resave<'r, 'a> {
    pub(crate) decoder: &'r mut Decoder<'a>,
    pub(crate) encoder: &'r mut Encoder,
}

impl fmt::Debug for Resave<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resave").finish_non_exhaustive()
    }
}

/// Reads a `T` and writes it again.
///
/// # Errors
/// When either fails.
#[cold]
pub fn resave<T: Plain>(trial: Resave<'_, '_>) -> Result<(), Fault> {
    trial.encoder.value_out_of_line(&trial.decoder.whole::<T>()?)
}
