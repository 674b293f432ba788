//! The table of requests: 8 bytes each, or 12 with a cost, grouped by client and sorted by time.

use std::ops::Range;

use super::{
    protocol::{Client, ClientId, ClientRequests, Timeline},
    read::shown,
};
use crate::{
    Nanos,
    setting::period::{DAY, HOUR, MILLISECOND, MINUTE, SECOND},
};

/// A log that has been [`read`](super::read()), ready for questions. It has at least one request.
#[derive(Debug)]
pub struct Log {
    names: Names,
    /// Where each client's requests begin, and then where the last one's end.
    bounds: Vec<u32>,
    times: Vec<Nanos>,
    /// Empty if every request costs 1.
    costs: Vec<u32>,
    pub(super) first: Nanos,
    pub(super) last: Nanos,
    /// The step that all times are multiples of, from a nanosecond to a minute.
    pub(super) resolution: Nanos,
    pub(super) timeline: Timeline,
}

/// One client's requests.
#[derive(Clone, Copy)]
pub(super) struct Requests<'a> {
    pub(super) times: &'a [Nanos],
    costs: &'a [u32],
}

impl Log {
    /// The client whose key is `name`, as answers show it.
    pub fn client_named(&self, name: &str) -> Option<ClientId> {
        self.clients().find(|&id| shown(self.names.get(id.0)) == name)
    }

    /// All that one client sent, if there is such a client.
    pub fn client_requests(&self, id: ClientId) -> Option<ClientRequests> {
        let Requests { times, costs } = self.has(id).then(|| self.requests(id))?;
        Some(ClientRequests {
            client: self.client(id),
            times: times.to_vec(),
            costs: costs.to_vec(),
        })
    }

    /// The memory that the log holds, in bytes.
    pub fn bytes(&self) -> usize {
        let words = self.costs.capacity() + self.bounds.capacity() + self.names.ends.capacity();
        self.times.capacity() * size_of::<Nanos>()
            + words * size_of::<u32>()
            + self.names.bytes.capacity()
    }

    pub(super) fn clients(&self) -> impl ExactSizeIterator<Item = ClientId> + use<> {
        (0..self.names.ends.len() as u32).map(ClientId)
    }

    pub(super) fn has(&self, id: ClientId) -> bool {
        (id.0 as usize) < self.names.ends.len()
    }

    pub(super) fn request_count(&self) -> u64 {
        self.times.len() as u64
    }

    pub(super) fn client(&self, id: ClientId) -> Client {
        let requests = self.requests(id).times.len() as u64;
        Client { id, name: shown(self.names.get(id.0)), requests }
    }

    #[inline]
    pub(super) fn requests(&self, id: ClientId) -> Requests<'_> {
        let range = range(&self.bounds[id.0 as usize..]);
        Requests { times: &self.times[range.clone()], costs: self.costs.get(range).unwrap_or(&[]) }
    }
}

impl Requests<'_> {
    /// Each request's time and cost, in order.
    #[inline]
    pub(super) fn iter(self) -> impl Iterator<Item = (Nanos, u64)> {
        let cost = move |index| self.costs.get(index).map_or(1, |&cost: &u32| cost.into());
        self.times.iter().enumerate().map(move |(index, &at)| (at, cost(index)))
    }

    #[inline]
    pub(super) fn total_cost(self) -> u64 {
        match self.costs {
            [] => self.times.len() as u64,
            costs => costs.iter().copied().map(u64::from).sum(),
        }
    }
}

/// Clients' keys, end to end in one allocation.
#[derive(Debug, Default)]
pub(super) struct Names {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Names {
    pub(super) fn push(&mut self, name: &[u8]) -> u32 {
        self.bytes.extend_from_slice(name);
        self.ends.push(self.bytes.len() as u32);
        self.ends.len() as u32 - 1
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.bytes[start as usize..self.ends[id as usize] as usize]
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.bytes.len()
    }
}

/// Requests in the order read. Blocks, because a vector that doubles would need thrice the memory.
#[derive(Default)]
pub(super) struct LogBuilder {
    blocks: Vec<Vec<Entry>>,
    has_costs: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    at: Nanos,
    client: u32,
    cost: u32,
}

impl LogBuilder {
    #[inline]
    pub(super) fn push(&mut self, at: Nanos, client: u32, cost: u32) {
        if self.blocks.last().is_none_or(|block| block.len() == BLOCK) {
            self.blocks.push(Vec::with_capacity(BLOCK));
        }
        self.has_costs |= cost != 1;
        self.blocks.last_mut().expect("there is a block").push(Entry { at, client, cost });
    }

