//! Scratch folders, and a durable write for the peers.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The folder that the benchmark was built in.
pub fn build_folder() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.parent().context("the program is in no folder")?.to_owned())
}

/// Savestone's own workspace.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scratch folder on the disk that the build is on, since the system's own may be in memory.
pub fn scratch() -> Result<tempfile::TempDir> {
    Ok(tempfile::tempdir_in(build_folder()?)?)
}

/// The megabytes and the files in a folder.
pub fn size_of(folder: &Path) -> Result<(f64, usize)> {
    let sizes = fs::read_dir(folder)?.map(|entry| Ok(entry?.metadata()?.len() as f64 / 1e6));
    let sizes: Vec<f64> = sizes.collect::<Result<_>>()?;
    Ok((sizes.iter().sum(), sizes.len()))
}

/// Write, sync, rename, sync.
pub fn publish(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let mut file = File::create(folder.join("temporary"))?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(folder.join("temporary"), folder.join(name))?;
    Ok(File::open(folder)?.sync_all()?)
}
