//! The type of a chunk as a set of function pointers, so that the kit needs no type parameter for
//! it.

use savestone_record::encode;
use savestone_region::{Chunk, Error, Key, Stub, View, World};

use crate::Failure;
use crate::retired_ids::{self, ShowChunk};
use crate::root::Root;

/// One of [`WorldGame::KINDS`](crate::WorldGame::KINDS).
#[derive(Clone, Copy, Debug)]
pub struct ChunkKind {
    pub(crate) root: Root,
    /// A chunk's JSON as it is after a load.
    pub(crate) load: fn(&View, &Key) -> Result<Option<String>, Error>,
    pub(crate) show: ShowChunk,
    /// Loads a committed chunk, and hands it in again.
    pub(crate) rewrite: fn(&mut World, &Key) -> Result<(), Error>,
}

impl ChunkKind {
    /// The kind of `T`.
    pub const fn of<T: Chunk>() -> Self {
        Self {
            root: Root::of::<T>(),
            load: |view, key| {
                let json = view.read::<T>(key)?.map(|chunk| encode(&*chunk)).transpose();
                json.map_err(|fault| Error::Chunk { key: key.clone(), cause: fault.into() })
            },
            show: retired_ids::show_chunk::<T>,
            rewrite: |world, key| match world.view().read::<T>(key)? {
                Some(chunk) => world.put(key.clone(), chunk.into_inner()),
                None => Ok(()),
            },
        }
    }

    /// The chunks of `view`, each with its kind. Those imported without a type are left out.
    pub(crate) fn sort(kinds: &[Self], view: &View) -> Result<Vec<(Stub, Self)>, Failure> {
        let with_kind = |stub: Stub| {
            let name = stub.kind.clone()?;
            Some(match kinds.iter().find(|kind| kind.root.kind == name) {
                Some(kind) => Ok((stub, *kind)),
                None => Err(Failure::UnlistedKind { chunk: stub.key, kind: name }),
            })
        };
        view.stubs().into_iter().filter_map(with_kind).collect()
    }
}
