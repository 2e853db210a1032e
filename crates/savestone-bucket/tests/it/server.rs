//! Tests against a real S3 server on loopback, which `cargo xtask bucket` starts.

mod processes;

use std::sync::Barrier;
use std::{env, thread};

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{ObjectStore, ObjectStoreExt};
use savestone_bucket::Bucket;
use savestone_disk::{Disk, check_contract};
use savestone_region::{Error, StoreError};
use savestone_slots::Slots;

use crate::game::{Field, fill, open, options, play, saved_turn, stored_turn, turn_of};

/// With these set, `object_store` has no reason to ask any other host for anything.
fn settings() -> Vec<(&'static str, String)> {
    let given = |name| env::var(name).expect("run this through `cargo xtask bucket`");
    let port: u16 = given("SAVESTONE_TEST_S3_PORT").parse().unwrap();
    vec![
        ("AWS_ENDPOINT", format!("http://127.0.0.1:{port}")),
        ("AWS_ALLOW_HTTP", "true".to_owned()),
        ("AWS_ACCESS_KEY_ID", given("SAVESTONE_TEST_S3_USER")),
        ("AWS_SECRET_ACCESS_KEY", given("SAVESTONE_TEST_S3_PASSWORD")),
    ]
}

fn bucket(prefix: &str) -> Bucket {
    Bucket::open_with(&format!("s3://saves/{prefix}"), settings())
        .unwrap()
        .with_cache_bytes(1 << 24)
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn the_contract_holds() {
    check_contract(&bucket("contract")).unwrap();
    check_contract(&bucket("uncached").child("50% #1 存档+").unwrap().with_cache_bytes(0)).unwrap();
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn slots_and_worlds_come_back() {
    Slots::on(bucket("slots")).save("hero", &Field::of(1, 0, 1_000_000)).unwrap();
    assert_eq!(saved_turn(&bucket("slots").read_only()), 1);

    let mut world = open(&bucket("world"));
    fill(&mut world, 0, 0..1000, 2000);
    play(&mut world, 1).unwrap();
    let (view, _) = options(&bucket("world").read_only()).view().unwrap();
    assert!(view.verify().is_empty());
    assert_eq!(view.digest(), world.view().digest());
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn racing_writers_never_commit_on_one_parent() {
    const WRITERS: usize = 4;
    const RACES: usize = 25;
    let start = Barrier::new(WRITERS);
    let race = |bucket: &Bucket| {
        start.wait();
        let mut world = match options(bucket).open() {
            Err(Error::Store(StoreError::Locked)) => return Ok(None),
            opened => opened?.0,
        };
        let turn = world.view().generation().map_or(0, |_| turn_of(&world.view())) + 1;
        play(&mut world, turn).map(|()| Some(turn))
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let buckets = [(); WRITERS].map(|()| bucket("race"));
        let writers = buckets.map(|it| scope.spawn(move || [(); RACES].map(|()| race(&it))));
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let mut turns = Vec::from_iter(outcomes.into_iter().filter_map(Result::unwrap));
    turns.sort_unstable();
    assert!(turns.len() >= RACES, "{turns:?}");
    assert_eq!(turns, Vec::from_iter(1..=stored_turn(&bucket("race"))));
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn a_sweep_reads_every_page_of_a_listing() {
    const MORE_THAN_A_PAGE: usize = 1010;
    let url = "s3://saves".parse().unwrap();
    let (store, _) = object_store::parse_url_opts(&url, settings()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let index_bytes = || {
        let path = "pages/savestone-index".into();
        usize::try_from(runtime.block_on(store.head(&path)).unwrap().size).unwrap()
    };
    drop(bucket("pages").lock("lock").unwrap());
    let orphan = async |number| {
        store.put(&format!("pages/savestone-files/{number:032}_orphan").into(), "".into()).await
    };
    let orphans = stream::iter(0..MORE_THAN_A_PAGE).map(orphan).buffer_unordered(8);
    runtime.block_on(orphans.try_collect::<Vec<_>>()).unwrap();

    // The first sweep condemns them, which puts each one's id and its length in the index.
    let before = index_bytes();
    drop(bucket("pages").lock("lock").unwrap());
    assert!(index_bytes() >= before + 17 * MORE_THAN_A_PAGE);
    assert_eq!(runtime.block_on(store.list(Some(&"pages".into())).count()), MORE_THAN_A_PAGE + 2);
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn errors_name_their_cause_and_no_credential() {
    let secret = |name| (name, "hunter2".to_owned());
    for (url, change, cause) in [
        (
            "s3://saves/a",
            secret("AWS_SECRET_ACCESS_KEY"),
            "credentials (403 SignatureDoesNotMatch)",
        ),
        ("s3://saves/a", secret("AWS_ACCESS_KEY_ID"), "credentials (403 InvalidAccessKeyId)"),
        ("s3://saves/a", secret("AWS_SESSION_TOKEN"), "credentials (403"),
        ("s3://saves/a", ("AWS_ALLOW_HTTP", "false".to_owned()), "`allow_http`"),
        (
            "s3://saves/a",
            ("AWS_CONDITIONAL_PUT", "disabled".to_owned()),
            "lacks conditional writes",
        ),
        ("s3://absent/a", ("AWS_REGION", "us-east-1".to_owned()), "NoSuchBucket"),
    ] {
        let bucket = Bucket::open_with(url, settings().into_iter().chain([change])).unwrap();
        let error = options(&bucket).open().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        let shown = format!("{error:?} {bucket:?}");
        let secrets = settings().split_off(2).into_iter().chain([secret("")]);
        secrets.for_each(|(_, secret)| assert!(!shown.contains(&secret), "{shown}"));
    }
}
