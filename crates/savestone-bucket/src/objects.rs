//! The objects under one prefix, and every request that is made for them.
//!
//! ```text
//! savestone-index             names the files, and holds the lease
//! savestone-files/<id>_<name> one file's bytes
//! savestone-clock             empty; it is written to ask the store for the time, and to test it
//! ```

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use object_store::{
    Error, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutPayload, UpdateVersion,
};
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::error::{failed, is_conflict, no_conditional_writes};
use crate::index::{self, Blob, Index};

const INDEX: &str = "savestone-index";
const FILES: &str = "savestone-files";
const CLOCK: &str = "savestone-clock";

/// How many reads run at once, each on a connection of its own. This is enough to fetch both ends
/// of all of a world's files.
const MAX_READS_AT_ONCE: usize = 256;

#[derive(Clone)]
pub(crate) struct Objects {
    store: Arc<dyn ObjectStore>,
    reads: Arc<Semaphore>,
    pub(crate) prefix: Path,
}

/// An index as the store has it.
pub(crate) struct Fetched {
    pub(crate) index: Index,
    pub(crate) version: UpdateVersion,
    /// On the store's clock.
    pub(crate) written_at_ms: u64,
}

impl Objects {
    pub(crate) fn new(store: Arc<dyn ObjectStore>, prefix: Path) -> Self {
        Self { store, reads: Semaphore::new(MAX_READS_AT_ONCE).into(), prefix }
    }

    /// The index, or `None` if nothing has ever been stored here.
    pub(crate) async fn index(&self) -> io::Result<Option<Fetched>> {
        if let Some(fetched) = self.index_if_there().await? {
            return Ok(Some(fetched));
        }
        let listed = self.store.list_with_delimiter(Some(&self.prefix)).await.map_err(failed)?;
        // Some tools stand in for a folder with an empty object of its name.
        let is_harmless =
            |it: &ObjectMeta| [&self.prefix, &self.path(CLOCK)].contains(&&it.location);
        let problem = if listed.common_prefixes.contains(&self.path(FILES)) {
            "the prefix holds saves, but its `savestone-index` is missing"
        } else if !listed.objects.iter().all(is_harmless) {
            "the prefix holds other objects and no `savestone-index`; saves need a prefix of their own"
        } else {
            return Ok(None);
        };
        // A first writer may have begun since.
        let fetched = self.index_if_there().await?;
        fetched.map(Some).ok_or_else(|| io::Error::new(ErrorKind::InvalidData, problem))
    }

    async fn index_if_there(&self) -> io::Result<Option<Fetched>> {
        let found = match self.store.get(&self.path(INDEX)).await {
            Err(Error::NotFound { .. }) => return Ok(None),
            found => found.map_err(failed)?,
        };
        if found.meta.size > index::MAX_BYTES {
            return Err(index::damaged());
        }
        let written_at_ms = written_at_ms(&found.meta);
        let version =
            UpdateVersion { e_tag: found.meta.e_tag.clone(), version: found.meta.version.clone() };
        let index = Index::parse(&found.bytes().await.map_err(failed)?)?;
        Ok(Some(Fetched { index, version, written_at_ms }))
    }

    /// Writes the index if the stored one is still `replacing`. After any error, even a conflict,
    /// the write may have landed: `object_store` repeats a request whose answer was a 5xx, and the
    /// second try then conflicts with the first.
    pub(crate) async fn write_index(
        &self,
        bytes: Vec<u8>,
        replacing: Option<UpdateVersion>,
    ) -> Result<UpdateVersion, Error> {
        let mode = replacing.map_or(PutMode::Create, PutMode::Update);
        self.store.put_opts(&self.path(INDEX), bytes.into(), mode.into()).await.map(Into::into)
    }

    /// Refuses a store that rejects conditional writes, or accepts them and ignores the condition.
    pub(crate) async fn check_conditional_writes(&self) -> io::Result<()> {
        let never_given =
            UpdateVersion { e_tag: Some("\"0-0\"".into()), version: Some("1".into()) };
        let (create, update) = (PutMode::Create, PutMode::Update(never_given));
        try_join(self.check_refuses(create), self.check_refuses(update)).await.map(drop)
    }

    async fn check_refuses(&self, mode: PutMode) -> io::Result<()> {
        // The first write may succeed because the object is not there yet.
        for _ in 0..2 {
            match self
                .store
                .put_opts(&self.path(CLOCK), PutPayload::new(), mode.clone().into())
                .await
            {
                Ok(_) => {}
                Err(error) if is_conflict(&error) => return Ok(()),
                Err(error) => return Err(failed(error)),
            }
        }
        Err(no_conditional_writes())
    }

    /// The time on the store's clock, which is the only one that servers compare times on.
    pub(crate) async fn now_ms(&self) -> io::Result<u64> {
        let clock = self.path(CLOCK);
        self.store.put(&clock, PutPayload::new()).await.map_err(failed)?;
        self.store.head(&clock).await.map(|meta| written_at_ms(&meta)).map_err(failed)
    }

    pub(crate) async fn write_blob(&self, blob: &Blob, bytes: Bytes) -> io::Result<()> {
        self.store.put(&self.blob_path(blob), bytes.into()).await.map(drop).map_err(failed)
    }

    /// The bytes in `range`, or `None` if the blob is gone.
    pub(crate) async fn read_blob(
        &self,
        blob: &Blob,
        range: Range<u64>,
    ) -> io::Result<Option<Bytes>> {
        let (path, _permit) = (self.blob_path(blob), self.reads.acquire().await);
        let options = GetOptions { range: Some(range.clone().into()), ..GetOptions::default() };
        match async { self.store.get_opts(&path, options).await?.bytes().await }.await {
            Ok(bytes) => Ok(Some(bytes)),
            Err(Error::NotFound { .. }) => Ok(None),
            // A range that starts past the end is an error like any other to `object_store`.
            Err(error) if error.to_string().to_ascii_lowercase().contains("range") => {
                match self.store.head(&path).await {
                    Ok(meta) if meta.size <= range.start => Ok(Some(Bytes::new())),
                    _ => Err(failed(error)),
                }
            }
            Err(error) => Err(failed(error)),
        }
    }

    /// Every blob, from all pages of the listing.
    pub(crate) async fn list_blobs(&self) -> io::Result<Vec<(Uuid, Path)>> {
        let all: Vec<_> =
            self.store.list(Some(&self.path(FILES))).try_collect().await.map_err(failed)?;
        let blob = |it: ObjectMeta| Some((Blob::id_in(it.location.filename()?)?, it.location));
        Ok(all.into_iter().filter_map(blob).collect())
    }

    /// What cannot be removed now is listed again by the next sweep.
    pub(crate) async fn remove_blobs(&self, paths: Vec<Path>) {
        self.store.delete_stream(stream::iter(paths).map(Ok).boxed()).count().await;
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.clone().join(name)
    }

    fn blob_path(&self, blob: &Blob) -> Path {
        self.path(FILES).join(blob.key())
    }
}

fn written_at_ms(meta: &ObjectMeta) -> u64 {
    meta.last_modified.timestamp_millis().try_into().unwrap_or(0)
}
