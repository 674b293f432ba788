use ratelab::replay::{
    Caps,
    protocol::{Choices, DateOrder, Format},
    read,
};

use crate::support::*;

#[test]
fn every_format_gives_the_same_requests_and_paths() {
    for (format, text) in logs() {
        let read @ (_, summary) = &open(&text);
        assert_eq!(requests(read), logged(), "{text}");
        assert_eq!(summary.files[0].format.unwrap().to_string(), format, "{text}");
        let paths: Vec<_> = summary.rows.iter().map(|row| &row.path).collect();
        assert_eq!(
            (paths, summary.unreadable),
            (vec![&"/a".into(), &"/b".into(), &"/a".into()], 0)
        );
        assert_eq!((&*summary.from, &*summary.to), ("2024-03-14 10:00:00", "2024-03-14 10:00:02"));
    }
}

#[test]
fn every_spelling_of_a_time_is_read_to_the_nanosecond() {
    let spellings = [
        ("1710410400", 0),
        ("1710410400.123456789", 123_456_789),
        ("1710410400123", 123_000_000),
        ("1710410400123.5", 123_500_000),
        ("1710410400123456", 123_456_000),
        ("1710410400123456789", 123_456_789),
        ("1.7104104001234567e+09", 123_456_700),
        ("2024-03-14T10:00:00.123456789Z", 123_456_789),
        ("2024-03-14t15:30:00+05:30", 0),
        ("2024-03-14 06:00:00-0400", 0),
        ("2024-03-14 11:00:00+01", 0),
        ("2024-03-14 10:00:00,250", 250_000_000),
        ("2024-03-14 10:00:00.5 UTC", 500_000_000),
        ("2024-03-14 11:00:00 +01:00", 0),
        ("2024-03-14 10:00:00.25 +0000 UTC", 250_000_000),
        ("20240314T100000Z", 0),
        ("2024/03/14 10:00:00", 0),
        ("14/Mar/2024:03:00:00 -0700", 0),
        ("14/MAR/2024:10:00:00.125 +0000", 125_000_000),
        ("14.03.2024 10:00", 0),
        ("14/03/2024 10:00:00", 0),
        ("3/14/2024 10:00:00 AM", 0),
        ("3/14/24 10:00", 0),
        ("3/14/2024, 10:00:00 PM", 12 * 3600 * SECOND),
        ("14 March 2024 10:00:00", 0),
        ("Thu, 14 Mar 2024 10:00:00 GMT", 0),
        ("Mar 14, 2024 @ 10:00:00.001", 1_000_000),
    ];
    for (text, after) in spellings {
        let (_, bare) = open(text);
        assert_eq!(
            (bare.rows[0].at, bare.files[0].format),
            (T0 + after, Some(Format::Timestamps)),
            "{text}"
        );
    }
    let quoted = spellings.map(|(text, _)| format!("\"{text}\",x\n"));
    let in_one_order = quoted.iter().zip(spellings).filter(|(row, _)| !row.starts_with("\"3/14"));
    let (rows, mut times): (String, Vec<_>) =
        in_one_order.map(|(row, (_, after))| (&**row, T0 + after)).unzip();
    times.sort_unstable();
    let read = requests(&open(format!("time,client\n{rows}")));
    assert_eq!(read.into_iter().map(|(_, at, _)| at).collect::<Vec<_>>(), times);
}

#[test]
fn one_late_date_in_any_file_settles_the_order_of_days_and_months() {
    let ambiguous = "03/04/2024 10:00:00\n".repeat(300);
    for (late, from) in [("03/14/2025", "2024-03-04"), ("14/03/2025", "2024-04-03")] {
        let files = [("a", ambiguous.clone()), ("b", format!("{late} 10:00:00"))];
        let (_, summary) = read(&files, &Choices::default(), Caps::default(), |_| {}).unwrap();
        assert_eq!((summary.from, summary.requests), (format!("{from} 10:00:00"), 301));
    }
    let choices = Choices { date_order: Some(DateOrder::MonthFirst), ..Choices::default() };
    assert_eq!(try_read(ambiguous, &choices).unwrap().1.from, "2024-03-04 10:00:00");
    assert_eq!(open("03/03/2024 10:00:00").1.from, "2024-03-03 10:00:00");
}

