//! Each page of the manual, as a module whose documentation `cargo test` runs. The two pages that
//! need other people's crates are run by `game-types`.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $module {}
    )*};
}

pages! {
    readme: "README.md",
    adopting: "docs/adopting.md",
    buckets: "docs/buckets.md",
    changing_state: "docs/changing-state.md",
    crash_tests: "docs/crash-tests.md",
    getting_started: "docs/getting-started.md",
    load_menu: "docs/load-menu.md",
    mods: "docs/mods.md",
    rules: "docs/rules.md",
    saved_worlds: "docs/saved-worlds.md",
    sealing: "docs/sealing.md",
    testing: "docs/testing.md",
    voxel_game: "docs/voxel-game.md",
    web: "docs/web.md",
    worlds: "docs/worlds.md",
    worlds_in_place: "docs/worlds-in-place.md",
}
