use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Nanos;

/// How to read a log. The default leaves everything to detection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// The field that holds a request's time, if not the detected one.
    pub time: Option<String>,
    /// The field that tells clients apart. With none, all requests are one client's.
    pub client: Pick,
    /// The field that holds a request's cost. With none, each costs 1.
    pub cost: Pick,
    /// Only requests whose path starts with this are kept.
    pub path_prefix: String,
    /// How to read a date such as 01/02/2024, if no other date in the log settles it.
    pub date_order: Option<DateOrder>,
    /// Addresses or CIDR ranges to pass over, from the right, in a list of forwarded addresses.
    pub trusted_proxies: Vec<String>,
}

/// A choice of field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pick {
    /// Whichever detection finds, if any.
    #[default]
    Detected,
    /// No field.
    Nothing,
    /// One of [`Fields::available`], in any letter case.
    Field(String),
}

/// Which comes first in a date of numbers that ends with the year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// 01/02/2024 is in February.
    DayFirst,
    /// 01/02/2024 is in January.
    MonthFirst,
}

/// What was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// Whether this is the built-in sample, which no real client sent.
    pub synthetic: bool,
    /// Each file, in the order given.
    pub files: Vec<FileSummary>,
    /// The fields of the first file that holds a log.
    pub fields: Fields,
    /// The first few requests, as they were understood.
    pub rows: Vec<Row>,
    /// The requests kept. There is at least one.
    pub requests: u64,
    /// The clients that sent them.
    pub clients: u64,
    /// The requests that the path prefix left out.
    pub filtered_out: u64,
    /// The requests left out because their client field is empty.
    pub without_client: u64,
    /// The lines that could not be read.
    pub unreadable: u64,
    /// The first few of those.
    pub problems: Vec<Problem>,
    /// The earliest request's time, as `2024-03-01 10:00:00.25` in UTC.
    pub from: String,
    /// The latest request's time, in the same form.
    pub to: String,
    /// Sentences about whatever was assumed or left out, to show beside the answers.
    pub notes: Vec<String>,
}

/// What one file held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSummary {
    /// Its name.
    pub name: String,
    /// `None` if it is empty or holds no log.
    pub format: Option<Format>,
    /// The requests kept from it.
    pub requests: u64,
}

/// A kind of log. It prints as a name for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// The common and combined logs of nginx and Apache.
    Combined,
    /// The logs of an application, classic or network load balancer.
    AwsLoadBalancer,
    /// One JSON object on each line.
    JsonLines,
    /// Columns with commas, semicolons or bars between them.
    Csv,
    /// Columns with tabs between them.
    Tsv,
    /// Columns with spaces between them.
    Columns,
    /// A time on each line, and nothing else.
    Timestamps,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Combined => "common or combined log",
            Self::AwsLoadBalancer => "AWS load balancer log",
            Self::JsonLines => "JSON lines",
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Columns => "space-separated columns",
            Self::Timestamps => "bare timestamps",
        })
    }
}

/// A log's fields, and those that were taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields {
    /// Every field that can be chosen.
    pub available: Vec<String>,
    /// The field taken for the time.
    pub time: String,
    /// The field taken for the client.
    pub client: Option<String>,
    /// The field taken for the cost.
    pub cost: Option<String>,
    /// The field that the path prefix applies to. Without one there is nothing to filter by.
    pub path: Option<String>,
}

/// One request, as it was understood.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Its line in its file, from 1.
    pub line: u64,
    /// Its time.
    pub at: Nanos,
    /// The same time, as `2024-03-01 10:00:00.25` in UTC.
    pub time: String,
    /// The key that it counts against.
    pub client: String,
    /// Its cost.
    pub cost: u32,
    /// Its path, or nothing.
    pub path: String,
}

/// A line that could not be read. It prints as `FILE line N: reason`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u64,
    /// What is wrong with it.
    pub reason: String,
    /// The start of the line.
    pub text: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} line {}: {}", self.file, self.line, self.reason)
    }
}

/// Why a log gives no answer. It prints as its message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadError {
    /// The cause and, where there is one, the cure.
    pub message: String,
    /// The fields, if reading came that far, so that other ones can be chosen.
    pub fields: Option<Box<Fields>>,
    /// Whether setting [`Choices::date_order`] is the cure.
    pub needs_date_order: bool,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}
