//! Replays each client's requests under each policy.

use std::cmp::Reverse;

use super::{
    log::{Log, Requests},
    protocol::{AffectedClient, ClientId, Outcome, Timeline, Totals},
    top::Top,
};
use crate::{
    Limit, Nanos, Period, Policy, Verdict,
    setting::period::{MINUTE, SECOND},
    sim::PeakMeter,
};

impl Log {
    /// What each policy would have done, had it kept one state for each client.
    pub fn replay(&self, policies: &[Policy]) -> Outcome {
        let (mut clients_affected, mut most) = (0, Top::default());
        let totals = self.replay_each(policies, |id, rejected, first_rejected_at| {
            clients_affected += 1;
            let rank = (rejected.iter().sum::<u64>(), Reverse(id));
            most.offer(rank, || (id, rejected.to_vec(), first_rejected_at));
        });
        let affected = |(id, rejected, first_rejected_at)| AffectedClient {
            client: self.client(id),
            rejected,
            first_rejected_at,
        };
        Outcome {
            policies: policies.to_vec(),
            requests: self.request_count(),
            clients: self.clients().len() as u64,
            totals,
            clients_affected,
            most_affected: most.into_items().map(affected).collect(),
            timeline: self.timeline.clone(),
            too_coarse: self.too_coarse(policies),
        }
    }

    /// Calls `on_affected` with each refused client, its refusals by policy and when they began.
    pub(super) fn replay_each(
        &self,
        policies: &[Policy],
        mut on_affected: impl FnMut(ClientId, &[u64], Nanos),
    ) -> Vec<Totals> {
        let mut runs: Vec<_> = policies.iter().map(|policy| Run::new(policy, self)).collect();
        let mut rejected = vec![0; runs.len()];
        for id in self.clients() {
            let (requests, mut first) = (self.requests(id), Nanos::MAX);
            let total_cost = requests.total_cost();
            for (run, rejected) in runs.iter_mut().zip(&mut rejected) {
                let before = run.totals.rejected;
                if !run.can_skip(requests, total_cost) {
                    first = first.min(run.client(requests));
                }
                *rejected = run.totals.rejected - before;
            }
            if first != Nanos::MAX {
                on_affected(id, &rejected, first);
            }
        }
        let finish = |Run { totals, .. }| Totals {
            accepted: self.request_count() - totals.rejected,
            ..totals
        };
        runs.into_iter().map(finish).collect()
    }

    /// Rounding can move a request by a whole step, which past a tenth of a window changes answers.
    fn too_coarse(&self, policies: &[Policy]) -> Option<String> {
        let windows = policies.iter().flat_map(Policy::limits).map(|limit| limit.rate().window());
        let window = windows.min().filter(|window| window.nanos() < 10 * self.resolution)?;
        let step = match self.resolution {
            MINUTE => "whole minutes".to_owned(),
            SECOND => "whole seconds".to_owned(),
            step => format!("steps of {}", Period::from_nanos(step).ok()?),
        };
        Some(format!(
            "This log's times are in {step}, too coarse for a window of {window}: requests that \
             came apart are replayed at one instant. Take a longer window, or log finer times."
        ))
    }
}

/// One policy's way through a log.
struct Run<'a> {
    policy: &'a Policy,
    timeline: &'a Timeline,
    /// A client that spends no more than this in the whole log is never refused.
    always_fits: u64,
    meter: PeakMeter,
    totals: Totals,
}

impl<'a> Run<'a> {
    fn new(policy: &'a Policy, log: &'a Log) -> Self {
        let first = policy.limits()[0];
        let totals = Totals {
            algorithm: first.algorithm(),
            accepted: 0,
            rejected: 0,
            banned: 0,
            never_fit: 0,
            clients_rejected: 0,
            peak: 0,
            rejected_by_bin: vec![0; log.timeline.offered.len()],
        };
        let always_fits = policy.limits().iter().map(Limit::size).fold(u64::MAX, u64::min);
        let meter = PeakMeter::new(first.window_nanos());
        Self { policy, timeline: &log.timeline, always_fits, meter, totals }
    }

    /// Most clients of most logs send too little to be refused or to set a record.
    #[inline]
    fn can_skip(&self, requests: Requests<'_>, total_cost: u64) -> bool {
        let count = requests.times.len() as u64;
        total_cost <= self.always_fits && count <= self.totals.peak
    }

    /// Replays one client, and returns when it was first refused, or else `Nanos::MAX`.
    fn client(&mut self, requests: Requests<'_>) -> Nanos {
        let (mut state, mut first) = (self.policy.new_state(), Nanos::MAX);
        let totals = &mut self.totals;
        self.meter.clear();
        for (at, cost) in requests.iter() {
            let verdict = self.policy.decide(&mut state, at, cost);
            if verdict.is_allowed() {
                self.meter.record(at.saturating_add(verdict.delay().as_nanos() as Nanos));
                continue;
            }
            first = first.min(at);
            totals.rejected += 1;
            totals.banned += u64::from(matches!(verdict, Verdict::Banned { .. }));
            totals.never_fit += u64::from(matches!(verdict, Verdict::NeverFits { .. }));
            totals.rejected_by_bin[self.timeline.bin_of(at)] += 1;
        }
        totals.clients_rejected += u64::from(first != Nanos::MAX);
        totals.peak = totals.peak.max(self.meter.peak().count);
        first
    }
}
