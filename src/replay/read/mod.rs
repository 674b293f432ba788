//! Streams files into a [`Log`]: bytes to lines, lines to fields, fields to requests.

mod clients;
mod dates;
mod delimited;
mod detect;
mod file;
mod json;
mod layout;
mod lines;
mod messages;
mod names;
mod number;
mod plan;
mod record;
mod source;
mod spaced;
mod time;

pub use source::Source;
pub(super) use {names::shown, time::spell};

use std::{cell::Cell, io};

use super::{
    log::{Log, LogBuilder},
    protocol::{Choices, DateOrder, FileSummary, Format, Progress, ReadError, Summary},
};
use crate::Nanos;
use clients::Clients;
use dates::Dates;
use file::FileReader;
use lines::Lines;
use plan::Plan;
use source::Counted;

/// The most that is read. Past any of these, reading stops with an error that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// The requests kept.
    pub requests: u32,
    /// The different clients.
    pub clients: u32,
    /// All clients' keys together, in bytes.
    pub key_bytes: u32,
    /// One line, in bytes.
    pub line_bytes: usize,
}

impl Default for Caps {
    /// What a browser tab holds with room to spare.
    fn default() -> Self {
        Self { requests: 20_000_000, clients: 2_000_000, key_bytes: 256 << 20, line_bytes: 1 << 20 }
    }
}

/// Reads files as one log, in any order of files and lines, and says what it found.
pub fn read(
    sources: &[impl Source],
    choices: &Choices,
    caps: Caps,
    mut on_progress: impl FnMut(Progress),
) -> Result<(Log, Summary), ReadError> {
    let mut order = choices.date_order;
    loop {
        let mut reading = Reading::new(choices, caps, order)?;
        let result = reading.files(sources, &mut on_progress);
        if order.is_none() && reading.dates.order() == DateOrder::MonthFirst {
            order = Some(DateOrder::MonthFirst);
        } else {
            return result
                .map_err(|message| reading.error(message))
                .and_then(|()| reading.finish());
        }
    }
}

/// One pass over all the files.
struct Reading<'a> {
    choices: &'a Choices,
    caps: Caps,
    path_prefix: Option<&'a str>,
    dates: Dates,
    clients: Clients,
    log: LogBuilder,
    summary: Summary,
    /// Why each file that holds no log was passed over.
    skipped: Vec<String>,
}

impl<'a> Reading<'a> {
    fn new(choices: &'a Choices, caps: Caps, order: Option<DateOrder>) -> Result<Self, ReadError> {
        let clients = Clients::new(&choices.trusted_proxies)
            .map_err(|error| ReadError { message: error.to_string(), ..ReadError::default() })?;
        Ok(Self {
            choices,
            caps,
            path_prefix: Some(choices.path_prefix.trim()).filter(|prefix| !prefix.is_empty()),
            dates: Dates::new(order),
            clients,
            log: LogBuilder::default(),
            summary: Summary::default(),
            skipped: Vec::new(),
        })
    }

    fn files(
        &mut self,
        sources: &[impl Source],
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<(), String> {
        let (done, total) = (Cell::new(0), sources.iter().map(Source::size).sum::<u64>().max(1));
        let mut report = |requests| {
            on_progress(Progress { percent: (done.get() * 100 / total).min(100) as u8, requests });
        };
        for source in sources {
            let (name, before) = (shown(source.name().as_bytes()), self.summary.requests);
            let lines = source
                .open()
                .and_then(|file| Lines::new(Counted(file, &done), self.caps.line_bytes));
            let format = lines.and_then(|lines| self.file(&name, lines, &mut report));
            let format = format.map_err(|error| format!("{name}: {error}."))?;
            self.summary.files.push(FileSummary {
                name,
                format,
                requests: self.summary.requests - before,
            });
            report(self.summary.requests);
        }
        Ok(())
    }

    fn file(
        &mut self,
        name: &str,
        mut lines: Lines<'_>,
        report: &mut dyn FnMut(u64),
    ) -> io::Result<Option<Format>> {
        let head = lines.head()?;
        let Some(mut shape) = detect::detect(&head) else {
            self.skipped
                .extend(head.first().map(|_| format!("{name}: {}", messages::not_a_log(&head))));
            return Ok(None);
        };
        let plan = self.plan(&mut shape).map_err(io::Error::other)?;
        let format = shape.format;
        let mut file = FileReader::new(self, name, shape, plan);
        let mut last = 0;
        for (number, text) in &head {
            file.line(*number, text).map_err(io::Error::other)?;
            last = *number;
        }
        while let Some((number, text)) = lines.next()? {
            file.line(number, text).map_err(io::Error::other)?;
            last = number;
            if number.is_multiple_of(LINES_PER_REPORT) {
                report(file.requests());
            }
        }
        file.finish(last).map_err(io::Error::other)?;
        Ok(Some(format))
    }

    fn plan(&mut self, shape: &mut detect::Shape) -> Result<Plan, String> {
        let mut plan = Plan::detected(shape);
        let chosen = plan.choose(shape, self.choices);
        let (own, first) = (plan.fields(shape), &mut self.summary.fields);
        if first.available.is_empty() {
            *first = own;
        } else if chosen.is_ok() {
            for (role, own, first) in
                [("client", own.client, &first.client), ("cost", own.cost, &first.cost)]
            {
                if own.is_some() != first.is_some() {
                    let cure = "read the files apart, or choose the field";
                    return Err(format!("only some of the files have a {role} field; {cure}"));
                }
            }
        }
        chosen.map(|()| plan)
    }

    /// Paths cost time to find, and past the rows that are shown only a filter needs them.
    fn needs_paths(&self) -> bool {
        self.path_prefix.is_some() || self.summary.rows.len() < SHOWN
    }

    #[inline]
    fn add(&mut self, at: Nanos, client: u32, cost: u32) -> Result<(), String> {
        let Caps { requests, clients, key_bytes, .. } = self.caps;
        let (most, what) = if self.summary.requests == u64::from(requests) {
            (requests, "requests")
        } else if client == clients {
            (clients, "clients")
        } else if self.clients.names().bytes() > key_bytes as usize {
            (key_bytes, "bytes of client keys")
        } else {
            self.summary.requests += 1;
            self.log.push(at, client, cost);
            return Ok(());
        };
        Err(format!(
            "the log has more than {most} {what}, the most that is kept; filter it by path, or \
             give a shorter stretch of it"
        ))
    }

    fn finish(self) -> Result<(Log, Summary), ReadError> {
        if let Some(message) = self.dates.doubt() {
            return Err(ReadError { needs_date_order: true, ..self.error(message) });
        }
        if self.summary.requests == 0 {
            let prefix = self.path_prefix.unwrap_or_default();
            return Err(self.error(messages::nothing_kept(&self.summary, prefix, &self.skipped)));
        }
        let log = self.log.finish(self.clients.into_names());
        let (from, to) = (spell(log.first), spell(log.last));
        let summary = Summary { clients: log.clients().len() as u64, from, to, ..self.summary };
        let notes = messages::notes(&summary, self.dates.some_lack_a_zone, &self.skipped);
        Ok((log, Summary { notes, ..summary }))
    }

    fn error(&self, message: String) -> ReadError {
        let fields = Some(&self.summary.fields).filter(|fields| !fields.available.is_empty());
        ReadError { message, fields: fields.cloned().map(Box::new), needs_date_order: false }
    }
}

/// How many rows and problems a summary shows.
const SHOWN: usize = 5;

const LINES_PER_REPORT: u64 = 1 << 15;