    pub(super) fn finish(self, mut names: Names) -> Log {
        names.bytes.shrink_to_fit();
        names.ends.shrink_to_fit();
        let entries = || self.blocks.iter().flatten();
        let mut bounds = vec![0; names.ends.len() + 1];
        let (mut first, mut last, mut resolution) = (Nanos::MAX, 0, MINUTE);
        for entry in entries() {
            bounds[entry.client as usize] += 1;
            (first, last) = (first.min(entry.at), last.max(entry.at));
            while resolution > 1 && !entry.at.is_multiple_of(resolution) {
                resolution = SECOND.min(resolution / 10);
            }
        }
        let mut timeline = empty_timeline(first, last, resolution);
        for entry in entries() {
            let bin = timeline.bin_of(entry.at);
            timeline.offered[bin] += 1;
        }

        // A counting sort: each bound starts at its client's end, and steps back to its start.
        let mut count = 0;
        for bound in &mut bounds {
            count += *bound;
            *bound = count;
        }
        let mut times = vec![0; count as usize];
        let mut costs = vec![0; if self.has_costs { count as usize } else { 0 }];
        for entry in self.blocks.into_iter().rev().flat_map(|block| block.into_iter().rev()) {
            let bound = &mut bounds[entry.client as usize];
            *bound -= 1;
            times[*bound as usize] = entry.at;
            if let Some(cost) = costs.get_mut(*bound as usize) {
                *cost = entry.cost;
            }
        }
        for range in bounds.windows(2).map(range) {
            sort(&mut times[range.clone()], costs.get_mut(range));
        }
        Log { names, bounds, times, costs, first, last, resolution, timeline }
    }
}

#[inline]
fn range(bounds: &[u32]) -> Range<usize> {
    bounds[0] as usize..bounds[1] as usize
}

/// Requests of one instant stay in the order read, which matters when their costs differ.
fn sort(times: &mut [Nanos], costs: Option<&mut [u32]>) {
    match costs {
        Some(costs) if !times.is_sorted() => {
            let numbered = times.iter().zip(&*costs).zip(0_u32..);
            let mut requests: Vec<_> =
                numbered.map(|((&at, &cost), order)| (at, order, cost)).collect();
            requests.sort_unstable();
            for (index, (at, _, cost)) in requests.into_iter().enumerate() {
                (times[index], costs[index]) = (at, cost);
            }
        }
        _ => times.sort_unstable(),
    }
}

/// A bin shorter than the times' resolution would draw gaps that are not in the traffic.
fn empty_timeline(first: Nanos, last: Nanos, resolution: Nanos) -> Timeline {
    let steps = |unit, counts: &'static [u64]| counts.iter().map(move |count| count * unit);
    let mut lengths = steps(MILLISECOND, &[1, 2, 5, 10, 20, 50, 100, 200, 500])
        .chain(steps(SECOND, &[1, 2, 5, 10, 15, 30]))
        .chain(steps(MINUTE, &[1, 2, 5, 10, 15, 30]))
        .chain(steps(HOUR, &[1, 2, 3, 6, 12]))
        .chain(steps(DAY, &[1, 2, 7, 14, 30, 90]));
    let bins = |bin| last / bin - first / bin + 1;
    let bin = lengths
        .find(|&bin| bin >= resolution && bins(bin) <= Timeline::MAX_BINS)
        .unwrap_or(365 * DAY);
    Timeline { start: first - first % bin, bin, offered: vec![0; bins(bin) as usize] }
}

const BLOCK: usize = 1 << 14;
