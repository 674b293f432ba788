//! One file's lines, each to a request or a problem.

use super::{
    Reading,
    detect::{Header, Shape},
    layout::{Split, Splitter},
    names::excerpt,
    number::{self, NoCost},
    plan::Plan,
    record::{Record, is_missing, path_of},
    time::{self, Time, TimeParser},
};
use crate::replay::protocol::{Problem, Row};

pub(super) struct FileReader<'a, 'b> {
    reading: &'a mut Reading<'b>,
    name: &'a str,
    shape: Shape,
    plan: Plan,
    splitter: Splitter,
    record: Record,
    times: TimeParser,
    /// The line on which the current row began, while a quote keeps it open.
    open_since: Option<u64>,
    joined: Vec<u8>,
}

impl<'a, 'b> FileReader<'a, 'b> {
    pub(super) fn new(
        reading: &'a mut Reading<'b>,
        name: &'a str,
        shape: Shape,
        plan: Plan,
    ) -> Self {
        let (splitter, record) = splitter(&shape, plan.record(reading.needs_paths()));
        let times = TimeParser::new(reading.dates.order());
        Self {
            reading,
            name,
            shape,
            plan,
            splitter,
            record,
            times,
            open_since: None,
            joined: Vec::new(),
        }
    }

    /// Takes a line, or says why reading cannot go on.
    #[inline]
    pub(super) fn line(&mut self, number: u64, text: &[u8]) -> Result<(), String> {
        // Files joined with `cat` repeat their header.
        if let Some(Header { line: (first, header), .. }) = &self.shape.header
            && (number <= *first || text == header)
        {
            return Ok(());
        }
        let line = self.open_since.take().unwrap_or(number);
        match self.splitter.split(text, &mut self.record) {
            Split::Done => return self.request(line, text),
            Split::Blank => {}
            Split::Malformed(reason) => self.problem(line, text, |_| reason.to_owned()),
            Split::Unfinished { bytes } => {
                self.open_since = Some(line);
                if bytes > self.reading.caps.line_bytes {
                    return Err(unclosed(line));
                }
            }
        }
        Ok(())
    }

    /// The requests kept so far, from all files.
    pub(super) fn requests(&self) -> u64 {
        self.reading.summary.requests
    }

    /// A last line that is cut short is one problem, but an earlier open quote has swallowed others.
    pub(super) fn finish(mut self, last_line: u64) -> Result<(), String> {
        match self.open_since {
            Some(line) if line < last_line => return Err(unclosed(line)),
            Some(line) => self.problem(line, b"", |_| "it ends inside quotes".to_owned()),
            None => {}
        }
        Ok(())
    }

    #[inline]
    fn request(&mut self, line: u64, text: &[u8]) -> Result<(), String> {
        let Some(time) = self.time() else {
            self.problem(line, text, |file| file.wrong(file.plan.time.main, "a time"));
            return Ok(());
        };
        self.reading.dates.note(time, self.name, line, self.record.get(self.plan.time.main))?;
        if let Some(prefix) = &self.reading.path_prefix {
            let (path, prefix) = (self.path(), prefix.as_bytes());
            let unrooted = path.strip_prefix(b"/").unwrap_or(path);
            if !path.starts_with(prefix) && !unrooted.starts_with(prefix) {
                self.reading.summary.filtered_out += 1;
                return Ok(());
            }
        }
        let cost = match self.plan.cost.map(|field| (field, number::cost(self.record.get(field)))) {
            None => 1,
            Some((_, Ok(cost))) => cost,
            Some((field, Err(NoCost::NotANumber))) => {
                self.problem(line, text, |file| file.wrong(field, "a cost"));
                return Ok(());
            }
            Some((field, Err(NoCost::NotWhole))) => {
                let expected = "a whole number up to 4294967295, with no separator or unit";
                let cure = "correct it, or take no field for the cost";
                return Err(format!("on line {line}, {}; {cure}", self.wrong(field, expected)));
            }
        };
        let Some(client) = self.client() else {
            self.reading.summary.without_client += 1;
            return Ok(());
        };
        if self.reading.summary.rows.len() < super::SHOWN {
            self.show(line, time, client, cost);
        }
        self.reading.add(time.at, client, cost)
    }

    #[inline]
    fn time(&mut self) -> Option<Time> {
        let main = self.record.get(self.plan.time.main);
        match self.plan.time.clock {
            None => self.times.parse(main),
            Some(clock) => {
                self.times.parse(join(&mut self.joined, main, b' ', self.record.get(clock)))
            }
        }
    }

    #[inline]
    fn path(&self) -> &[u8] {
        self.plan.path.map_or(&[], |field| path_of(self.record.get(field)))
    }

    #[inline]
    fn client(&mut self) -> Option<u32> {
        let Some(field) = self.plan.client else { return Some(self.reading.clients.id(EVERYBODY)) };
        let value = self.record.get(field);
        let value = match self.plan.peer.map(|peer| self.record.get(peer)) {
            _ if self.plan.path == Some(field) => path_of(value),
            Some(peer) if is_missing(value) => peer,
            // With proxies named, the peer must be one of them, as in the middleware.
            Some(peer) if !self.reading.choices.trusted_proxies.is_empty() && !is_missing(peer) => {
                join(&mut self.joined, value, b',', peer)
            }
            _ => value,
        };
        (!is_missing(value)).then(|| self.reading.clients.id(value))
    }

    #[cold]
    fn show(&mut self, line: u64, Time { at, .. }: Time, client: u32, cost: u32) {
        let client = excerpt(self.reading.clients.names().get(client));
        let row = Row { line, at, time: time::spell(at), client, cost, path: excerpt(self.path()) };
        self.reading.summary.rows.push(row);
        if !self.reading.needs_paths() {
            (self.splitter, self.record) = splitter(&self.shape, self.plan.record(false));
        }
    }

    #[cold]
    fn problem(&mut self, line: u64, text: &[u8], reason: impl FnOnce(&Self) -> String) {
        self.reading.summary.unreadable += 1;
        if self.reading.summary.problems.len() < super::SHOWN {
            let (file, reason, text) = (self.name.to_owned(), reason(self), excerpt(text));
            self.reading.summary.problems.push(Problem { file, line, reason, text });
        }
    }

    fn wrong(&self, field: usize, expected: &str) -> String {
        let name = excerpt(self.shape.names[field].as_bytes());
        match self.record.get(field) {
            [] => format!("field \"{name}\" is empty"),
            value => format!("\"{}\" in field \"{name}\" is not {expected}", excerpt(value)),
        }
    }
}

fn splitter(shape: &Shape, record: Record) -> (Splitter, Record) {
    let columns = shape.header.as_ref().map(|header| header.columns);
    (Splitter::new(shape.layout, &shape.names, columns, &record), record)
}

fn join<'a>(joined: &'a mut Vec<u8>, first: &[u8], between: u8, second: &[u8]) -> &'a [u8] {
    first.clone_into(joined);
    joined.push(between);
    joined.extend_from_slice(second);
    joined
}

fn unclosed(line: u64) -> String {
    format!("a quote on line {line} is never closed")
}

/// The one client of a log with no client field.
const EVERYBODY: &[u8] = b"all requests";
