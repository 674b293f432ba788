//! `examples/server`, as separate processes under concurrent load.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use crate::server::{RedisServer, wait_until};

/// `cargo test --test http` does not build examples, and an old build would be tested in silence.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    // Some build scripts watch these, and would run again.
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.args(["build", "--example=server", "--features=http,redis", "--message-format=json"]);
    let built = cargo.output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter();
    let mut messages = messages.map(Result::<serde_json::Value, _>::unwrap);
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).unwrap()
});

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(options: &str) -> Self {
        let mut command = Command::new(&*BINARY);
        command.args(["--listen", "127.0.0.1:0"]).args(options.split(' '));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.rsplit('/').next().unwrap().to_owned() }
    }

    /// The whole response to a request forwarded for `client`.
    fn get(&self, client: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(4))).unwrap();
        let request = format!("GET / HTTP/1.0\r\nX-Forwarded-For: {client}\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).expect("no request hangs");
        response
    }

    fn status(&self, client: &str) -> u16 {
        self.get(client).split(' ').nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// How often each status comes in 150 requests to each of three servers, 15 at a time.
fn load_three(options: &str) -> BTreeMap<u16, usize> {
    let servers = [(); 3].map(|()| Server::start(options));
    let mut counts = BTreeMap::new();
    thread::scope(|scope| {
        let clients = servers.iter().cycle().take(15);
        let clients = clients.map(|server| scope.spawn(|| [(); 30].map(|()| server.status("-"))));
        for client in clients.collect::<Vec<_>>() {
            client.join().unwrap().into_iter().for_each(|it| *counts.entry(it).or_default() += 1);
        }
    });
    counts
}

#[test]
fn three_servers_let_300_through_on_their_own_and_exactly_100_with_one_redis() {
    let (redis, limit) = (RedisServer::start(), "--limit sliding-log:100/1h");
    assert_eq!(load_three(limit), [(200, 300), (429, 150)].into());
    let shared = format!("{limit} --redis {} --deadline 4s", redis.url());
    assert_eq!(load_three(&shared), [(200, 100), (429, 350)].into());
}

#[test]
fn no_request_hangs_or_fails_while_redis_is_killed_frozen_and_restarted() {
    let mut redis = RedisServer::start();
    let server =
        Server::start(&format!("--limit 5/1s --trust-proxy 127.0.0.1 --redis {}", redis.url()));
    let (answered, done) = (AtomicUsize::new(0), AtomicBool::new(false));
    let keeps_answering = || {
        let target = answered.load(Relaxed) + 100;
        wait_until("requests are answered", || answered.load(Relaxed) >= target);
    };
    let shares = |redis: &RedisServer| {
        redis.run::<()>("FLUSHALL");
        wait_until("sharing resumes", || redis.run::<u32>("DBSIZE") > 0);
    };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for client in (0..50).cycle().take(20_000).take_while(|_| !done.load(Relaxed)) {
                    assert!(matches!(server.status(&format!("192.0.2.{client}")), 200 | 429));
                    answered.fetch_add(1, Relaxed);
                    thread::sleep(Duration::from_millis(2));
                }
            });
        }
        shares(&redis);
        redis.kill();
        keeps_answering();
        redis.restart();
        shares(&redis);
        redis.freeze();
        keeps_answering();
        redis.thaw();
        shares(&redis);
        done.store(true, Relaxed);
    });
}

#[test]
fn the_flags_stack_limits_ban_trust_a_proxy_and_choose_the_fields() {
    let server = Server::start(
        "--limit sliding-log:1/1h --limit 9/1d --ban 2/1w --trust-proxy 127.0.0.0/8 --headers draft-10",
    );
    assert!(server.get("192.0.2.1").contains(r#""api-1";q=1;w=3600, "api-2";q=9;w=86400"#));
    assert_eq!([server.status("192.0.2.1"), server.status("192.0.2.2")], [429, 200]);
    assert!(server.get("192.0.2.1").contains("retry-after: 604800"));
}

#[test]
fn a_bad_flag_ends_the_server_with_a_message_that_quotes_it() {
    for (flag, value) in [("--limit", "10/"), ("--trust-proxy", "10/8"), ("--redis", "nowhere")] {
        let ended = Command::new(&*BINARY).args([flag, value]).output().unwrap();
        assert!(!ended.status.success());
        assert!(String::from_utf8_lossy(&ended.stderr).contains(&format!("\"{value}\"")));
    }
}
