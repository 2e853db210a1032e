//! Packs whose checksums hold and whose lengths lie.

use savestone_store::pack::{self, Envelope, Frame, Level};
use savestone_store::{Damage, Details, Error, Part, Role, SaveFile};

use crate::{holding, label};

const MIB: u32 = 1 << 20;

fn forged(body: &[u8], body_bytes: u64, index: &[u8]) -> Vec<u8> {
    let envelope =
        Envelope::new(&label(Role::Save), &Details::default(), body_bytes, index).unwrap();
    [&envelope.head, body, &envelope.tail].concat()
}

/// `count` copies of a frame of `json`, each as `lie` describes it.
fn frames(json: &[u8], count: usize, lie: impl Fn(Frame) -> Frame) -> Vec<u8> {
    let (frame, stored) = pack::compress(json, Level::Quickest, None).unwrap();
    let body = stored.repeat(count);
    forged(&body, body.len() as u64, &postcard::to_stdvec(&vec![lie(frame); count]).unwrap())
}

/// Why `read` fails, which it must find out in a few MiB.
fn cheap_refusal<T, E>(read: impl FnOnce() -> Result<T, E>) -> E {
    let mut error = None;
    let allocated = allocation_counter::measure(|| error = read().err());
    assert!(allocated.bytes_max < u64::from(4 * MIB), "{allocated:?}");
    error.expect("it was not refused")
}

fn refusal(bytes: Vec<u8>) -> Error {
    let disk = holding(bytes);
    cheap_refusal(|| SaveFile::on(&disk, "pack")?.json())
}

#[test]
fn a_length_read_from_a_file_sets_no_memory_aside() {
    let honest = frames(b"1", 1, |frame| frame);
    let with_huge_size_at = |at: usize| {
        let mut bytes = honest.clone();
        bytes[at..at + 4].fill(0xff);
        bytes
    };
    // The body behind such a header is found from the index.
    let (disk, mut json) = (holding(with_huge_size_at(4)), None);
    let allocated = allocation_counter::measure(|| {
        json = SaveFile::on(&disk, "pack").and_then(|it| it.json()).ok()
    });
    assert!(allocated.bytes_max < u64::from(4 * MIB), "{allocated:?}");
    assert_eq!(json.as_deref(), Some("1"));
    for bytes in [
        with_huge_size_at(honest.len() - 8),
        forged(b"", 1 << 40, b"\0"),
        forged(b"", u64::MAX, b"\0"),
        forged(b"", 0, &postcard::to_stdvec(&u32::MAX).unwrap()),
        frames(b"1", 1, |frame| Frame { stored_bytes: u32::MAX, ..frame }),
        frames(b"1", 1, |frame| Frame { content_bytes: u32::MAX, ..frame }),
        frames(b"1", 1000, |frame| Frame { content_bytes: MIB, ..frame }),
    ] {
        let error = refusal(bytes);
        assert!(matches!(error, Error::Damaged(_)), "{error:?}");
    }
}

#[test]
fn a_frame_is_exactly_as_long_as_its_index_says() {
    let (frame, stored) = pack::compress(&vec![b'1'; 2 << 20], Level::Quick, None).unwrap();
    for content_bytes in [0, 1, MIB + 1, 2 * MIB - 1, 2 * MIB + 1, u32::MAX] {
        let lying = Frame { content_bytes, ..frame };
        assert_eq!(lying.decompress(&stored, None), Err(Damage::Malformed(Part::Body)));
    }
    let (frame, stored) = pack::compress(b"1", Level::Quick, None).unwrap();
    cheap_refusal(|| Frame { content_bytes: u32::MAX, ..frame }.decompress(&stored, None));
}

#[test]
fn a_frame_cannot_make_zstd_set_a_large_window_aside() {
    let json = vec![b'1'; 2 << 20];
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(27).unwrap();
    std::io::Write::write_all(&mut encoder, &json).unwrap();
    let stored = encoder.finish().unwrap();
    let stored_bytes = stored.len().try_into().unwrap();
    let frame = Frame { stored_bytes, content_bytes: 2 * MIB, crc: crc32fast::hash(&stored) };
    assert_eq!(frame.decompress(&stored, None).err(), Some(Damage::Malformed(Part::Body)));
}

#[test]
fn a_compression_bomb_is_refused_before_it_is_unpacked() {
    let error = refusal(frames(&vec![b' '; 1 << 20], 1025, |frame| frame));
    assert!(matches!(error, Error::Limit { name: "max_save_bytes", .. }), "{error:?}");
}

#[test]
fn content_that_is_not_text_is_invalid() {
    assert!(matches!(refusal(frames(b"\xff", 1, |frame| frame)), Error::Invalid(_)));
}
