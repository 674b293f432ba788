//! Finds a file's layout, header and time from its first lines, by trying each layout on them.

use super::{
    clients::is_address,
    json,
    layout::{Layout, Split, Splitter},
    lines::Line,
    names::{self, Role},
    number::is_number,
    record::Record,
    spaced,
    time::TimeParser,
};
use crate::replay::protocol::{DateOrder, Format};

/// What a file's first lines show.
pub(super) struct Shape {
    pub(super) layout: Layout,
    pub(super) format: Format,
    pub(super) names: Vec<String>,
    /// Titles above the header are no part of the log.
    pub(super) header: Option<Header>,
    pub(super) time: TimeFields,
    /// The values of the rows that have a time.
    pub(super) rows: Vec<Vec<Vec<u8>>>,
}

pub(super) struct Header {
    pub(super) line: Line,
    pub(super) columns: usize,
}

/// The field that holds the time or, with another for the time of day, the date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TimeFields {
    pub(super) main: usize,
    pub(super) clock: Option<usize>,
}

struct Row {
    line: u64,
    values: Vec<Vec<u8>>,
    times: Vec<TimeFields>,
}

/// The layout that finds a time in the most lines. Among equals, one with a header wins.
pub(super) fn detect(head: &[Line]) -> Option<Shape> {
    let mut best: Option<Shape> = None;
    let layouts =
        if json::opens_document(&head.first()?.1) { &[Layout::Json][..] } else { &LAYOUTS };
    for &layout in layouts {
        let Some(shape) = try_layout(layout, head) else { continue };
        // These two never match by accident, however many other lines lie between.
        if matches!(layout, Layout::Json | Layout::Combined) && shape.rows.len() * 10 >= head.len()
        {
            return Some(shape);
        }
        if best.as_ref().is_none_or(|best| shape.beats(best)) {
            best = Some(shape);
        }
    }
    best
}

impl Shape {
    /// A few damaged rows must not hand a table to a later, looser layout.
    fn beats(&self, earlier: &Self) -> bool {
        let (own, other) = (self.rows.len(), earlier.rows.len());
        let is_named = |shape: &Self| shape.header.is_some() && shape.names.len() > 1;
        match (is_named(self), is_named(earlier)) {
            (true, false) if self.layout != Layout::Spaced => own * 2 > other,
            _ => own > other * 2,
        }
    }

    /// A field's values in the first rows.
    pub(super) fn column(&self, field: usize) -> impl Iterator<Item = &[u8]> {
        self.rows.iter().filter_map(move |row| row.get(field).map(Vec::as_slice))
    }
}

fn try_layout(layout: Layout, head: &[Line]) -> Option<Shape> {
    let keys = match layout {
        Layout::Json => json::names(head.iter().map(|(_, line)| &line[..]), MAX_FIELDS),
        _ => Vec::new(),
    };
    let mut rows = split_rows(layout, &keys, head);
    let counts = count_times(&rows);
    let &(commonest, most) = counts.iter().rev().max_by_key(|(_, count)| count)?;
    let dated = || rows.iter().filter(|row| row.times.contains(&commonest));
    let typical = dated().nth(most / 2)?;
    let line_of = |row: &Row| &head[head.partition_point(|(line, _)| *line < row.line)];

    let (format, known) = format_of(layout, typical, &line_of(typical).1)?;
    let mut names: Vec<_> =
        keys.into_iter().chain(known.split_whitespace().map(String::from)).collect();
    let header = if names.is_empty() { header(&rows, typical, commonest) } else { None };
    let width = match header {
        Some(row) => {
            names.extend(row.values.iter().map(|name| names::shown(name)));
            typical.values.len()
        }
        None if format == Format::Columns && !is_plainly_columns(typical, commonest) => {
            return None;
        }
        None => dated().map(|row| row.values.len()).max()?,
    };
    let names = names::complete(names, width);
    let header = header.map(|row| Header { line: line_of(row).clone(), columns: names.len() });

    let common =
        counts.into_iter().filter(|&(time, count)| count * 2 > most && time.main < names.len());
    let rank = |field: usize| (Role::Time.rank(&names[field]).unwrap_or(usize::MAX), field);
    let (time, _) = common.min_by_key(|(time, _)| rank(time.main))?;
    let first = header.as_ref().map_or(0, |header| header.line.0);
    rows.retain(|row| row.line > first && row.times.contains(&time));
    let rows = rows.into_iter().map(|row| row.values).collect();
    Some(Shape { layout, format, names, header, time, rows })
}

/// In how many rows each field holds a time.
fn count_times(rows: &[Row]) -> Vec<(TimeFields, usize)> {
    let mut counts: Vec<(TimeFields, usize)> = Vec::new();
    for &time in rows.iter().flat_map(|row| &row.times) {
        match counts.iter_mut().find(|(known, _)| *known == time) {
            Some((_, count)) => *count += 1,
            None => counts.push((time, 1)),
        }
    }
    counts
}

