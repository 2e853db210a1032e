//! Any text, read as records with steps and as the types that serde buffers. Whatever is accepted
//! must be written as canonical JSON that reads back to the same bytes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use savestone_fuzz::types::*;
use savestone_migrate::{Opaque, decode, encode};
use savestone_record::{Codec, Digest};
use serde::Serialize;
use serde::de::DeserializeOwned;

fuzz_target!(|json: &str| {
    comes_back::<Owner>(json);
    comes_back::<Pet>(json);
    comes_back::<Mood>(json);
    comes_back::<Plain>(json);
    comes_back::<Internal>(json);
    comes_back::<Adjacent>(json);
    comes_back::<Untagged>(json);
    comes_back::<Flattening>(json);
    comes_back::<Opaque>(json);
});

fn comes_back<T: Serialize + DeserializeOwned>(json: &str) {
    let name = std::any::type_name::<T>();
    let value = match decode::<T>(json) {
        Ok(value) => value,
        Err(fault) => return assert!(!fault.to_string().contains(char::is_control), "{fault:?}"),
    };
    // Steps and wrappers can take a value past the depth limit, and saving it is then refused.
    let Ok(written) = encode(&value) else { return };
    assert_eq!(Codec::default().compact(&written).as_ref(), Ok(&written), "{name}");
    let again = decode::<T>(&written).and_then(|value| encode(&value));
    assert_eq!(again.as_ref(), Ok(&written), "{name}");
    let bytes = Codec::default().encode_binary(&value).unwrap();
    assert_eq!(Codec::default().binary_to_json(&bytes), Ok(written), "{name}");
    reads_as_its_json::<T>(&bytes);
    // Most inputs are not a binary document, and this makes one with a single mistake.
    let (mut altered, hash) = (bytes, Digest::of(json.as_bytes()).to_bytes());
    let at = usize::from(u16::from_le_bytes([hash[0], hash[1]])) % altered.len();
    altered[at] = hash[2] % 48;
    reads_as_its_json::<T>(&altered);
}
