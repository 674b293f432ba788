//! Files as people really save them give the requests of the clean file.

use std::io::{self, Read};

use ratelab::replay::{Caps, Source, protocol::Choices, read};

use crate::support::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn resaved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (first, rest) = text.split_at(text.len() / 2);
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("mixed line ends", text.replacen('\n', "\r\n", 1).into()),
        ("no final newline", text.trim_end().into()),
        ("empty rows", format!("\n\n{}", text.replace('\n', "\n\n  \n")).into()),
        ("trailing spaces", text.replace('\n', " \n").into()),
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(text, u16::to_be_bytes)),
        ("gzip", gzip(text)),
        ("gzip in two members", [gzip(first), gzip(rest)].concat()),
        ("gzip of UTF-16", gzip(utf16(text, u16::to_le_bytes))),
        ("title", format!("Requests, March\n\n{text}").into()),
        ("code fence", format!("```\n{text}```\n").into()),
        ("truncated by rotation", format!("\0\0\0\0{text}").into()),
    ]
}

/// A source that gives one byte at a time, so that every place is the edge of a read.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(1);
        self.0.read(&mut buffer[..length])
    }
}

impl Source for Trickle<'_> {
    fn name(&self) -> String {
        "log".to_owned()
    }

    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn open(&self) -> io::Result<impl Read> {
        Ok(Trickle(self.0))
    }
}

#[test]
fn encodings_line_ends_and_titles_change_nothing_in_any_format() {
    for (_, text) in logs() {
        for (change, bytes) in resaved(&text) {
            let read = try_read(bytes, &Choices::default());
            assert_eq!(read.as_ref().map(requests), Ok(logged()), "{change}:\n{text}");
        }
    }
}

#[test]
fn where_reads_happen_to_end_changes_nothing() {
    let text = logs()[0].1.repeat(10) + "unreadable\n";
    for (change, bytes) in resaved(&text) {
        let trickled = read(&[Trickle(&bytes)], &Choices::default(), Caps::default(), |_| {});
        assert_eq!(trickled.unwrap().1, open(&bytes).1, "{change}");
    }
}

#[test]
fn spreadsheets_habits_change_nothing() {
    let header = "time,user,cost\n";
    let rows =
        "2024-03-14 10:00:02,ada,2\n2024-03-14 10:00:00,grace,30\n2024-03-14 10:00:01,ada,1\n";
    let clean = format!("{header}{rows}");
    let quoted = clean.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\",\"")));
    let reversed = clean.lines().map(|row| row.rsplit(',').collect::<Vec<_>>().join(",") + "\n");
    for text in [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', "|"),
        clean.replace(',', ", "),
        clean.replace('\n', ",\n"),
        clean.replace(',', ";").replace(":02;", ":02,000;"),
        clean.replace("2024-03-14", "3/14/2024"),
        clean.replace(",30", ",3.0e1").replace(",2\n", ",2.0\n"),
        quoted.collect(),
        reversed.collect(),
        format!(" TIME , User ,Cost\n{rows}"),
        format!("sep=,\n{clean},,\n,,\n"),
        format!("Traffic,,\n,,\n{clean}"),
        format!("Exported,2024-03-15 08:00:00\nBy,Ops\n\n{clean}"),
        format!("2024-03-15 08:00:00\n{clean}"),
        format!("When,Who,What\n{header}UTC,name,tokens\n{rows}Total,,33\n"),
        format!("{header}{}", rows.replacen('\n', &format!("\n\u{feff}{header}"), 1)),
    ] {
        let expected = [("ada", 1, 1), ("ada", 2, 2), ("grace", 0, 30)];
        let expected =
            expected.map(|(client, second, cost)| (client.to_owned(), T0 + second * SECOND, cost));
        assert_eq!(requests(&open(&text)), expected, "{text}");
    }
}

#[test]
fn a_column_of_times_may_have_a_header() {
    for text in ["timestamp\n1710410400\n", "Request time\n2024-03-14 10:00:00,000\n"] {
        let (_, summary) = open(text);
        assert_eq!((summary.rows[0].at, summary.unreadable, summary.fields.client), (T0, 0, None));
    }
}
