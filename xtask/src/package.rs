//! `cargo xtask package`: the crates as a new user gets them, packaged or from git.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const ONE_CRATE: Project = Project {
    name: "one-crate",
    program: include_str!("package/one_crate.rs"),
    takes: &["savestone"],
    // As `cargo add serde` leaves it, with no feature.
    other_dependencies: r#"serde = "1""#,
    gets: &[
        "savestone-derive",
        "savestone-disk",
        "savestone-migrate",
        "savestone-record",
        "savestone-slots",
        "savestone-store",
    ],
};
const SLOTS_ONLY: Project = Project {
    name: "slots-only",
    program: include_str!("package/slots_only.rs"),
    takes: &["savestone-slots", "savestone-migrate"],
    other_dependencies: r#"serde = { version = "1", features = ["derive"] }"#,
    gets: &["savestone-derive", "savestone-disk", "savestone-record", "savestone-store"],
};
const CLOCK_ONLY: Project = Project {
    name: "clock-only",
    program: include_str!("package/clock_only.rs"),
    takes: &["savestone-clock"],
    other_dependencies: "",
    gets: &[],
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to build, so that a second run need not build the dependencies again
    #[arg(long, value_name = "FOLDER", default_value = "target/outside")]
    target_dir: PathBuf,
}

/// A new project outside the checkout.
struct Project {
    name: &'static str,
    program: &'static str,
    takes: &'static [&'static str],
    other_dependencies: &'static str,
    /// The only other crates of ours that it may compile.
    gets: &'static [&'static str],
}

/// A folder in which projects find our crates in one way.
struct Source {
    folder: PathBuf,
    /// What stands between the braces of a dependency.
    dependency: String,
    install_arguments: [String; 2],
}

struct Cargo {
    target_dir: PathBuf,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let cargo = Cargo { target_dir: path::absolute(&args.target_dir)? };
    let scratch = tempfile::tempdir()?;
    let packaged = packaged(&cargo, scratch.path().join("packaged"))?;
    try_out(&cargo, &packaged).context("from the packaged crates")?;
    println!("From the packaged crates, every project and the command work.");
    try_out(&cargo, &from_git(scratch.path().join("git"))?).context("from git")?;
    println!("From git, every project and the command work.");
    Ok(())
}

/// Packages every published crate, and unpacks it where it stands in for the registry's.
fn packaged(cargo: &Cargo, folder: PathBuf) -> anyhow::Result<Source> {
    // Cargo's own verification takes a sibling at an unchanged version for unchanged, and leaves
    // out tests and examples. The check below does neither.
    let arguments = ["package", "--no-verify", "--allow-dirty", "--package", "savestone*"];
    output(cargo.at(Path::new(".")).args(arguments))?;

    let crates = folder.join("crates");
    let mut patches = String::from("[patch.crates-io]\n");
    write(&crates.join("Cargo.toml"), "[workspace]\nresolver = '3'\nmembers = ['savestone*']\n")?;
    for entry in fs::read_dir("crates")? {
        let name = entry?.file_name().display().to_string();
        if name.starts_with("savestone") {
            unpack(cargo, &format!("{name}-{VERSION}"), &crates)?;
            patches += &format!("{name}.path = 'crates/{name}-{VERSION}'\n");
        }
    }
    write(&folder.join(".cargo/config.toml"), &patches)?;
    output(cargo.at(&crates).args(["check", "--workspace", "--all-targets"]))?;
    println!("Every crate is packaged, and compiles with its tests and examples.");

    let install_arguments = ["--path".into(), format!("crates/savestone-cli-{VERSION}")];
    Ok(Source { folder, dependency: format!("version = '{VERSION}'"), install_arguments })
}

fn unpack(cargo: &Cargo, package: &str, into: &Path) -> anyhow::Result<()> {
    let archive = cargo.target_dir.join(format!("package/{package}.crate"));
    // With the archive's fixed file times, an earlier run's build would pass for current.
    output(Command::new("tar").arg("-xmf").arg(archive).current_dir(into))?;
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        ensure!(into.join(package).join(file).is_file(), "{package} has no {file}");
    }
    Ok(())
}

/// Commits the working tree to a repository of its own, so that both sources hold the same code.
fn from_git(folder: PathBuf) -> anyhow::Result<Source> {
    let repository = folder.join("savestone.git");
    output(Command::new("git").args(["init", "--quiet", "--bare"]).arg(&repository))?;
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=xtask", "-c", "user.email=", "--work-tree=.", "--git-dir"]);
        // Under a git hook this would be the developer's own index.
        git.env_remove("GIT_INDEX_FILE");
        output(git.arg(&repository).args(arguments))
    };
    git(&["add", "--all"])?;
    git(&["commit", "--no-gpg-sign", "--no-verify", "--message=The working tree"])?;
    let url = format!("file://{}", repository.display());
    let install_arguments = [format!("--git={url}"), "savestone-cli".into()];
    Ok(Source { folder, dependency: format!("git = '{url}'"), install_arguments })
}

fn try_out(cargo: &Cargo, source: &Source) -> anyhow::Result<()> {
    for project in [ONE_CRATE, SLOTS_ONLY, CLOCK_ONLY] {
        project.run(cargo, source).context(project.name)?;
    }
    let install = ["install", "--debug", "--root", "installed"];
    output(cargo.at(&source.folder).args(install).args(&source.install_arguments))?;
    let save = source.folder.join(SLOTS_ONLY.name).join("saves/quicksave.sav");
    let mut savestone = Command::new(source.folder.join("installed/bin/savestone"));
    let json = output(savestone.arg("export").arg(save))?;
    ensure!(json.trim_end() == r#"{"$v":2,"gold":120}"#, "the command exported {json}");
    Ok(())
}

impl Project {
    fn run(&self, cargo: &Cargo, source: &Source) -> anyhow::Result<()> {
        let Self { name, other_dependencies, .. } = self;
        let folder = source.folder.join(name);
        let mut manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{other_dependencies}\n"
        );
        for taken in self.takes {
            manifest += &format!("{taken} = {{ {} }}\n", source.dependency);
        }
        write(&folder.join("Cargo.toml"), &manifest)?;
        write(&folder.join("src/main.rs"), self.program)?;
        output(cargo.at(&folder).arg("run"))?;

        let tree = output(cargo.at(&folder).args(["tree", "--prefix", "none"]))?;
        let compiled = tree.lines().filter_map(|line| line.split(' ').next());
        for ours in compiled.filter(|it| it.starts_with("savestone") || *it == "village") {
            ensure!(self.takes.contains(&ours) || self.gets.contains(&ours), "it compiles {ours}");
        }
        Ok(())
    }
}

impl Cargo {
    fn at(&self, folder: &Path) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("--quiet").current_dir(folder);
        cargo.env("CARGO_TARGET_DIR", &self.target_dir).env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }
}

fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::create_dir_all(path.parent().context("a file needs a folder")?)?;
    Ok(fs::write(path, text)?)
}

fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
