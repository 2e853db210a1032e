//! A store in memory that fails as it is told to, and whose clock can be put forward.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fmt, iter};

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, TryStreamExt};
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta,
    ObjectStore, ObjectStoreExt, PutMode, PutMultipartOptions, PutOptions, PutPayload, PutResult,
    Result,
};
use parking_lot::Mutex;
use savestone_bucket::Bucket;
use tokio::sync::Barrier;

/// So long that no renewal gets in a test's way.
pub(crate) const LEASE: Duration = Duration::from_secs(600);
pub(crate) const INDEX: &str = "saves/savestone-index";
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The store. Each [`Link`] is one server's way to it.
#[derive(Clone, Default)]
pub(crate) struct Mock {
    objects: Arc<InMemory>,
    clock: Arc<Mutex<Clock>>,
}

/// It stands still, decades behind this machine's, until a test moves it.
#[derive(Default)]
struct Clock {
    now: Duration,
    written_at: HashMap<Path, Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Request {
    ReadIndex,
    WriteIndex,
    ReadBlob,
    WriteBlob,
    Other,
    /// No request: it marks in the log that one was waited for in vain.
    TimedOut,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// The request never arrives.
    Dropped,
    /// It is not answered, unless the test waits for it so long that it has failed.
    Stuck,
    /// It is carried out, and the answer times out.
    AnswerLost,
    /// It is carried out, and then sent again, as `object_store` does after a 5xx.
    Repeated,
    /// A conditional write is taken for a plain one.
    ConditionIgnored,
    ConditionUnsupported,
}

type Script = Box<dyn FnMut(Request) -> Option<Fault> + Send>;

#[derive(Default)]
pub(crate) struct Link {
    mock: Mock,
    script: Mutex<Option<Script>>,
    log: Mutex<Vec<Request>>,
    /// The round that each of the coming requests has to be part of, the next one last.
    rounds: Mutex<Vec<Arc<Barrier>>>,
}

impl Mock {
    pub(crate) fn link(&self) -> Arc<Link> {
        Arc::new(Link { mock: self.clone(), ..Link::default() })
    }

    /// The saves as a server that has just started sees them.
    pub(crate) fn bucket(&self) -> Bucket {
        self.link().bucket()
    }

    pub(crate) fn pass(&self, time: Duration) {
        self.clock.lock().now += time;
    }

    pub(crate) fn let_leases_lapse(&self) {
        self.pass(LEASE + Duration::from_secs(1));
    }

    pub(crate) fn keys(&self) -> Vec<String> {
        let all: Vec<_> = at_once(self.objects.list(None).try_collect());
        all.into_iter().map(|it| it.location.into()).collect()
    }

    pub(crate) fn blobs(&self) -> Vec<String> {
        self.keys().into_iter().filter(|key| key.contains("savestone-files")).collect()
    }

    pub(crate) fn get(&self, key: &str) -> Vec<u8> {
        at_once(at_once(self.objects.get(&key.into())).bytes()).into()
    }

    pub(crate) fn put(&self, key: &str, bytes: &[u8]) {
        at_once(self.objects.put(&key.into(), bytes.to_vec().into()));
    }

    pub(crate) fn delete(&self, key: &str) {
        at_once(self.objects.delete(&key.into()));
    }

    /// When the index was last written, on the store's clock.
    pub(crate) fn index_age(&self) -> Duration {
        let clock = self.clock.lock();
        clock.now - clock.written_at[&INDEX.into()]
    }

    fn write(&self, path: &Path, bytes: PutPayload, options: PutOptions) -> Result<PutResult> {
        let mut clock = self.clock.lock();
        let result = self.objects.put_opts(path, bytes, options).now_or_never().unwrap()?;
        let now = clock.now;
        clock.written_at.insert(path.clone(), now);
        Ok(result)
    }

    fn read(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        let clock = self.clock.lock();
        let mut found = self.objects.get_opts(path, options).now_or_never().unwrap()?;
        let written_at = clock.written_at.get(path).copied().unwrap_or_default();
        found.meta.last_modified = (SystemTime::UNIX_EPOCH + written_at).into();
        Ok(found)
    }
}

fn at_once<T>(request: impl Future<Output = Result<T>>) -> T {
    request.now_or_never().unwrap().unwrap()
}

impl Link {
    pub(crate) fn bucket(self: &Arc<Self>) -> Bucket {
        Bucket::on(self.clone(), "saves").unwrap().with_lease(LEASE).with_cache_bytes(64 << 20)
    }

