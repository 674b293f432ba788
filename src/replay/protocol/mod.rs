//! What the page and its worker say to each other: plain data, with every number ready to show.

mod answers;
mod reading;
mod text;

pub use answers::{
    AffectedClient, Client, ClientId, ClientRequests, Curve, Demand, Limits, Outcome, Point,
    Timeline, Totals,
};
pub use reading::{
    Choices, DateOrder, Fields, FileSummary, Format, Pick, Problem, ReadError, Row, Summary,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Policy;

/// A job for the worker. Each gets exactly one reply, apart from [`Reply::Progress`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Read the files that come with this request, in place of the last log.
    Read(Choices),
    /// Read the synthetic sample, in place of the last log.
    ReadSample(Choices),
    /// Answer a question about the last log.
    Ask(Question),
}

/// A question about a log. Its answer lists its findings in the order of `policies`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// What would each policy have done? Gets [`Reply::Replayed`].
    Replay {
        /// Usually one for each algorithm.
        #[serde(with = "text::policies")]
        policies: Vec<Policy>,
    },
    /// What did one client send? Gets [`Reply::Client`].
    Client(ClientId),
    /// How large must the first limit of each policy be? Gets [`Reply::Limits`].
    FindLimit {
        /// The count of each one's first limit is searched for. All else stays as it is.
        #[serde(with = "text::policies")]
        policies: Vec<Policy>,
        /// Whether a bucket keeps its size. Otherwise its size follows the count.
        keep_size: bool,
        /// The clients that need not be spared.
        left_out: Vec<ClientId>,
    },
    /// Which clients would these policies have refused? Gets [`Reply::Csv`].
    Csv {
        /// One column each.
        #[serde(with = "text::policies")]
        policies: Vec<Policy>,
    },
}

/// What the worker sends back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// Reading goes on.
    Progress(Progress),
    /// The log was read, and questions are now about it.
    Read(Box<Summary>),
    /// The log could not be read, and there is now none to ask about.
    Unreadable(ReadError),
    /// The answer to [`Question::Replay`].
    Replayed(Outcome),
    /// The answer to [`Question::Client`].
    Client(ClientRequests),
    /// The answer to [`Question::FindLimit`].
    Limits(Limits),
    /// The answer to [`Question::Csv`].
    Csv(String),
    /// There is no log, or it has no such client.
    NoAnswer,
}

/// How far reading has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The share of all the files' bytes, from 0 to 100.
    pub percent: u8,
    /// The requests found so far.
    pub requests: u64,
}

/// A message as compact bytes. Both ends come from one build, so the encoding has no version.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

/// The message that [`encode`] made `bytes` from, if it did.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
