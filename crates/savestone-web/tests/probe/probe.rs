//! What the browser tests in `xtask/web` call, for whatever the example's page does not reach.

#[cfg(target_family = "wasm")]
mod cave;
#[cfg(target_family = "wasm")]
mod exports;

fn main() {}
