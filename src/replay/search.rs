//! Find my limit: from what each client needs to what a limit must be.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{
    log::Log,
    need::OpenPolicy,
    protocol::{ClientId, Curve, Demand, Limits, Point},
    top::Top,
};
use crate::Policy;

impl Log {
    /// How large the count of each policy's first limit must be to spare the clients not left out.
    ///
    /// A bucket's size follows the count, unless `keep_size` is set.
    pub fn find_limit(
        &self,
        policies: &[Policy],
        keep_size: bool,
        left_out: &[ClientId],
    ) -> Limits {
        self.find_limit_with(&mut Needs::default(), policies, keep_size, left_out)
    }

    /// The same, but reuses `needs` if only counts or the clients left out have changed.
    pub(super) fn find_limit_with(
        &self,
        needs: &mut Needs,
        policies: &[Policy],
        keep_size: bool,
        left_out: &[ClientId],
    ) -> Limits {
        let open: Vec<_> =
            policies.iter().map(|policy| OpenPolicy::new(policy, keep_size)).collect();
        if open != needs.policies {
            *needs = Needs::new(self, open);
        }
        let left_out: BTreeSet<_> = left_out.iter().copied().filter(|&id| self.has(id)).collect();
        let mut tallies = needs.tallies.clone();
        let mut limits = Vec::new();
        for &id in &left_out {
            needs.of_client(self, id, &mut limits);
            for (tally, &limit) in tallies.iter_mut().zip(&limits) {
                *tally.entry(limit.unwrap_or(NEVER)).or_default() -= 1;
            }
        }
        let clients = (self.clients().len() - left_out.len()) as u64;
        let curves =
            policies.iter().zip(&tallies).map(|(policy, tally)| curve(policy, tally, clients));
        Limits { clients, curves: curves.collect(), most_demanding: needs.most_demanding.clone() }
    }
}

/// What all of a log's clients need under some policies.
#[derive(Debug, Default)]
pub(super) struct Needs {
    policies: Vec<OpenPolicy>,
    tallies: Vec<Tally>,
    most_demanding: Vec<Demand>,
}

/// For each limit, the clients that need just that much.
type Tally = BTreeMap<u64, u64>;

impl Needs {
    fn new(log: &Log, policies: Vec<OpenPolicy>) -> Self {
        let mut tallies = vec![Tally::new(); policies.len()];
        let needs = Self { policies, ..Self::default() };
        let (mut most, mut limits) = (Top::default(), Vec::new());
        for id in log.clients() {
            needs.of_client(log, id, &mut limits);
            let mut sum: u64 = 0;
            for (tally, limit) in tallies.iter_mut().zip(&limits) {
                *tally.entry(limit.unwrap_or(NEVER)).or_default() += 1;
                sum = sum.saturating_add(limit.unwrap_or(NEVER));
            }
            most.offer((sum, Reverse(id)), || (id, limits.clone()));
        }
        let demands =
            most.into_items().map(|(id, limits)| Demand { client: log.client(id), limits });
        Self { tallies, most_demanding: demands.collect(), ..needs }
    }

    fn of_client(&self, log: &Log, id: ClientId, limits: &mut Vec<Option<u64>>) {
        limits.clear();
        for (index, policy) in self.policies.iter().enumerate() {
            let twin = self.policies[..index].iter().position(|earlier| earlier == policy);
            limits.push(twin.map_or_else(|| policy.need(log.requests(id)), |twin| limits[twin]));
        }
    }
}

fn curve(policy: &Policy, tally: &Tally, clients: u64) -> Curve {
    let mut clients_rejected = clients - tally.get(&1).unwrap_or(&0);
    let mut steps = vec![Point { limit: 1, clients_rejected }];
    for (&limit, &spared) in tally.range(2..NEVER).filter(|&(_, &spared)| spared > 0) {
        clients_rejected -= spared;
        steps.push(Point { limit, clients_rejected });
    }
    let smallest =
        |most| steps.iter().find(|step| step.clients_rejected <= most).map(|step| step.limit);
    let (stride, last) = (steps.len().div_ceil(MAX_POINTS), steps.len() - 1);
    let kept = steps.iter().enumerate().filter(|&(index, _)| index % stride == 0 || index == last);
    Curve {
        algorithm: policy.limits()[0].algorithm(),
        points: kept.map(|(_, &step)| step).collect(),
        spares_all: smallest(0),
        spares_99_9: smallest(clients / 1000),
        spares_99: smallest(clients / 100),
    }
}

/// The need of a client that no count spares.
const NEVER: u64 = u64::MAX;

const MAX_POINTS: usize = 600;
