//! One client's policy as enforced by several servers.

use std::collections::VecDeque;

use super::Request;
use crate::{Algorithm, Nanos, Policy, Verdict, policy::KeyState, store::first_pass};

/// How servers count together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sharing {
    /// Each counts alone.
    Separate,
    /// Every request goes to one atomic store.
    Shared,
    /// One atomic store, asked only when the record that a server last saw does not refuse.
    FirstPass,
    /// Each reads the store, decides, and writes a round trip later.
    Racy,
}

/// How requests are dealt to servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Balancer {
    /// In turn.
    RoundRobin,
    /// At random, from the seed.
    Random,
}

/// What sharing has cost so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overhead {
    /// Round trips to the store.
    pub trips: u64,
    /// The time that all requests together spent waiting for it.
    pub latency: u128,
}

#[derive(Clone, Debug)]
pub(super) struct Fleet {
    pub(super) policy: Policy,
    pub(super) overhead: Overhead,
    sharing: Sharing,
    round_trip: Nanos,
    /// One for each server when they count separately, otherwise just the store's.
    states: Vec<KeyState>,
    links: Vec<Link>,
    store_version: u64,
    racy_writes: VecDeque<Request>,
}

/// A first-pass server's dealings with the store.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    seen_version: u64,
    /// A copy is good only for refusing, so this stands in for it and no log is ever cloned.
    refuses_until: Nanos,
    departs_at: Nanos,
    returns_at: Nanos,
}

impl Fleet {
    pub(super) fn new(policy: Policy, servers: usize, sharing: Sharing, round_trip: Nanos) -> Self {
        let states = if sharing == Sharing::Separate { servers } else { 1 };
        Self {
            states: vec![policy.new_state(); states],
            links: vec![Link::default(); servers],
            overhead: Overhead::default(),
            store_version: 0,
            racy_writes: VecDeque::new(),
            policy,
            sharing,
            round_trip,
        }
    }

    /// The state that `server` decides on.
    #[inline]
    pub(super) fn state(&self, server: usize) -> &KeyState {
        &self.states[if self.sharing == Sharing::Separate { server } else { 0 }]
    }

    /// Lands the racy writes that reach the store by `now`.
    #[inline]
    pub(super) fn settle(&mut self, now: Nanos) {
        let has_landed = |write: &mut Request| write.at + self.round_trip <= now;
        while let Some(write) = self.racy_writes.pop_front_if(has_landed) {
            self.policy.spend(&mut self.states[0], write.at, write.cost);
        }
    }

    #[inline]
    pub(super) fn decide(&mut self, request: Request, server: usize) -> Verdict {
        let Request { at, cost } = request;
        match self.sharing {
            Sharing::Separate => self.policy.decide(&mut self.states[server], at, cost),
            Sharing::Shared => {
                self.pay_for(1);
                self.policy.decide(&mut self.states[0], at, cost)
            }
            Sharing::FirstPass => self.decide_with_first_pass(request, server),
            Sharing::Racy => self.decide_racily(request),
        }
    }

    /// Gives a shared store's verdicts, since a copy refuses only what the store would too.
    fn decide_with_first_pass(&mut self, Request { at, cost }: Request, server: usize) -> Verdict {
        let (policy, store, link) = (&self.policy, &mut self.states[0], &mut self.links[server]);
        let changes_nothing = first_pass::refusal(policy, store, at, at, cost).is_some();
        let verdict = policy.decide(store, at, cost);

        if at >= link.refuses_until {
            // Checks that come while a swap is in flight all leave together in the next one.
            if link.departs_at <= at {
                let must_retry = link.seen_version != self.store_version && !changes_nothing;
                let trips = 1 + u64::from(must_retry);
                link.departs_at = link.returns_at.max(at);
                link.returns_at = link.departs_at + trips * self.round_trip;
                self.overhead.trips += trips;
            }
            self.store_version += u64::from(!changes_nothing);
            link.seen_version = self.store_version;
            let refuses_for = match first_pass::refusal(policy, store, at, at, cost) {
                Some(Verdict::Refused { wait, .. }) => wait.as_nanos() as Nanos,
                _ => store.banned_for(at),
            };
            link.refuses_until = at + refuses_for.min(first_pass::TRUST);
        }
        self.overhead.latency += u128::from(link.returns_at.saturating_sub(at));
        verdict
    }

    fn decide_racily(&mut self, request: Request) -> Verdict {
        let Request { at, cost } = request;
        if self.policy.refusal(&self.states[0], at, cost).is_some() {
            self.pay_for(1);
            return self.policy.decide(&mut self.states[0], at, cost);
        }
        self.pay_for(2);
        self.racy_writes.push_back(request);
        let limits = self.policy.limits().iter().zip(self.states[0].limits());
        let queues = limits.filter(|(limit, _)| limit.algorithm() == Algorithm::LeakyBucket);
        Verdict::accepted(
            queues.map(|(limit, queue)| queue.reset_after(limit, at)).fold(0, u64::max),
        )
    }

    #[inline]
    fn pay_for(&mut self, trips: u64) {
        self.overhead.trips += trips;
        self.overhead.latency += u128::from(trips * self.round_trip);
    }
}
