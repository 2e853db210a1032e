//! A sealed disk as a disk.

use savestone_disk::{Disk, Operation, SimDisk, Trouble, check_contract, duplicate};
use savestone_seal::{Folder, Sealed};
use savestone_slots::{Error, Slots};

use crate::game::{
    Hero, TITLE, edited, found_world, key, play, read, sealed, towns_read, world_on,
};

#[test]
fn it_keeps_the_contract() {
    check_contract(&sealed(&SimDisk::new(), 1)).unwrap();
    check_contract(&sealed(&SimDisk::new(), 1).accepting_plain()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    check_contract(&Sealed::new(Folder::new(&folder), key(1))).unwrap();
}

#[test]
fn any_parts_read_back_by_any_range() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in [0, 1, 2047, 2048, 2049, 4096, 80_000, 140_000] {
        let (disk, mut content) = (sealed(&SimDisk::new(), 1), vec![0; len]);
        random.fill(&mut content);
        let (first, second) = content.split_at(random.usize(..=len));
        disk.create("a", &[first, &[], second]).unwrap();
        assert_eq!(read(&disk, "a").unwrap(), content);
        let file = disk.open("a").unwrap();
        for _ in 0..20 {
            let start = random.usize(..=len);
            let mut part = vec![0; random.usize(..=(len - start).min(9000))];
            file.read_at(start as u64, &mut part).unwrap();
            assert_eq!(part, content[start..][..part.len()]);
        }
    }
}

#[test]
fn no_title_kind_or_chunk_key_is_readable() {
    let words_on = |disks: [&SimDisk; 2]| {
        let all: Vec<u8> = disks.iter().flat_map(|it| it.files().into_values()).flatten().collect();
        [TITLE, "gold", "hero", "riverside", "0000000001-"]
            .map(|word| all.windows(word.len()).any(|it| it == word.as_bytes()))
    };
    let [plain_slots, plain_world, slots, world] = std::array::from_fn(|_| SimDisk::new());
    play(plain_slots.clone());
    found_world(plain_world.clone(), 3);
    assert_eq!(words_on([&plain_slots, &plain_world]), [true; 5]);
    play(sealed(&slots, 1));
    found_world(sealed(&world, 1), 3);
    assert_eq!(words_on([&slots, &world]), [false; 5]);
}

#[test]
fn equal_content_is_never_sealed_alike() {
    let disk = SimDisk::new();
    ["a", "b"].iter().for_each(|name| sealed(&disk, 1).create(name, &[&[0; 64]]).unwrap());
    assert_ne!(disk.get("a").unwrap()[62..126], disk.get("b").unwrap()[62..126]);
}

fn reads(disk: &SimDisk) -> usize {
    disk.log().iter().filter(|it| matches!(it, Operation::Read(_))).count()
}

#[test]
fn a_small_file_takes_one_inner_read_and_a_chunk_one() {
    let disk = SimDisk::new();
    Slots::on(sealed(&disk, 1)).save("quick", &Hero { gold: 1 }).unwrap();
    let disk = disk.fork();
    Slots::on(sealed(&disk, 1)).load::<Hero>("quick").unwrap();
    let opens = disk.log().iter().filter(|it| matches!(it, Operation::Open(_))).count();
    assert_eq!(reads(&disk), opens);

    let disk = SimDisk::new();
    found_world(sealed(&disk, 1), 100);
    let (view, _) = world_on(sealed(&disk, 1)).view().unwrap();
    let before = reads(&disk);
    assert_eq!(towns_read(&view, 100), 100);
    assert!(reads(&disk) - before <= 100);
}

#[test]
fn a_plain_save_loads_only_while_the_game_takes_them_over() {
    let (plain, disk) = (SimDisk::new(), SimDisk::new());
    Slots::on(plain.clone()).save("quick", &Hero { gold: 999 }).unwrap();
    let mut forged = plain.get("quick.sav").unwrap();
    disk.put("quick.sav", forged.clone());
    let load = |disk: Sealed| Slots::on(disk).load::<Hero>("quick").map(|it| it.0.gold);
    assert!(matches!(load(sealed(&disk, 1)), Err(Error::WrongKey)));
    assert!(matches!(sealed(&disk, 1).reseal(), Err(Error::WrongKey)));
    assert_eq!(load(sealed(&disk, 1).accepting_plain()).unwrap(), 999);

    // With a spoilt header it would still load, through the spare one.
    forged[30] ^= 1;
    disk.put("quick.sav", forged);
    assert_eq!(sealed(&disk, 1).reseal().unwrap().unrecognised, ["quick.sav"]);
    assert!(matches!(load(sealed(&disk, 1)), Err(Error::Damaged(_))));
    assert_eq!(load(sealed(&disk, 1).accepting_plain()).unwrap(), 999);
}

#[test]
fn another_programs_file_is_not_listed_and_a_damaged_save_is() {
    let disk = SimDisk::new();
    disk.put("other.sav", "some other game's save");
    disk.put("zeroed.sav", [0; 600]);
    let listed = Slots::on(sealed(&disk, 1)).list().unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|it| &it.slot)), ["zeroed"]);
}

#[test]
#[cfg(unix)]
fn a_save_behind_a_link_is_sealed_where_it_really_is() {
    let folder = tempfile::tempdir().unwrap();
    let (saves, cloud) = (folder.path().join("saves"), folder.path().join("cloud"));
    Slots::open(&cloud).unwrap().save("quick", &Hero { gold: 1 }).unwrap();
    std::fs::create_dir(&saves).unwrap();
    std::os::unix::fs::symlink(cloud.join("quick.sav"), saves.join("quick.sav")).unwrap();
    let [saves, cloud] = [saves, cloud].map(|it| Sealed::new(Folder::new(it), key(1)));
    let gold_in_the_cloud = || Slots::on(cloud.clone()).load::<Hero>("quick").unwrap().0.gold;

    saves.clone().accepting_plain().reseal().unwrap();
    assert_eq!(gold_in_the_cloud(), 1);
    Slots::on(saves).save("quick", &Hero { gold: 2 }).unwrap();
    assert_eq!(gold_in_the_cloud(), 2);
}

#[test]
fn a_damaged_file_is_duplicated_where_links_fail() {
    let disk = SimDisk::new();
    sealed(&disk, 1).create("a", &[b"content"]).unwrap();
    let disk = edited(&disk, "a", |it| it[65] ^= 1);
    let file = sealed(&disk, 1).open("a").unwrap();
    disk.inject(Trouble::FailOnce { operation: 0 });
    duplicate(&sealed(&disk, 1), &*file, "a", "b").unwrap();
    assert_eq!(disk.get("b"), disk.get("a"));
}
