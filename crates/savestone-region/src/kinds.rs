//! The game's chunk types, with their rules, behind one interface.

use std::any::Any;
use std::sync::Arc;

use savestone_record::{Codec, Fault, FaultKind, Record};
use savestone_store::{Payload, Spelling, Versions, pipeline};

use crate::links::LinkSet;
use crate::{ChunkRules, Error, Key, Links, Options};

/// A type that can be a chunk: any record that is `Clone` and can be shared between threads. It is
/// cloned only when the game changes it while a background commit is still reading it.
pub trait Chunk: Record + Clone + Send + Sync + 'static {}

impl<T: Record + Clone + Send + Sync + 'static> Chunk for T {}

/// A chunk of any declared type.
pub(crate) type Value = Arc<dyn Any + Send + Sync>;

/// One declared type.
pub(crate) trait Kind: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn version(&self) -> u32;
    fn load(&self, codec: Codec, key: &Key, payload: &Payload) -> Result<Value, Fault>;
    /// Runs the steps, and none of the rules.
    fn decode(&self, codec: Codec, payload: &Payload) -> Result<Value, Fault>;
    fn encode(&self, codec: Codec, spelling: Spelling, value: &Value) -> Result<Payload, Fault>;
    fn links(&self, key: &Key, value: &Value) -> Result<LinkSet, Fault>;
    fn prove(&self, codec: Codec, value: &Value, payload: &Payload) -> Result<(), Fault>;
}

pub(crate) struct Typed<T>(Arc<dyn ChunkRules<T>>);

impl<T: Chunk> Typed<T> {
    pub(crate) fn load_typed(
        &self,
        codec: Codec,
        key: &Key,
        payload: &Payload,
    ) -> Result<T, Fault> {
        let chunk = pipeline::load(codec, payload, &self.0)?.state;
        self.links_typed(key, &chunk).map(|_| chunk)
    }

    pub(crate) fn normalise(&self, chunk: &mut T) -> Result<(), Fault> {
        self.0.normalise(chunk, T::VERSION)
    }

    fn links_typed(&self, key: &Key, chunk: &T) -> Result<Links, Fault> {
        let mut links = Links::default();
        self.0.links(key, chunk, &mut links).map_err(|fault| fault.in_record(T::KIND))?;
        Ok(links)
    }
}

pub(crate) fn downcast<T: Chunk>(value: &Value) -> Result<&T, Fault> {
    value.downcast_ref().ok_or_else(not_a::<T>)
}

pub(crate) fn not_a<T: Chunk>() -> Fault {
    Fault::new(FaultKind::WrongScope, format!("it does not hold a `{}`", T::KIND))
}

impl<T: Chunk> Kind for Typed<T> {
    fn name(&self) -> &'static str {
        T::KIND
    }

    fn version(&self) -> u32 {
        T::VERSION
    }

    fn load(&self, codec: Codec, key: &Key, payload: &Payload) -> Result<Value, Fault> {
        Ok(Arc::new(self.load_typed(codec, key, payload)?))
    }

    fn decode(&self, codec: Codec, payload: &Payload) -> Result<Value, Fault> {
        Ok(Arc::new(payload.decode::<T>(codec)?))
    }

    fn encode(&self, codec: Codec, spelling: Spelling, value: &Value) -> Result<Payload, Fault> {
        Payload::encode(codec, spelling, downcast::<T>(value)?)
    }

    fn links(&self, key: &Key, value: &Value) -> Result<LinkSet, Fault> {
        self.links_typed(key, downcast(value)?)?.finish()
    }

    fn prove(&self, codec: Codec, value: &Value, payload: &Payload) -> Result<(), Fault> {
        pipeline::prove(codec, downcast::<T>(value)?, payload, &self.0)
    }
}

/// The types that a world was opened with.
#[derive(Clone, Default)]
pub(crate) struct Kinds {
    /// A game has few kinds, so a list is searched instead of a map.
    declared: Vec<Arc<dyn Kind>>,
    parts: Option<Arc<dyn Fn() -> Versions + Send + Sync>>,
}

impl<Home> Options<Home> {
    /// Declares the versions of parts that are kept inside a chunk, as the Bevy plugin's components
    /// are. They count as those of chunk kinds do, so a header shows when a saved game is too new.
    #[doc(hidden)]
    pub fn with_part_versions(
        mut self,
        versions: impl Fn() -> Versions + Send + Sync + 'static,
    ) -> Self {
        self.kinds.parts = Some(Arc::new(versions));
        self
    }
}

impl Kinds {
    /// Declares `T`, in place of any other type of the same kind.
    pub(crate) fn declare<T: Chunk>(&mut self, rules: impl ChunkRules<T>) {
        self.declared.retain(|kind| kind.name() != T::KIND);
        self.declared.push(Arc::new(Typed::<T>(Arc::new(rules))));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    pub(crate) fn versions(&self) -> Versions {
        let mut versions = self.parts.as_ref().map(|parts| parts()).unwrap_or_default();
        versions.extend(self.declared.iter().map(|kind| (kind.name().to_owned(), kind.version())));
        versions
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Arc<dyn Kind>> {
        self.declared.iter().find(|kind| kind.name() == name)
    }

    pub(crate) fn of<T: Chunk>(&self) -> Result<(&Arc<dyn Kind>, &Typed<T>), Error> {
        let found = self
            .declared
            .iter()
            .find_map(|kind| Some((kind, (&**kind as &dyn Any).downcast_ref()?)));
        found.ok_or(Error::Undeclared(T::KIND))
    }
}
