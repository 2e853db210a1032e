//! The one tokio runtime on which every bucket in the process makes its requests.
//!
//! A caller waits on a plain channel and never enters this runtime, so it may be inside another.

use std::io;
use std::sync::{LazyLock, mpsc};

use tokio::runtime::{Builder, Runtime};

/// The threads only sign, copy and wait.
const MAX_THREADS: usize = 4;

static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_name("savestone-bucket")
        .enable_all()
        .build()
});

/// Starts `work`. If the system has no thread for it, it is dropped.
pub(crate) fn spawn(work: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = &*RUNTIME {
        runtime.spawn(work);
    }
}

/// Runs `work`, and blocks until it is done.
pub(crate) fn wait<T: Send + 'static>(
    work: impl Future<Output = io::Result<T>> + Send + 'static,
) -> io::Result<T> {
    let (sender, receiver) = mpsc::sync_channel(1);
    spawn(async move { drop(sender.send(work.await)) });
    receiver.recv().unwrap_or_else(|_| Err(abandoned()))
}

/// The error of work that panicked, or never started.
pub(crate) fn abandoned() -> io::Error {
    io::Error::other("the request to the bucket could not be made; check the bucket's settings")
}
