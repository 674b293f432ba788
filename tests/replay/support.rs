use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use ratelab::{
    Algorithm, Limit, Nanos, Policy,
    replay::{
        Caps, Log,
        protocol::{Choices, ClientId, Pick, ReadError, Summary},
        read,
    },
};

pub const SECOND: Nanos = 1_000_000_000;
pub const MILLISECOND: Nanos = 1_000_000;

/// 2024-03-14 10:00:00 UTC.
pub const T0: Nanos = 1_710_410_400 * SECOND;

/// A client, a time and a cost.
pub type Request = (String, Nanos, u64);

pub fn try_read(bytes: impl AsRef<[u8]>, choices: &Choices) -> Result<(Log, Summary), ReadError> {
    read(&[("log", bytes)], choices, Caps::default(), |_| {})
}

#[track_caller]
pub fn open(bytes: impl AsRef<[u8]>) -> (Log, Summary) {
    try_read(bytes, &Choices::default()).unwrap()
}

#[track_caller]
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    try_read(bytes, &Choices::default()).map(|(_, summary)| summary).unwrap_err().message
}

/// Every request that was kept, by client and then by time.
pub fn requests((log, summary): &(Log, Summary)) -> Vec<Request> {
    let mut all = Vec::new();
    for id in 0..summary.clients as u32 {
        let sent = log.client_requests(ClientId(id)).unwrap();
        all.extend(sent.iter().map(|(at, cost)| (sent.client.name.clone(), at, cost)));
    }
    all.sort_by(|one, other| one.0.cmp(&other.0));
    all
}

pub fn clients(read: &(Log, Summary)) -> Vec<String> {
    requests(read).into_iter().map(|(client, ..)| client).collect()
}

pub fn by_client(field: &str) -> Choices {
    Choices { client: Pick::Field(field.to_owned()), ..Choices::default() }
}

pub fn policy(limit: &str) -> Policy {
    Policy::new(limit.parse().unwrap())
}

pub fn each_algorithm(rate: &str) -> Vec<Policy> {
    Algorithm::ALL.map(|algorithm| Limit::new(algorithm, rate.parse().unwrap()).into()).to_vec()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The same three requests in each format that has a client, named by its format.
pub fn logs() -> [(&'static str, String); 12] {
    let lines = |header: &str, line: &dyn Fn(&str, u32, &str) -> String| {
        let rows = [("192.0.2.1", 2, "/a"), ("192.0.2.2", 0, "/b"), ("192.0.2.1", 1, "/a")];
        let rows = rows.map(|(ip, second, path)| line(ip, second, path) + "\n");
        header.to_owned() + &rows.concat()
    };
    let common = |ip: &str, second, path: &str| {
        format!(r#"{ip} - - [14/Mar/2024:11:00:0{second} +0100] "GET {path}?q=1 HTTP/1.1" 200 5"#)
    };
    let balancer = |ip: &str, second, path: &str| {
        format!(
            "2024-03-14T10:00:0{second}.000000Z app/lb/50dc {ip}:281{second} 10.0.0.1:80 0.0 0.1 \
             0.0 200 200 34 366 \"GET https://example.com:443{path} HTTP/1.1\" \"curl/8\" - -"
        )
    };
    [
        ("common or combined log", lines("", &common)),
        (
            "common or combined log",
            lines("", &|ip, s, path| common(ip, s, path) + r#" "-" "a \"b\", c""#),
        ),
        ("AWS load balancer log", lines("", &balancer)),
        (
            "AWS load balancer log",
            lines("", &|ip, s, path| format!("h2 {}", balancer(ip, s, path))),
        ),
        (
            "JSON lines",
            lines("", &|ip, s, path| {
                format!(
                    r#"{{"ts":171041040{s}.0,"request":{{"remote_ip":"{ip}","uri":"{path}"}}}}"#
                )
            }),
        ),
        (
            "JSON lines",
            lines("", &|ip, s, path| {
                format!(
                    r#"{{"upstream_addr":"10.0.0.1:80","remote_addr":"{ip}","agent":"\x22",
                "request":"GET {path} HTTP/1.1","time_iso8601":"2024-03-14T10:00:0{s}+00:00"}}"#
                )
                .replace('\n', "")
            }),
        ),
        (
            "CSV",
            lines("time,client,path\n", &|ip, s, path| {
                format!("2024-03-14T10:00:0{s}Z,{ip},{path}")
            }),
        ),
        ("CSV", lines("", &|ip, s, path| format!("171041040{s}000,{ip},{path}"))),
        (
            "CSV",
            lines("URL;Tag;Zeit;Wer\n", &|ip, s, path| {
                format!("{path};14.03.2024;10:00:0{s};{ip}")
            }),
        ),
        (
            "TSV",
            lines("Client IP\tTimestamp\tURI\n", &|ip, s, path| {
                format!("{ip}\t171041040{s}\t{path}")
            }),
        ),
        (
            "TSV",
            lines("#Version: 1.0\n#Fields: date time c-ip cs-uri-stem\n", &|ip, s, path| {
                format!("2024-03-14\t10:00:0{s}\t{ip}\t{path}")
            }),
        ),
        (
            "space-separated columns",
            lines("", &|ip, s, path| format!("2024-03-14 10:00:0{s} {ip} {path}")),
        ),
    ]
}

/// What each of [`logs`] holds.
pub fn logged() -> Vec<Request> {
    let requests = [("192.0.2.1", 1), ("192.0.2.1", 2), ("192.0.2.2", 0)];
    requests.map(|(client, second)| (client.to_owned(), T0 + second * SECOND, 1)).to_vec()
}
