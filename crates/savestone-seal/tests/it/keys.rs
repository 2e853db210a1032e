//! Keys as people keep them.

use savestone_disk::{Disk, SimDisk};
use savestone_seal::{BadKey, SealKey, Sealed};
use savestone_slots::Slots;

use crate::game::{read, sealed};

#[test]
fn a_key_file_gives_the_same_key_however_it_was_saved() {
    let (disk, hex) = (SimDisk::new(), "ab".repeat(32));
    sealed(&disk, 0xab).create("a", &[b"secret"]).unwrap();
    let marked = format!("\u{feff}{hex}\r\n");
    let files = [
        hex.clone().into_bytes(),
        format!("  {}\n\n", hex.to_uppercase()).into_bytes(),
        // `xxd -p` breaks its lines so.
        format!("{}\n{}\n", &hex[..60], &hex[60..]).into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ];
    for file in files {
        let disk = Sealed::new(disk.clone(), SealKey::from_hex(file).unwrap());
        assert_eq!(read(&disk, "a").unwrap(), b"secret");
    }
}

#[test]
fn anything_else_is_no_key() {
    for digits in [0, 32, 63, 65, 128] {
        assert_eq!(SealKey::from_hex("a".repeat(digits)).err(), Some(BadKey::Length(digits)));
    }
    assert_eq!(SealKey::from_hex([0xab; 32]).err(), Some(BadKey::NotHex));
    assert_eq!(SealKey::from_hex("correct horse").err(), Some(BadKey::NotHex));
}

#[test]
fn debug_output_does_not_depend_on_the_key() {
    let shown = |key| format!("{:?}", Slots::on(sealed(&SimDisk::new(), key)));
    assert_eq!(shown(1), shown(2));
}
