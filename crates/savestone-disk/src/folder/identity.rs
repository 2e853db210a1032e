//! Telling one copy of a folder from another, with nothing that is stored in it: whatever is stored
//! there, a sync service copies.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

/// FAT and exFAT keep a creation time in steps of this much.
const FAT_STEP_NANOS: u32 = 10_000_000;
/// FAT and exFAT keep that time in local time, and time zones differ by multiples of this.
const TIME_ZONE_STEP: Duration = Duration::from_secs(15 * 60);

/// The system's id for this machine. It is empty where there is none, as on a phone and in many
/// containers.
pub(crate) fn machine() -> &'static str {
    static ID: LazyLock<String> = LazyLock::new(|| {
        cfg_select! {
            any(target_os = "linux", target_os = "macos", windows) => {
                machine_uid::get().unwrap_or_default()
            }
            _ => String::new(),
        }
    });
    &ID
}

pub(super) fn of_folder(path: &Path) -> io::Result<String> {
    let (path, metadata) = (fs::canonicalize(path)?, fs::metadata(path)?);
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let created = created.filter(|it| !it.is_zero() && !is_under_wine());
    Ok(identity(machine(), created, inode(&metadata), &path))
}

/// Wine, and so Proton, may give the time of a folder's last change as its creation time. Every
/// save would then come from another writer. Wine sets this variable in each of its processes.
fn is_under_wine() -> bool {
    cfg!(windows) && std::env::var_os("WINECONFIGDIR").is_some()
}

/// Builds the identity from only those facts that never change on the folder's kind of file system.
fn identity(machine: &str, created: Option<Duration>, inode: u64, path: &Path) -> String {
    match created {
        // FAT numbers its inodes afresh at each mount.
        Some(created) if created.subsec_nanos().is_multiple_of(FAT_STEP_NANOS) => {
            format!("{machine} {}", created.as_millis() % TIME_ZONE_STEP.as_millis())
        }
        // The inode tells apart two folders that were made within one tick of the kernel's clock.
        Some(created) => format!("{machine} {} {inode}", created.as_nanos()),
        None if machine.is_empty() => format!("{} {inode}", path.display()),
        None => format!("{machine} {}", path.display()),
    }
}

fn inode(metadata: &Metadata) -> u64 {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::ino(metadata),
        _ => {
            let _ = metadata;
            0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXT4: Duration = Duration::new(1_700_000_000, 123_456_789);
    const EXFAT: Duration = Duration::new(1_700_000_000, 120_000_000);

    #[test]
    fn it_holds_still_when_the_same_folder_is_met_again() {
        let (here, there) = (Path::new("/media/a"), Path::new("/mnt/b"));
        let summer = EXFAT + Duration::from_secs(3600);
        for (case, first, second) in [
            ("moved", ("m", Some(EXT4), 7, here), ("m", Some(EXT4), 7, there)),
            ("in another container", ("", Some(EXT4), 7, here), ("", Some(EXT4), 7, there)),
            ("exFAT, mounted again", ("m", Some(EXFAT), 7, here), ("m", Some(summer), 9, there)),
            ("no creation time", ("m", None, 7, here), ("m", None, 9, here)),
        ] {
            let [first, second] = [first, second].map(|(a, b, c, d)| identity(a, b, c, d));
            assert_eq!(first, second, "{case}");
        }
    }

    #[test]
    fn it_differs_for_another_copy() {
        let later = EXT4 + Duration::from_millis(4);
        for (case, first, second) in [
            ("a cloned disk", ("m", Some(EXT4), 7), ("n", Some(EXT4), 7)),
            ("containers of one image", ("m", Some(EXT4), 7), ("m", Some(later), 7)),
            ("made in one tick", ("m", Some(EXT4), 7), ("m", Some(EXT4), 8)),
            ("exFAT on two machines", ("m", Some(EXFAT), 7), ("n", Some(EXFAT), 7)),
            ("two phones", ("", None, 7), ("", None, 8)),
        ] {
            let [first, second] = [first, second].map(|(a, b, c)| identity(a, b, c, "/s".as_ref()));
            assert_ne!(first, second, "{case}");
        }
    }
}
