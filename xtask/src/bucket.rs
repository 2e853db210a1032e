//! `cargo xtask bucket`: the tests of `savestone-bucket` and of the command that need an S3 server.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail, ensure};

const USER: &str = "savestone-test-user";
const PASSWORD: &str = "savestone-test-password";
const POLL: Duration = Duration::from_millis(100);
const MAX_POLLS: u32 = 600;

const NEEDS: &str = "This task needs MinIO's server, such as conda-forge's:
    micromamba create -y -p target/minio -c conda-forge minio-server
    cargo xtask bucket --minio target/minio/bin/minio";

#[derive(clap::Args)]
#[command(after_help = NEEDS)]
pub(crate) struct Args {
    /// MinIO's server
    #[arg(long, value_name = "PROGRAM", default_value = "minio")]
    minio: PathBuf,
    /// Build with the features of the whole workspace, to reuse what `cargo test --workspace` built
    #[arg(long)]
    workspace: bool,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let mut server = Minio::start(&args.minio, home.path())?;
    let cargo = |task: &str| {
        let mut command = Command::new(env!("CARGO"));
        let packages: &[_] = match args.workspace {
            true => &["--workspace"],
            false => &["--package=savestone-bucket", "--package=savestone-cli"],
        };
        command.args([task, "--quiet", "--features=savestone-cli/bucket"]).args(packages);
        command
    };
    let built = cargo("build").args(["--example", "world_server"]).status()?;
    ensure!(built.success(), "the example did not build");
    server.wait_until_ready()?;
    // The tests mostly wait for leases to lapse, so they all run at once.
    let tested = cargo("test")
        .args(["--test", "it", "--", "--ignored", "--test-threads=8", "server::"])
        .env("SAVESTONE_TEST_S3_PORT", server.port.to_string())
        .env("SAVESTONE_TEST_S3_USER", USER)
        .env("SAVESTONE_TEST_S3_PASSWORD", PASSWORD)
        .env("NO_PROXY", "127.0.0.1")
        .status()?;
    ensure!(tested.success(), "a test failed");
    Ok(())
}

/// A server on loopback with the one empty bucket `saves`. Dropping this stops it.
struct Minio {
    process: Child,
    port: u16,
    log: PathBuf,
}

impl Minio {
    fn start(program: &Path, home: &Path) -> anyhow::Result<Self> {
        let (data, log) = (home.join("data"), home.join("minio.log"));
        fs::create_dir_all(data.join("saves"))?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let output = File::create(&log)?;
        let process = Command::new(program)
            .args(["server", "--address", &format!("127.0.0.1:{port}"), "--certs-dir"])
            .args([&home.join("certificates"), &data])
            .envs([("MINIO_ROOT_USER", USER), ("MINIO_ROOT_PASSWORD", PASSWORD)])
            .envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off")])
            .stderr(output.try_clone()?)
            .stdout(output)
            .spawn()
            .with_context(|| format!("{NEEDS}\n{} did not start", program.display()))?;
        Ok(Self { process, port, log })
    }

    fn wait_until_ready(&mut self) -> anyhow::Result<()> {
        for _ in 0..MAX_POLLS {
            if self.process.try_wait()?.is_some() {
                break;
            }
            if self.health().is_ok_and(|answer| answer.contains(" 200 ")) {
                return Ok(());
            }
            thread::sleep(POLL);
        }
        bail!("MinIO did not get ready:\n{}", fs::read_to_string(&self.log)?)
    }

    fn health(&self) -> io::Result<String> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        stream.set_read_timeout(Some(POLL * 10))?;
        stream.write_all(b"GET /minio/health/cluster HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")?;
        io::read_to_string(stream)
    }
}

impl Drop for Minio {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
