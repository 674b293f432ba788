//! Real `redis-server` processes on free loopback ports, which end when they are dropped.

#![allow(dead_code, reason = "each binary that includes this file uses its own part of it")]

use std::{
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use ratelab::store::RedisStore;
use redis::{FromRedisValue, RedisResult};
use tempfile::TempDir;

pub struct RedisServer {
    process: Child,
    port: u16,
    /// For the cluster's bus or for TLS.
    second_port: u16,
    options: Vec<String>,
    folder: TempDir,
}

impl RedisServer {
    pub fn start() -> Self {
        Self::start_with(|_| Vec::new())
    }

    /// Also serves TLS on [`second_port`](Self::second_port).
    pub fn start_tls(certificate: &Path, key: &Path) -> Self {
        let [certificate, key] = [certificate, key].map(|path| path.display().to_string());
        Self::start_with(|port| {
            let files = ["--tls-cert-file", &certificate, "--tls-key-file", &key];
            strings(&[&["--tls-port", port, "--tls-auth-clients", "no"][..], &files].concat())
        })
    }

    /// Three nodes that have agreed on their slots.
    pub fn start_cluster() -> [Self; 3] {
        let nodes = [0, 1, 2].map(|_| {
            Self::start_with(|port| strings(&["--cluster-enabled", "yes", "--cluster-port", port]))
        });
        for (index, node) in nodes.iter().enumerate() {
            let [first, end] = [index, index + 1].map(|index| index * 16_384 / 3);
            node.run::<()>(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
            node.run::<()>(&format!("CLUSTER ADDSLOTSRANGE {first} {}", end - 1));
            for peer in &nodes[..index] {
                node.run::<()>(&format!(
                    "CLUSTER MEET 127.0.0.1 {} {}",
                    peer.port, peer.second_port
                ));
            }
        }
        let agreed = |node: &Self| node.run::<String>("CLUSTER INFO").contains("cluster_state:ok");
        wait_until("the cluster forms", || nodes.iter().all(agreed));
        nodes
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn second_port(&self) -> u16 {
        self.second_port
    }

    /// A store with a connection of its own, as a separate server would have.
    pub fn store(&self) -> RedisStore {
        RedisStore::open(&self.url()).unwrap()
    }

    /// Runs a command whose arguments are apart by spaces.
    pub fn run<T: FromRedisValue>(&self, command: &str) -> T {
        self.run_words(&command.split(' ').collect::<Vec<_>>())
    }

    pub fn run_words<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.try_run(words).unwrap_or_else(|error| panic!("{words:?}: {error}"))
    }

    /// How many scripts it has run, which is how many round trips limiters have made.
    pub fn script_calls(&self) -> u64 {
        let stats: String = self.run("INFO commandstats");
        let scripts = stats.lines().filter(|line| line.starts_with("cmdstat_eval"));
        scripts.map(|line| line.split(['=', ',']).nth(1).unwrap().parse::<u64>().unwrap()).sum()
    }

    pub fn kill(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }

    /// Starts again on the same port, with no data.
    pub fn restart(&mut self) {
        self.kill();
        wait_until("redis-server gets its port back", || {
            self.process = spawn(self.port, &self.options, self.folder.path());
            self.comes_up()
        });
    }

    /// Leaves connections open, and answers nothing.
    pub fn freeze(&self) {
        self.signal("STOP");
    }

    pub fn thaw(&self) {
        self.signal("CONT");
    }

    fn start_with(options: impl Fn(&str) -> Vec<String>) -> Self {
        // Another process may take a port between our finding it and Redis binding it.
        for _ in 0..10 {
            let listeners = [0, 1].map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
            let [port, second_port] = listeners.map(|it| it.local_addr().unwrap().port());
            let (options, folder) = (options(&second_port.to_string()), TempDir::new().unwrap());
            let process = spawn(port, &options, folder.path());
            let mut server = Self { process, port, second_port, options, folder };
            if server.comes_up() {
                return server;
            }
        }
        panic!("redis-server keeps exiting; the tests need version 7 or later, built with TLS");
    }

    fn comes_up(&mut self) -> bool {
        let ours = format!("process_id:{}\r", self.process.id());
        let mut up = false;
        wait_until("redis-server answers or exits", || {
            up = self.try_run::<String>(&["INFO", "server"]).is_ok_and(|info| info.contains(&ours));
            up || self.process.try_wait().unwrap().is_some()
        });
        up
    }

    fn try_run<T: FromRedisValue>(&self, words: &[&str]) -> RedisResult<T> {
        let mut connection =
            redis::Client::open(self.url())?.get_connection_with_timeout(PATIENCE)?;
        connection.set_read_timeout(Some(PATIENCE))?;
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection)
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "timed out waiting until {what}");
        sleep(Duration::from_millis(5));
    }
}

fn spawn(port: u16, options: &[String], folder: &Path) -> Child {
    Command::new("redis-server")
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
        .args(options)
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()
        .expect("these tests need redis-server on PATH")
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

const PATIENCE: Duration = Duration::from_secs(30);
