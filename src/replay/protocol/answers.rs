use serde::{Deserialize, Serialize};

use super::text;
use crate::{Algorithm, Nanos, Policy};

/// A client of one reading of a log. Reading again may number them differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u32);

/// A client, as a list shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Client {
    /// What to ask about it by.
    pub id: ClientId,
    /// Its key. This is text from the log: show it as text.
    pub name: String,
    /// The requests that it sent.
    pub requests: u64,
}

/// What some policies would have done to a log, with one state for each client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The policies that were asked about.
    #[serde(with = "text::policies")]
    pub policies: Vec<Policy>,
    /// The log's requests.
    pub requests: u64,
    /// The log's clients.
    pub clients: u64,
    /// One for each policy.
    pub totals: Vec<Totals>,
    /// The clients that at least one policy refused.
    pub clients_affected: u64,
    /// The first few of those, most refused first.
    pub most_affected: Vec<AffectedClient>,
    /// The requests that were offered, over the whole log.
    pub timeline: Timeline,
    /// A sentence of warning, if the log's times are too coarse for one of the windows.
    pub too_coarse: Option<String>,
}

/// What one policy would have done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// The algorithm of its first limit.
    #[serde(with = "text::algorithm")]
    pub algorithm: Algorithm,
    /// The requests accepted.
    pub accepted: u64,
    /// The requests refused, for any reason.
    pub rejected: u64,
    /// Of those, the ones refused by a ban.
    pub banned: u64,
    /// Of those, the ones that cost more than a limit can ever hold.
    pub never_fit: u64,
    /// The clients refused at least once.
    pub clients_rejected: u64,
    /// The most requests of one client let through within the first limit's window.
    pub peak: u64,
    /// The requests refused in each bin of the [`Timeline`].
    pub rejected_by_bin: Vec<u32>,
}

/// A client that was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AffectedClient {
    /// Who it is.
    pub client: Client,
    /// Its refused requests under each policy.
    pub rejected: Vec<u64>,
    /// When any of the policies first refused it.
    pub first_rejected_at: Nanos,
}

/// A log's requests, in at most [`MAX_BINS`](Self::MAX_BINS) bins of a round length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// When the first bin begins.
    pub start: Nanos,
    /// The length of each bin.
    pub bin: Nanos,
    /// The requests in each bin.
    pub offered: Vec<u32>,
}

impl Timeline {
    /// About one for every few pixels of a chart.
    pub const MAX_BINS: u64 = 300;

    /// The bin that holds a time of the log.
    #[inline]
    pub fn bin_of(&self, at: Nanos) -> usize {
        (at.saturating_sub(self.start) / self.bin) as usize
    }
}

/// All that one client sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientRequests {
    /// Who it is.
    pub client: Client,
    /// When it sent each request, in order.
    pub times: Vec<Nanos>,
    /// What each cost. Empty if they all cost 1.
    pub costs: Vec<u32>,
}

impl ClientRequests {
    /// Each request's time and cost, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Nanos, u64)> {
        let costs = self.costs.iter().map(|&cost| cost.into()).chain(std::iter::repeat(1));
        self.times.iter().copied().zip(costs)
    }
}

/// How large a limit must be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The clients that count, which is all but those left out.
    pub clients: u64,
    /// One for each policy.
    pub curves: Vec<Curve>,
    /// The few clients that need the largest limits, largest first, whether left out or not.
    pub most_demanding: Vec<Demand>,
}

/// How many clients one policy refuses, for every count of its first limit.
///
/// A smallest limit is `None` if no count is enough, since a bucket's size or a second limit is
/// what refuses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Curve {
    /// The algorithm of that limit.
    #[serde(with = "text::algorithm")]
    pub algorithm: Algorithm,
    /// Falling steps from a limit of 1, each level until the next. Thinned to a few hundred.
    pub points: Vec<Point>,
    /// The smallest limit that refuses nobody.
    pub spares_all: Option<u64>,
    /// The smallest limit that never refuses 99.9% of the clients.
    pub spares_99_9: Option<u64>,
    /// The smallest limit that never refuses 99% of the clients.
    pub spares_99: Option<u64>,
}

/// A step of a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// The count per window.
    pub limit: u64,
    /// The clients that it refuses at least once.
    pub clients_rejected: u64,
}

/// What one client needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    /// Who it is.
    pub client: Client,
    /// For each policy, the smallest limit that never refuses it.
    pub limits: Vec<Option<u64>>,
}
