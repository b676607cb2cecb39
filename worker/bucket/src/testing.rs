//! A real S3 server on loopback, for tests.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use weir_crds::Bucket;

const BUCKET: &str = "weir";
const USER: &str = "weir-test";
const PASSWORD: &str = "weir-test-password";

/// Stops when dropped.
pub struct Minio {
    server: Child,
    address: SocketAddr,
    _data: tempfile::TempDir,
}

impl Minio {
    /// `None`, with a note, where `minio` is not installed. In CI that is a failure.
    pub fn start() -> Option<Self> {
        let data = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(data.path().join("data").join(BUCKET)).unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let server = Command::new("minio")
            .args(["server", "--quiet", "--address", &address.to_string(), "data"])
            .current_dir(data.path())
            .env("HOME", data.path())
            .envs([("MINIO_ROOT_USER", USER), ("MINIO_ROOT_PASSWORD", PASSWORD)])
            .envs(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"].map(|name| (name, "off")))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        if server.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            assert!(std::env::var("CI").as_deref() != Ok("true"), "minio is not on PATH");
            eprintln!("skipped: minio is not on PATH");
            return None;
        }
        let mut minio = Self { server: server.unwrap(), address, _data: data };
        let deadline = Instant::now() + Duration::from_secs(120);
        while !minio.is_ready().unwrap_or(false) {
            assert!(minio.server.try_wait().unwrap().is_none() && Instant::now() < deadline, "minio did not start");
            std::thread::sleep(Duration::from_millis(50));
        }
        Some(minio)
    }

    pub fn bucket(&self, prefix: &str) -> Bucket {
        let options = [("aws_endpoint".to_owned(), format!("http://{}", self.address).into())].into_iter().collect();
        Bucket { url: format!("s3://{BUCKET}/{prefix}"), options, credentials_secret: None }
    }

    pub fn credentials(&self) -> Vec<(String, String)> {
        vec![("aws_access_key_id".into(), USER.into()), ("aws_secret_access_key".into(), PASSWORD.into())]
    }

    fn is_ready(&self) -> std::io::Result<bool> {
        let mut stream = TcpStream::connect(self.address)?;
        stream.write_all(b"GET /minio/health/cluster HTTP/1.0\r\nHost: localhost\r\n\r\n")?;
        let mut status = [0; 12];
        stream.read_exact(&mut status)?;
        Ok(status.ends_with(b"200"))
    }
}

impl Drop for Minio {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
