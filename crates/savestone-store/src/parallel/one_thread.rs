//! The same functions as on other systems, for a browser, where all work stays on the calling
//! thread.

/// Whether this thread belongs to a rayon pool other than ours, which it never does here.
pub fn is_in_the_games_pool() -> bool {
    false
}

/// Maps `items`, keeping their order.
pub fn map<T: Send, U: Send>(
    _work_bytes: usize,
    items: Vec<T>,
    each: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    items.into_iter().map(each).collect()
}

/// Runs `here`, and then `elsewhere`.
pub fn join<A, B: Send>(
    _work_bytes: usize,
    here: impl FnOnce() -> A,
    elsewhere: impl FnOnce() -> B + Send,
) -> (A, B) {
    (here(), elsewhere())
}

/// Drops `value`.
pub fn drop_elsewhere(value: impl Send + 'static) {
    drop(value);
}
