//! Using more than one core where there is enough work to repay it.

use std::cell::Cell;
use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::worker::STACK_BYTES;

/// Less work than this, in bytes of JSON, stays on the calling thread.
const WORTH_SPLITTING_BYTES: usize = 128 << 10;
/// A save should not take a large machine's every core from the game.
const MAX_THREADS: usize = 4;

thread_local! {
    static IS_OUR_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Our own thread pool, if `work_bytes` is worth splitting. Work in rayon's global pool would hold
/// up the game's frames.
fn pool(work_bytes: usize) -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        let cores = std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let builder = ThreadPoolBuilder::new().num_threads(cores.get().min(MAX_THREADS));
        let builder = builder.start_handler(|_| IS_OUR_THREAD.set(true));
        builder.stack_size(STACK_BYTES).thread_name(|_| "savestone".to_owned()).build().ok()
    };
    (work_bytes >= WORTH_SPLITTING_BYTES).then(|| POOL.get_or_init(start).as_ref())?
}

/// Whether this thread belongs to a rayon pool other than ours, as in the game's own `par_iter`.
///
/// Whenever such a thread waits for rayon, it runs another of the game's jobs meanwhile, and that
/// job may want a lock that the thread holds. So it does all of our work itself, and must hold no
/// lock of ours while it runs the game's code.
pub fn is_in_the_games_pool() -> bool {
    rayon::current_thread_index().is_some() && !IS_OUR_THREAD.get()
}

/// Maps `items`, keeping their order. `work_bytes` is about how much JSON they are in all.
pub fn map<T: Send, U: Send>(
    work_bytes: usize,
    items: Vec<T>,
    each: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    match pool(work_bytes).filter(|_| items.len() > 1) {
        Some(pool) if !is_in_the_games_pool() => {
            pool.install(|| items.into_par_iter().map(each).collect())
        }
        _ => items.into_iter().map(each).collect(),
    }
}

/// Runs `here` on the calling thread, and `elsewhere` on another at the same time.
pub fn join<A, B: Send>(
    work_bytes: usize,
    here: impl FnOnce() -> A,
    elsewhere: impl FnOnce() -> B + Send,
) -> (A, B) {
    let Some(pool) = pool(work_bytes).filter(|_| !is_in_the_games_pool()) else {
        return (here(), elsewhere());
    };
    let mut there = None;
    let here = pool.in_place_scope(|scope| {
        scope.spawn(|_| there = Some(elsewhere()));
        here()
    });
    (here, there.unwrap_or_else(|| unreachable!("a scope ends after what it spawned")))
}

/// Drops `value` on another thread, for when that is slow and nothing waits on it.
pub fn drop_elsewhere(value: impl Send + 'static) {
    if let Some(pool) = pool(WORTH_SPLITTING_BYTES) {
        pool.spawn(move || drop(value));
    }
}
