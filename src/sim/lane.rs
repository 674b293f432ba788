use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
    ops::Range,
};

use super::{Outcome, Overhead, Peak, PeakMeter, Request, fleet::Fleet, history::leaving_time};
use crate::{Algorithm, Limit, Nanos, Policy, Verdict, algorithm::Reading};

/// One algorithm's servers, and the totals of what they have decided.
#[derive(Debug)]
pub struct Lane {
    fleet: Fleet,
    accepted: u64,
    rejected: u64,
    meter: PeakMeter,
    queue: Departures,
    bans: VecDeque<Range<Nanos>>,
}

impl Lane {
    pub(super) fn new(fleet: Fleet) -> Self {
        let meter = PeakMeter::new(fleet.policy.limits()[0].window_nanos());
        let (queue, bans) = Default::default();
        Self { fleet, accepted: 0, rejected: 0, meter, queue, bans }
    }

    /// Decides a request that is only to be counted.
    #[inline]
    pub(super) fn decide(&mut self, request: Request, server: usize) -> Verdict {
        self.settle(request.at);
        let verdict = self.fleet.decide(request, server);
        self.count(request.at, server, verdict);
        verdict
    }

    /// Decides a request, and keeps what it takes to explain it.
    pub(super) fn examine(&mut self, request: Request, server: usize) -> Outcome {
        self.settle(request.at);
        let before = self.reading(server, 0, request.at);
        let verdict = self.decide(request, server);
        let (by, reading) = match verdict {
            // A refusal spends nothing, so that limit still reads as it did.
            Verdict::Refused { by, .. } | Verdict::NeverFits { by } => {
                (by, self.reading(server, by, request.at))
            }
            _ => (0, before),
        };
        let decision = self.policy().report(self.fleet.state(server), request.at, verdict);
        Outcome::new(decision, by, reading)
    }

    /// Completes what is due by `now`: writes in flight, and departures from a queue.
    #[inline]
    pub(super) fn settle(&mut self, now: Nanos) {
        self.fleet.settle(now);
        while let Some(left_at) = self.queue.pop_due(now) {
            self.meter.record(left_at);
        }
    }

    pub(super) fn clear_peak(&mut self) {
        self.meter.clear();
    }

    #[inline]
    fn count(&mut self, at: Nanos, server: usize, verdict: Verdict) {
        match leaving_time(at, verdict) {
            Some(leaves_at) => {
                self.accepted += 1;
                if leaves_at == at { self.meter.record(at) } else { self.queue.push(leaves_at) }
            }
            None => self.rejected += 1,
        }
        if let Verdict::Banned { .. } = verdict {
            self.note_ban(at..at + self.fleet.state(server).banned_for(at));
        }
    }

    fn note_ban(&mut self, ban: Range<Nanos>) {
        match self.bans.back_mut() {
            Some(last) if ban.start < last.end => last.end = last.end.max(ban.end),
            _ => self.bans.push_back(ban),
        }
        if self.bans.len() > BANS_KEPT {
            self.bans.pop_front();
        }
    }

    /// The policy that this lane enforces.
    pub fn policy(&self) -> &Policy {
        &self.fleet.policy
    }

    /// The policy's first limit, which peaks are measured against.
    pub fn limit(&self) -> &Limit {
        &self.policy().limits()[0]
    }

    /// The algorithm of all its limits.
    pub fn algorithm(&self) -> Algorithm {
        self.limit().algorithm()
    }

    /// Requests accepted by all servers.
    pub fn accepted(&self) -> u64 {
        self.accepted
    }

    /// Requests rejected by all servers.
    pub fn rejected(&self) -> u64 {
        self.rejected
    }

    /// The busiest window of the whole fleet, on leaving times.
    pub fn peak(&self) -> Peak {
        self.meter.peak()
    }

    /// What the store has cost.
    pub fn overhead(&self) -> Overhead {
        self.fleet.overhead
    }

    /// The recent spans in which some server had the client banned.
    pub fn bans(&self) -> impl Iterator<Item = &Range<Nanos>> {
        self.bans.iter()
    }

    /// What limit number `index` holds at `now`, as `server` finds it.
    pub fn reading(&self, server: usize, index: usize, now: Nanos) -> Reading {
        self.fleet.state(server).limits()[index].reading(&self.policy().limits()[index], now)
    }
}

/// Leaving times yet to come. One queue's are in order, which spares them the heap.
#[derive(Debug, Default)]
struct Departures {
    in_order: VecDeque<Nanos>,
    out_of_order: BinaryHeap<Reverse<Nanos>>,
}

impl Departures {
    #[inline]
    fn push(&mut self, at: Nanos) {
        match self.in_order.back() {
            Some(&last) if at < last => self.out_of_order.push(Reverse(at)),
            _ => self.in_order.push_back(at),
        }
    }

    /// The heap's times all come before the last one in order, so it is empty if that list is.
    #[inline]
    fn pop_due(&mut self, now: Nanos) -> Option<Nanos> {
        let next_in_order = *self.in_order.front()?;
        match self.out_of_order.peek() {
            Some(&Reverse(at)) if at <= next_in_order.min(now) => {
                self.out_of_order.pop().map(|at| at.0)
            }
            _ => self.in_order.pop_front_if(|at| *at <= now),
        }
    }
}

const BANS_KEPT: usize = 1_024;
