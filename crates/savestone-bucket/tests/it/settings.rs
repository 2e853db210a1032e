//! URLs and settings. No test here sends a request.
#![cfg(feature = "s3")]

use std::io::ErrorKind;

use savestone_bucket::Bucket;

use crate::mock::Mock;

const SETTINGS: [(&str, &str); 3] = [
    ("AWS_ENDPOINT", "http://me:hunter2@127.0.0.1"),
    ("aws_access_key_id", "hunter2"),
    ("secret_access_key", "hunter2"),
];

#[test]
fn a_bad_url_is_refused_and_never_quoted() {
    for (url, cause) in [
        ("s3://me:hunter2@saves/a", "credentials belong in the environment"),
        ("s3://hunter2@saves/a", "credentials belong in the environment"),
        ("s3://saves/a?token=hunter2", "credentials belong in the environment"),
        ("s3://me:hunter2/more@saves/a", "not a URL"),
        ("s3://me:123/hunter2@saves/a", "must be s3://"),
        ("hunter2", "not a URL"),
        ("", "not a URL"),
        ("s3:///hunter2", "must be s3://"),
        ("s3://saves/a//hunter2", "must be s3://"),
        ("file:///hunter2", "must be s3://"),
        ("memory:///hunter2", "must be s3://"),
        ("http://127.0.0.1/hunter2", "goes in AWS_ENDPOINT"),
    ] {
        let error = Bucket::open_with(url, SETTINGS).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains(cause), "{url}: {error}");
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[test]
fn a_bad_setting_is_refused_and_never_quoted() {
    for (setting, cause) in [
        (("hunter2", "endpoint"), "setting number 4"),
        (("aws_skip_signature", "my hunter2"), "boolean"),
    ] {
        let error =
            Bucket::open_with("s3://saves", SETTINGS.into_iter().chain([setting])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[test]
fn debug_shows_only_the_prefix() {
    let opened = Bucket::open_with("s3://saves/worlds/42/", SETTINGS).unwrap();
    assert_eq!(format!("{opened:?}"), r#"Bucket { prefix: "worlds/42", .. }"#);
    let bucket = Mock::default().bucket();
    let shown = format!("{:?} {:?}", bucket.reserve().unwrap(), crate::game::options(&bucket));
    assert!(shown.contains("saves") && !shown.contains("hunter2"), "{shown}");
}
