//! The commands that read a whole save, beside those of version 0.1.0.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use savestone_record::encode;

use crate::files::{repository, scratch};
use crate::plan::{HUGE_MB, Plan};
use crate::states::Workload;
use crate::table::{Table, Target};
use crate::timing::{race, time};

pub const READING_LINES: [&str; 3] =
    ["diff before.sav after.sav", "inspect after.sav", "export --pretty after.sav"];

pub fn run<W: Workload>(table: &mut Table, plan: &Plan) -> Result<()> {
    let ours = Savestone::build()?;
    let baseline = plan.baseline.as_ref().filter(|_| plan.has_peers());
    let baseline = baseline.map(fs::canonicalize).transpose()?.map(Savestone);
    for &megabytes in &plan.sizes {
        let (state, folder) = (W::state(megabytes), scratch()?);
        let folder = folder.path();
        // Both read the same files, so the older of the two has to write them.
        let import = |name: &str, state: &W::State| {
            fs::write(folder.join("plain.json"), encode(state)?)?;
            baseline.as_ref().unwrap_or(&ours).run(folder, &format!("import plain.json {name}"))
        };
        import("before.sav", &state)?;
        import("after.sav", &W::later(state)?)?;

        for line in READING_LINES {
            let name = line.trim_end_matches(" after.sav").trim_end_matches(" before.sav");
            let job = format!("`savestone {name}`, {}, {megabytes} MB", W::NAME);
            let Some(baseline) = &baseline else {
                table.alone(&job, race([&mut || ours.run(folder, line)])?[0]);
                continue;
            };
            let [ours, theirs] =
                race([&mut || ours.run(folder, line), &mut || baseline.run(folder, line)])?;
            let target = Target::TimesFaster(2.0).only_if(megabytes >= HUGE_MB);
            table.versus(&job, ours, "0.1.0", theirs, target);
        }
    }
    Ok(())
}

/// A `savestone` command.
pub struct Savestone(PathBuf);

impl Savestone {
    /// That of this checkout.
    pub fn build() -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args("build --quiet --release --package savestone-cli --target-dir target".split(' '));
        ensure!(cargo.current_dir(repository()).status()?.success(), "`savestone` did not build");
        Ok(Self(repository().join("target/release/savestone")))
    }

    /// The time from the start of the process to its end. What it prints is thrown away.
    pub fn run(&self, folder: &Path, line: &str) -> Result<Duration> {
        let mut command = Command::new(&self.0);
        command.args(line.split(' ')).current_dir(folder).stdout(Stdio::null());
        time(|| {
            let output = command.output()?;
            ensure!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            Ok(())
        })
    }
}
