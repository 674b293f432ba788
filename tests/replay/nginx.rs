//! The export, checked against a real nginx. That has its own clock, so these tests take real time.

use std::{
    fs,
    io::{Read, Write},
    os::unix::net::UnixStream,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use ratelab::{
    Nanos, Policy,
    replay::{NginxError, nginx_config},
};
use tempfile::TempDir;

use crate::support::*;

#[test]
fn rates_are_given_per_second_or_minute_or_refused() {
    let config = |limit| nginx_config(&policy(limit));
    for (limit, parts) in [
        ("token-bucket:600/1m", ["rate=10r/s;", "burst=599 nodelay;"]),
        ("leaky-bucket:5/10s,size=3", ["rate=30r/m;", "burst=2;"]),
        ("token-bucket:1/100ms", ["rate=10r/s;", "limit_req zone=ratelab;"]),
        ("token-bucket:100/1m", ["rate=100r/m;", "rounds this rate down to 99.96 a minute"]),
    ] {
        let config = config(limit).unwrap();
        assert!(parts.iter().all(|part| config.contains(part)), "{config}");
    }
    assert!(config("100/1h").unwrap_err().to_string().contains("cannot express 100/1h"));
    assert!(matches!(config("sliding-log:1/1s"), Err(NginxError::NotABucket(_))));
    let banning = policy("1/1s").with_ban("5/1h".parse().unwrap());
    assert!(nginx_config(&banning).unwrap().contains("# nginx has no bans, so 5/1h is left out."));
}

#[test]
fn replaying_nginx_s_own_combined_log_gives_its_counts() {
    // Nothing refills in under a minute, so whole-second times lose nothing.
    let stacked = policy("1/1m,size=9").and("1/1m,size=4".parse().unwrap()).unwrap();
    for (policy, accepted) in [(policy("1/1m,size=5"), 10), (policy("1/1m"), 2), (stacked, 8)] {
        let nginx = Nginx::start(&policy, "combined");
        let statuses = nginx.burst(16);
        let totals = open(nginx.log(16)).0.replay(&[policy]).totals.remove(0);
        assert_eq!((totals.accepted, totals.rejected), counts(&statuses));
        assert_eq!(totals.accepted, accepted);
    }
}

#[test]
fn both_buckets_refill_in_nginx_as_they_do_in_the_replay() {
    for limit in ["token-bucket:4/1s,size=3", "leaky-bucket:4/1s,size=3"] {
        let (statuses, log) =
            (0..10).find_map(|_| paced_traffic(&policy(limit))).expect("a clear run");
        let totals = open(log).0.replay(&[policy(limit)]).totals.remove(0);
        assert_eq!((totals.accepted, totals.rejected), counts(&statuses), "{limit}");
        assert!(totals.accepted > 6 && totals.rejected > 0, "{totals:?}");
    }
}

/// Three bursts with refills between them, unless a request came just as a token did. nginx limits
/// by one clock and logs by another, and they can round a millisecond apart.
fn paced_traffic(policy: &Policy) -> Option<(Vec<u16>, Vec<u8>)> {
    let nginx = Nginx::start(policy, "arrivals");
    let statuses = thread::scope(|scope| {
        let bursts = [0, 330, 330].map(|pause| {
            thread::sleep(Duration::from_millis(pause));
            scope.spawn(|| nginx.burst(12))
        });
        bursts.map(|burst| burst.join().unwrap()).concat()
    });
    let log = nginx.log(statuses.len());
    let all = requests(&open(&log));
    let is_close =
        |gap: Nanos| gap > SECOND / 8 && (gap + 2 * MILLISECOND) % (SECOND / 4) <= 4 * MILLISECOND;
    let is_clear = all.iter().all(|one| all.iter().all(|other| !is_close(one.1.abs_diff(other.1))));
    is_clear.then_some((statuses, log))
}

fn counts(statuses: &[u16]) -> (u64, u64) {
    [200, 429]
        .map(|wanted| statuses.iter().filter(|&&status| status == wanted).count() as u64)
        .into()
}

struct Nginx {
    process: Child,
    folder: TempDir,
}

impl Nginx {
    /// A delayed request is logged when it leaves, so the `arrivals` format notes when it came.
    fn start(policy: &Policy, format: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (root, limits) = (folder.path().display(), nginx_config(policy).unwrap());
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let config = format!(
            r#"daemon off; master_process off; user daemon; pid pid; error_log stderr crit; events {{}}
            http {{
                {temporary}
                {limits}
                log_format arrivals '{{"time":$arrived,"remote_addr":"$remote_addr"}}';
                server {{
                    listen unix:{root}/socket;
                    set_real_ip_from unix:;
                    set $arrived $msec;
                    access_log access.log {format};
                    location / {{ empty_gif; }}
                }}
            }}"#
        );
        fs::write(folder.path().join("nginx.conf"), config).unwrap();
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let nginx = Self { process: command.spawn().expect("nginx is on the path"), folder };
        wait_for("nginx to listen", || nginx.connect());
        nginx
    }

    /// Sends requests from two clients in turn, all before reading any answer.
    fn burst(&self, requests: usize) -> Vec<u16> {
        let send = |index: usize| {
            let mut stream = self.connect().unwrap();
            let request = format!("GET / HTTP/1.0\r\nX-Real-IP: 192.0.2.{}\r\n\r\n", index % 2 + 1);
            stream.write_all(request.as_bytes()).unwrap();
            stream
        };
        let status = |mut stream: UnixStream| {
            let mut response = Vec::new();
            stream.read_to_end(&mut response).unwrap();
            str::from_utf8(&response[9..12]).unwrap().parse().unwrap()
        };
        (0..requests).map(send).collect::<Vec<_>>().into_iter().map(status).collect()
    }

    fn connect(&self) -> Option<UnixStream> {
        UnixStream::connect(self.folder.path().join("socket")).ok()
    }

    fn log(&self, lines: usize) -> Vec<u8> {
        let read = || fs::read_to_string(self.folder.path().join("access.log")).ok();
        wait_for("nginx to log", || read().filter(|log| log.lines().count() == lines)).into()
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        // It may have ended already, which the test has then reported.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(20), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}