    /// From now on, `script` decides what becomes of each request.
    pub(crate) fn follow(&self, script: impl FnMut(Request) -> Option<Fault> + Send + 'static) {
        *self.script.lock() = Some(Box::new(script));
    }

    pub(crate) fn fail_once(&self, request: Request, fault: Fault) {
        let mut fault = Some(fault);
        self.follow(move |it| fault.take_if(|_| it == request));
    }

    pub(crate) fn cut(&self) {
        self.follow(|_| Some(Fault::Dropped));
    }

    pub(crate) fn mend(&self) {
        self.follow(|_| None);
    }

    /// The requests since the last call.
    pub(crate) fn take_log(&self) -> Vec<Request> {
        std::mem::take(&mut self.log.lock())
    }

    /// Runs `work`, which must make exactly these numbers of requests, in as many round trips. No
    /// request is answered until all of its round have been sent.
    #[track_caller]
    pub(crate) fn in_rounds<T>(&self, sizes: &[usize], work: impl FnOnce() -> T) -> T {
        let round = |&size: &usize| iter::repeat_n(Arc::new(Barrier::new(size)), size);
        *self.rounds.lock() = sizes.iter().rev().flat_map(round).collect();
        self.take_log();
        let result = work();
        let log = self.take_log();
        assert_eq!(log.len(), sizes.iter().sum::<usize>(), "{log:?}");
        result
    }

    async fn send(&self, request: Request) -> Result<Option<Fault>> {
        self.log.lock().push(request);
        let round = self.rounds.lock().pop();
        if let Some(round) = round
            && tokio::time::timeout(PATIENCE, round.wait()).await.is_err()
        {
            self.log.lock().push(Request::TimedOut);
            self.rounds.lock().clear();
        }
        let fault = self.script.lock().as_mut().and_then(|script| script(request));
        match fault {
            Some(Fault::Stuck) => {
                tokio::time::sleep(PATIENCE).await;
                self.log.lock().push(Request::TimedOut);
                self.mend();
                Ok(None)
            }
            Some(Fault::Dropped) => Err(timeout()),
            fault => Ok(fault),
        }
    }
}

/// It quotes a credential, as a real store's error can.
fn timeout() -> Error {
    let text = "PUT https://me:hunter2@store/ operation timed out <AWSAccessKeyId>hunter2";
    Error::Generic { store: "mock", source: text.into() }
}

fn kind(path: &Path, index: Request, blob: Request) -> Request {
    match path.as_ref() {
        key if key.ends_with("savestone-index") => index,
        key if key.contains("savestone-files") => blob,
        _ => Request::Other,
    }
}

#[async_trait]
impl ObjectStore for Link {
    async fn put_opts(
        &self,
        path: &Path,
        bytes: PutPayload,
        options: PutOptions,
    ) -> Result<PutResult> {
        let fault = self.send(kind(path, Request::WriteIndex, Request::WriteBlob)).await?;
        let write = || self.mock.write(path, bytes.clone(), options.clone());
        match fault {
            Some(Fault::AnswerLost) => write().and(Err(timeout())),
            Some(Fault::Repeated) => write().and_then(|_| write()),
            Some(Fault::ConditionIgnored) => self.mock.write(path, bytes, PutOptions::default()),
            Some(Fault::ConditionUnsupported) if options.mode != PutMode::Overwrite => {
                Err(Error::NotImplemented { operation: "put".into(), implementer: "mock".into() })
            }
            _ => write(),
        }
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        match self.send(kind(path, Request::ReadIndex, Request::ReadBlob)).await? {
            Some(Fault::AnswerLost) => Err(timeout()),
            _ => self.mock.read(path, options),
        }
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.send(Request::Other).await?;
        self.mock.objects.list_with_delimiter(prefix).await
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.mock.objects.list(prefix)
    }

    fn delete_stream(
        &self,
        paths: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        self.mock.objects.delete_stream(paths)
    }

    async fn put_multipart_opts(
        &self,
        _: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        unreachable!("a killed multipart upload would leave parts that no listing shows")
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        unreachable!("a blob is never copied")
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a link with the password hunter2")
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
