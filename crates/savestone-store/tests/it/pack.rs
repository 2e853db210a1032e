//! Packs as they are written, and as damage leaves them.

use savestone_disk::SimDisk;
use savestone_store::pack::{self, Dictionary, Envelope, Index, Level};
use savestone_store::{Details, Document, Error, Header, Role, SaveFile};

use crate::{file, holding, label};

fn written(json: &str, details: &Details) -> Vec<u8> {
    let disk = SimDisk::new();
    let document = Document::compress(json).unwrap();
    document.stage(&disk, "pack", label(Role::Save), details).unwrap().publish().unwrap();
    disk.get("pack").unwrap()
}

fn read(bytes: Vec<u8>) -> Result<(String, Details), Error> {
    let save = SaveFile::on(&holding(bytes), "pack")?;
    Ok((save.json()?, save.details()?))
}

fn flips(good: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..good.len() * 8).map(|bit| {
        let mut bytes = good.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    })
}

#[test]
fn a_document_of_any_length_comes_back_and_is_plain_zstd() {
    let mut random = fastrand::Rng::with_seed(1);
    // Three bytes each, so that frames end inside a character.
    let varied = String::from_iter((0..400_000).map(|_| random.char('一'..='龥')));
    let long_title = Details::titled("t".repeat(5000));
    for json in ["1".into(), "1".repeat(1 << 20), "1".repeat((3 << 20) + 1), varied] {
        let bytes = written(&json, &long_title);
        assert!(zstd::decode_all(&*bytes).unwrap() == json.as_bytes());
        assert!(read(bytes).unwrap() == (json, long_title.clone()));
    }
}

#[test]
fn each_truncation_and_each_flipped_bit_is_damage_and_nothing_else() {
    let details = Details::titled("Mill").with_summary(&12).unwrap().with_thumbnail(*b"png");
    let good = written(r#"{"gold":120,"pets":[1,1,1,1,1,1,1,1,1,1,1,1,1,1]}"#, &details);
    for bytes in (0..good.len()).map(|len| good[..len].to_vec()).chain(flips(&good)) {
        let result = read(bytes);
        assert!(matches!(result, Err(Error::Damaged(_))), "{result:?}");
    }
}

#[test]
fn no_flipped_bit_loses_the_index_of_a_worlds_pack() {
    let Envelope { head, tail } =
        Envelope::new(&label(Role::Generation), &Details::default(), 0, b"index").unwrap();
    let good = [head, tail].concat();
    for bytes in flips(&good) {
        let file = file(bytes);
        let spare = |_| Index::read_spare(&*file, &Header::read(&*file)?);
        assert_eq!(Index::read(&*file).or_else(spare).unwrap().bytes(), b"index");
    }
    assert!(matches!(read(good), Err(Error::WrongWorld(_))));
}

#[test]
fn a_frame_comes_back_at_each_level_and_only_with_its_dictionary() {
    let samples =
        Vec::from_iter((0..300).map(|n| format!(r#"{{"id":{n},"terrain":"grass-{}"}}"#, n % 7)));
    let dictionary = Dictionary::train(&samples, 1024).unwrap();
    let levels = [Level::Quickest, Level::Quick, Level::Thorough, Level::Smallest];
    for (level, repeats) in levels.into_iter().flat_map(|level| [(level, 1), (level, 400_000)]) {
        let json = samples[9].repeat(repeats).into_bytes();
        let (frame, stored) = pack::compress(&json, level, Some(&dictionary)).unwrap();
        assert!(frame.decompress(&stored, Some(&dictionary)).unwrap() == json);
        frame.decompress(&stored, None).unwrap_err();
    }
}
