//! Real `nats-server` processes on loopback, for tests.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{Endpoint, GroupId, Streams};

pub struct Nats {
    folder: TempDir,
    pub ports: Vec<u16>,
    servers: Vec<Option<Child>>,
}

/// Below the range that the kernel hands out, so that no socket takes it before its server starts or restarts.
fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 10_000 + ((std::process::id() % 200) * 100 + TAKEN.fetch_add(1, Relaxed)) % 20_000;
    let mut ports = std::iter::repeat_with(|| next() as u16);
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).expect("the search has no end")
}

impl Nats {
    /// Starts one server or a cluster, syncing always, with `extra` in each configuration. Without `nats-server` on
    /// the PATH it says so and gives `None`, or fails when `CI` is `true`.
    pub fn start(count: usize, extra: &str) -> Option<Self> {
        if Command::new("nats-server").arg("--version").output().is_err() {
            assert_ne!(std::env::var("CI").as_deref(), Ok("true"), "nats-server is not on the PATH");
            eprintln!("skipped: nats-server is not on the PATH");
            return None;
        }
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut ports: Vec<_> = (0..2 * count).map(|_| free_port()).collect();
        let route_ports = ports.split_off(count);
        let routes: Vec<_> = route_ports.iter().map(|port| format!("\"nats://127.0.0.1:{port}\"")).collect();
        for (index, (port, route)) in ports.iter().zip(&route_ports).enumerate() {
            let store = folder.path().join(index.to_string());
            let mut config = format!(
                "server_name: n{index}\nlisten: \"127.0.0.1:{port}\"\n{extra}\n\
                 jetstream {{ store_dir: {store:?}, sync_interval: always, max_file_store: 1GB }}\n"
            );
            if count > 1 {
                config +=
                    &format!("cluster {{ name: c, listen: \"127.0.0.1:{route}\", routes: [{}] }}", routes.join(","));
            }
            std::fs::write(store.with_extension("conf"), config).expect("a configuration file");
        }
        let mut nats = Self { folder, ports, servers: (0..count).map(|_| None).collect() };
        (0..count).for_each(|index| nats.restart(index));
        Some(nats)
    }

    pub fn endpoint(&self) -> Endpoint {
        let urls: Vec<_> = self.ports.iter().map(|port| format!("nats://127.0.0.1:{port}")).collect();
        Endpoint { url: urls.join(","), ..Endpoint::default() }
    }

    /// Connects, with the text of a `.creds` file if the server asks for one.
    pub async fn connect(&self, credentials: Option<&str>, group: Option<&GroupId>) -> Streams {
        let credentials = credentials.map(|text| {
            let path = self.folder.path().join(crate::key_token(text));
            std::fs::write(&path, text).expect("a credentials file");
            path
        });
        let streams = Streams::connect(&Endpoint { credentials, ..self.endpoint() }, group).await.expect("a URL");
        let deadline = Instant::now() + Duration::from_secs(60);
        while let Err(error) = streams.connected().await {
            assert!(Instant::now() < deadline, "{error}");
        }
        streams
    }

    /// Kills a server outright, and starts it on the same store.
    pub fn restart(&mut self, index: usize) {
        self.kill(index);
        let config = self.folder.path().join(format!("{index}.conf"));
        let child = Command::new("nats-server").arg("-c").arg(config).stderr(Stdio::null()).spawn();
        self.servers[index] = Some(child.expect("nats-server starts"));
    }

    pub fn kill(&mut self, index: usize) {
        if let Some(mut server) = self.servers[index].take() {
            _ = server.kill();
            _ = server.wait();
        }
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        (0..self.servers.len()).for_each(|index| self.kill(index));
    }
}
