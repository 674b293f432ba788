//! What cannot be read gets a message that names the cause, never an answer.

use std::io::{self, Read};

use ratelab::replay::{Caps, Source, protocol::Choices, read};

use crate::support::*;

#[test]
fn each_kind_of_unusable_file_is_named() {
    let whole = gzip(logs()[0].1.repeat(50));
    let cases: [(&[u8], &str); _] = [
        (b"", "the log is empty"),
        (b"\n \n", "the log is empty"),
        (b"time,client\n", "only the line \"time,client\""),
        (b"Dear diary,\nit rained.", "hold no request; they begin with \"Dear diary,\""),
        (b"time,client\n0.5,a\n1.5,a", "Unix seconds"),
        (b"time,client\n45365.41667,a", "\"45365.41667,a\""),
        (b"time,client\n1.71041E+09,a", "\"1.71041E+09,a\""),
        (b"time,client\n2024-03-14,a", "a date and a time of day"),
        (b"time,client\n2024-03-14 10:00:00 EST,a", "\"2024-03-14 10:00:00 EST,a\""),
        (b"[\n  {\n    \"time\": \"2024-03-14T10:00:00Z\"\n  }\n]", "not JSON lines"),
        (b"[{\"ts\":1710410400},{\"ts\":1710410401}]", "not JSON lines"),
        (b"2024-03-14 10:00:00 EST", "a date and a time of day"),
        (b"time,user_id\nnoon,123456789", "\"noon\" in field \"time\" is not a time"),
        (b"2024/03/14 10:00:00 [error] 7#7: timed out, client: 192.0.2.1, server: _", "no request"),
        (b"t\0i\0m\0e\0", "UTF-16 with no byte-order mark"),
        (b"PK\x03\x04", "a zip archive or a spreadsheet"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (&whole[..whole.len() - 20], "gzip data is damaged or cut short"),
        (b"14/03/2024 10:00\n03/14/2024 10:00", "on line 2 has the month first"),
        (b"03/14/2024 10:00\n14/03/2024 10:00", "on line 2 has the day first"),
        (
            b"time,note\n1710410400,a\n1710410401,\"b\n1710410402,c",
            "quote on line 3 is never closed",
        ),
        (b"time,cost\n1710410400,1\n1710410401,0.5", "on line 3, \"0.5\" in field \"cost\""),
    ];
    for (bytes, cause) in cases {
        let message = refusal(bytes);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_cost_that_could_mean_two_things_is_not_guessed() {
    for cost in ["1,200", "1.200", "1.000", "1 200", "12 tokens", "-1", "4294967296"] {
        let message = refusal(format!("time;cost\n1710410400;{cost}"));
        assert!(message.contains(&format!("\"{cost}\" in field \"cost\"")), "{message}");
    }
}

#[test]
fn ambiguous_dates_ask_for_their_order() {
    let error = try_read("time\n01/02/2024 10:00:00", &Choices::default()).unwrap_err();
    assert!(error.needs_date_order);
    assert!(error.message.starts_with("log line 2: \"01/02/2024 10:00:00\" is ambiguous"));
}

#[test]
fn files_with_and_without_clients_do_not_mix() {
    let files = [("a", "time,client\n1710410400,x"), ("b", "1710410400")];
    let error = read(&files, &Choices::default(), Caps::default(), |_| {}).unwrap_err();
    assert!(error.message.starts_with("b: only some of the files have a client field"));
}

#[test]
fn each_cap_is_met_exactly_and_named_when_passed() {
    let text = "1710410400,aa\n1710410400,bb\n1710410400,aa\n";
    let exact = Caps { requests: 3, clients: 2, key_bytes: 4, line_bytes: 13 };
    let with = |caps| read(&[("log", text)], &Choices::default(), caps, |_| {});
    assert_eq!(with(exact).unwrap().1.requests, 3);
    for (caps, cause) in [
        (Caps { requests: 2, ..exact }, "more than 2 requests"),
        (Caps { clients: 1, ..exact }, "more than 1 clients"),
        (Caps { key_bytes: 3, ..exact }, "more than 3 bytes of client keys"),
        (Caps { line_bytes: 12, ..exact }, "line 1 is longer than 12 bytes"),
    ] {
        let error = with(caps).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_line_that_never_ends_is_refused_without_reading_on() {
    struct Endless;

    impl Source for Endless {
        fn name(&self) -> String {
            "endless".to_owned()
        }

        fn size(&self) -> u64 {
            u64::MAX
        }

        fn open(&self) -> io::Result<impl Read> {
            Ok(io::repeat(b'a'))
        }
    }

    let error = read(&[Endless], &Choices::default(), Caps::default(), |_| {}).unwrap_err();
    assert!(error.message.contains("line 1 is longer than 1048576 bytes"), "{error}");
}