#[test]
fn the_client_of_a_combined_line_is_found_behind_any_prefix() {
    for (prefix, client) in [
        ("example.com:443 192.0.2.1 - -", "192.0.2.1"),
        ("10.0.0.5:80 192.0.2.1 - ada", "192.0.2.1"),
        ("192.0.2.1 - Ada Lovelace", "192.0.2.1"),
        ("192.0.2.1", "192.0.2.1"),
        ("192.0.2.1\u{a0}-\u{a0}-", "192.0.2.1"),
        ("nginx-1  | 192.0.2.1 - -", "192.0.2.1"),
        ("Mar 14 10:00:00 web nginx[812]: 192.0.2.1 - -", "192.0.2.1"),
        ("Mar 14 10:00:00 lb haproxy[14]: 192.0.2.1:33317", "192.0.2.1"),
        ("Mar 14 10:00:00 10.0.0.5 haproxy[14]: 192.0.2.1:33317", "192.0.2.1"),
        ("access.log.1:192.0.2.1 - -", "192.0.2.1"),
        ("1710410400000,\"192.0.2.1 - -", "192.0.2.1"),
        ("198.51.100.9, 192.0.2.1 - -", "192.0.2.1"),
        ("2001:db8::7 - -", "2001:db8::/56"),
        ("crawler.example.com - -", "crawler.example.com"),
    ] {
        let line = format!("{prefix} [14/Mar/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5");
        assert_eq!(requests(&open(line)), [(client.to_owned(), T0, 1)], "{prefix}");
    }
}

#[test]
fn addresses_are_keyed_as_the_middleware_keys_them() {
    let values = [
        "192.0.2.1:50001",
        "::ffff:192.0.2.1",
        "::ffff:192.0.2.2",
        "2001:db8:0:1::1",
        "[2001:db8:0:ff::2]:443",
        "2001:db8:0:100::1",
    ];
    let text = values.map(|value| format!("1710410400 {value}\n")).concat();
    let keys = [
        "192.0.2.1",
        "192.0.2.1",
        "192.0.2.2",
        "2001:db8:0:100::/56",
        "2001:db8::/56",
        "2001:db8::/56",
    ];
    assert_eq!(clients(&open(text)), keys);
}

#[test]
fn a_port_with_no_brackets_does_not_split_an_ipv6_client() {
    let text = "time,client\n1710410400,2001:db8::7:50001\n1710410400,2001:db8:0:1:2:3:4:5:80";
    assert_eq!(clients(&open(text)), ["2001:db8::/56"; 2]);
}

#[test]
fn a_line_cut_short_counts_only_if_its_time_is_whole() {
    let line = "192.0.2.1 - - [14/Mar/2024:11:00:00 +0100] \"GET / HTTP/1.1\" 200 5";
    for length in 1..line.len() {
        let read = open(format!("{line}\n{}", &line[..length]));
        let count = if line[..length].contains(']') { 2 } else { 1 };
        assert_eq!(requests(&read), vec![("192.0.2.1".to_owned(), T0, 1); count], "{length}");
        assert_eq!(read.1.unreadable as usize, 2 - count);
    }
}

#[test]
fn with_no_header_the_one_word_beside_a_time_is_its_client() {
    assert_eq!(clients(&open("1710410400,ada\n1710410401,grace")), ["ada", "grace"]);
    assert_eq!(open("1710410400,200\n1710410401,404").1.fields.client, None);
}

#[test]
fn rotated_files_in_any_formats_and_order_are_one_log() {
    let [(_, common), .., (_, columns)] = logs();
    let files =
        [("a", gzip(common)), ("empty", vec![]), ("notes", "hello".into()), ("b", columns.into())];
    let read = read(&files, &Choices::default(), Caps::default(), |_| {}).unwrap();
    let twice: Vec<_> =
        logged().into_iter().flat_map(|request| [request.clone(), request]).collect();
    assert_eq!(requests(&read), twice);
    assert_eq!(read.1.files.iter().map(|file| file.requests).collect::<Vec<_>>(), [3, 0, 0, 3]);
    assert!(read.1.notes[0].starts_with("Left out notes: "), "{:?}", read.1.notes);
}

#[test]
fn unreadable_lines_are_counted_and_the_first_are_shown_with_their_numbers() {
    for end in ["\n", "\r\n", "\r"] {
        let rows = [
            "time,client,note",
            "",
            "1710410400,a,\"two",
            "lines\"",
            "soon,b,",
            "1710410401,c,d,e",
        ];
        let text = rows.join(end) + end + &format!("1710410402,a,{end}never,a,{end}").repeat(300);
        let (_, summary) = open(text);
        assert_eq!((summary.requests, summary.unreadable, summary.problems.len()), (301, 302, 5));
        assert_eq!(
            summary.problems[0].to_string(),
            "log line 5: \"soon\" in field \"time\" is not a time"
        );
        assert_eq!((summary.problems[1].line, &*summary.problems[1].text), (6, "1710410401,c,d,e"));
        assert!(summary.notes[0].starts_with("Most lines could not be read"));
    }
}

#[test]
fn a_log_s_text_cannot_steer_a_terminal() {
    let read = open(b"time,client\n1710410400,\x1b[2J<b>\xff");
    assert_eq!(clients(&read), [r"\u{1b}[2J<b>\xff"]);
}