/// Any text has spaces, so words with no header need an address, or to be just a time and a name.
fn is_plainly_columns(row: &Row, time: TimeFields) -> bool {
    let last_of_time = time.clock.unwrap_or(time.main).max(time.main);
    let next = row.values.get(last_of_time + 1).map_or(&[][..], Vec::as_slice);
    let may_be_zone = next.len() <= 4 && next.iter().all(u8::is_ascii_uppercase);
    let is_name = !may_be_zone && !next.iter().any(|byte| b",;|".contains(byte));
    let is_pair =
        row.values.len() == 2 + usize::from(time.clock.is_some()) && (next.is_empty() || is_name);
    let has_address = row.values.iter().any(|value| is_address(value));
    !matches!(next, b"AM" | b"PM") && (is_pair || has_address)
}

fn split_rows(layout: Layout, keys: &[String], head: &[Line]) -> Vec<Row> {
    let mut record = Record::of(0..MAX_FIELDS);
    let mut splitter = Splitter::new(layout, keys, None, &record);
    let mut parser = TimeParser::new(DateOrder::DayFirst);
    let mut rows = Vec::new();
    for (line, text) in head {
        // W3C logs, such as CloudFront's, name their fields with spaces whatever separates values.
        if let Some(names) = text.strip_prefix(b"#Fields:") {
            Splitter::Spaced.split(names, &mut record);
        } else if !matches!(splitter.split(text, &mut record), Split::Done) {
            continue;
        }
        let values = record.values();
        rows.push(Row { line: *line, times: times(&values, &mut parser), values });
    }
    rows
}

/// Every way in which a row holds a time.
fn times(values: &[Vec<u8>], parser: &mut TimeParser) -> Vec<TimeFields> {
    let is_clock =
        |value: &Vec<u8>| matches!(value[..], [b'0'..=b'9', b':', ..] | [b'0'..=b'9', _, b':', ..]);
    let clock = values.iter().position(is_clock);
    let mut found = Vec::new();
    for (main, value) in values.iter().enumerate() {
        if parser.parse(value).is_some() {
            found.push(TimeFields { main, clock: None });
        } else if let Some(clock) = clock
            && parser.parse(&[value, &b" "[..], &values[clock]].concat()).is_some()
        {
            found.push(TimeFields { main, clock: Some(clock) });
        }
    }
    found
}

/// The format that a typical row is in, and the names that it gives its fields.
fn format_of(layout: Layout, row: &Row, text: &[u8]) -> Option<(Format, &'static str)> {
    let value = |field: usize| row.values.get(field).map_or(&[][..], Vec::as_slice);
    let has_time = |main| row.times.contains(&TimeFields { main, clock: None });
    let is_balancer = |names: &'static str| {
        let field = |name| names.split_whitespace().position(|known| known == name);
        let has_port = field("client").is_some_and(|client| value(client).contains(&b':'));
        (row.values.len() > 10 && has_port && field("time").is_some_and(has_time)).then_some(names)
    };
    Some(match layout {
        Layout::Json => (Format::JsonLines, ""),
        Layout::Combined if !has_time(2) => return None,
        Layout::Combined => (Format::Combined, spaced::combined_names(&row.values)),
        Layout::Whole => (Format::Timestamps, ""),
        Layout::Delimited(delimiter) if !text.contains(&delimiter) => return None,
        Layout::Delimited(b'\t') => (Format::Tsv, ""),
        Layout::Delimited(_) => (Format::Csv, ""),
        Layout::Spaced => match spaced::BALANCERS.into_iter().find_map(is_balancer) {
            Some(names) => (Format::AwsLoadBalancer, names),
            None => (Format::Columns, ""),
        },
    })
}

/// Of the rows of words above the data, the one that names the most fields that we know.
fn header<'a>(rows: &'a [Row], typical: &Row, time: TimeFields) -> Option<&'a Row> {
    let filled = |row: &Row| row.values.iter().filter(|value| !value.is_empty()).count();
    let known = |row: &Row| row.values.iter().filter(|name| names::is_known(name)).count();
    let is_words =
        |row: &Row| row.times.is_empty() && !row.values.iter().any(|value| is_number(value));
    let mut best: Option<&Row> = None;
    for row in rows.iter().take_while(|row| row.line < typical.line) {
        // A short row with a time, such as "Exported at", can still be part of the title.
        if row.times.contains(&time) && (best.is_some() || filled(row) >= filled(typical)) {
            break;
        }
        let spans_data = row.values.len() >= typical.values.len() - usize::from(known(row) > 1);
        if spans_data
            && is_words(row)
            && best.is_none_or(|best| (known(row), filled(row)) >= (known(best), filled(best)))
        {
            best = Some(row);
        }
    }
    best
}

/// From the strictest to the loosest. A comma comes late, since it also stands in times.
const LAYOUTS: [Layout; 8] = [
    Layout::Json,
    Layout::Combined,
    Layout::Whole,
    Layout::Delimited(b'\t'),
    Layout::Delimited(b';'),
    Layout::Delimited(b','),
    Layout::Delimited(b'|'),
    Layout::Spaced,
];

const MAX_FIELDS: usize = 512;
