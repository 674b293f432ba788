use std::{collections::VecDeque, sync::Arc, time::Duration};

use tokio::time::{Instant, timeout_at};

use super::{Known, Request, Shared, Waiter};
use crate::{
    Decision, Nanos,
    clock::nanos,
    setting::period::{MILLISECOND, SECOND},
    store::{Snapshot, Store, StoreError, Swap, Swapped, memory::Fingerprint, record::Record},
};

/// The one conversation that this process has with the store about a key.
///
/// Requests that come during a swap all go into the next, so a hot key costs few more swaps than
/// a quiet one, and a process never races with itself.
pub(super) struct Flight<S: Store> {
    shared: Arc<Shared<S>>,
    id: Fingerprint,
    key: String,
    /// Empty only once the flight has left the table of flights.
    waiters: VecDeque<Waiter>,
    round_trip: Duration,
}

impl<S: Store> Flight<S> {
    pub(super) fn new(shared: Arc<Shared<S>>, id: Fingerprint, key: String, first: Waiter) -> Self {
        Self { shared, id, key, waiters: [first].into(), round_trip: Duration::ZERO }
    }

    pub(super) async fn run(mut self) {
        while let Some(first) = self.waiters.front() {
            let outcome = match first.request {
                Request::Reset => self.reset().await,
                _ => self.settle().await,
            };
            match outcome {
                Ok(decisions) => self.answer(decisions),
                Err(error) => self.abort(&error),
            }
        }
    }

    /// Decides every waiting request up to the next reset, on the record that the store holds.
    async fn settle(&mut self) -> Result<Vec<Decision>, StoreError> {
        let started = Instant::now();
        let guess = self.shared.know(self.id, |known, now| known.copy(now).cloned());
        let mut record = guess.unwrap_or_else(|| Arc::new(Record::absent(&self.shared.policy)));
        let (mut is_guess, mut losses, mut claim) = (true, 0, None);
        loop {
            let Shared { policy, timeline, sharing, .. } = &*self.shared;
            let now = timeline.now();
            let mut state = record.state.clone();
            let requests = self.waiters.iter().map(|waiter| waiter.request);
            let requests = requests.take_while(|&request| request != Request::Reset);
            let decisions =
                requests.map(|request| request.decide(policy, &mut state, now)).collect();
            let changed = state != record.state;
            if !changed && !is_guess {
                return Ok(decisions);
            }
            if losses > 0 && started.elapsed() > sharing.deadline * PATIENCE {
                return Err(StoreError::Contended(started.elapsed()));
            }
            let snapshot = if !changed || !timeline.is_known() {
                self.load().await?
            } else if record.claimed_until != claim && self.is_claimed(&record) {
                // Looking again is no attempt, but it must not go on for ever.
                losses = losses.max(1);
                tokio::task::yield_now().await;
                self.load().await?
            } else {
                let next = record.with_state(policy, state, now);
                claim = (losses >= LOSSES_BEFORE_CLAIM).then(|| self.claim_until());
                match self.swap(&record, &next, now, claim).await? {
                    Swapped::Done { .. } => {
                        self.learn(next);
                        return Ok(decisions);
                    }
                    Swapped::Conflict(snapshot) => {
                        losses += 1;
                        snapshot
                    }
                }
            };
            record = self.learn(Record::decode(&self.shared.policy, snapshot.record)?);
            is_guess = false;
        }
    }

    async fn reset(&mut self) -> Result<Vec<Decision>, StoreError> {
        self.shared.know(self.id, |known, _| *known = Known::default());
        let Shared { policy, timeline, store, .. } = &*self.shared;
        self.call(store.delete(&self.key), |()| None).await?;
        Ok(vec![Request::Reset.decide(policy, &mut policy.new_state(), timeline.now())])
    }

    async fn load(&mut self) -> Result<Snapshot, StoreError> {
        let load = self.shared.store.load(&self.key);
        let snapshot;
        (snapshot, self.round_trip) = self.call(load, |snapshot| Some(snapshot.now)).await?;
        Ok(snapshot)
    }

    async fn swap(
        &mut self,
        expected: &Record,
        next: &Record,
        now: Nanos,
        claim_until: Option<Nanos>,
    ) -> Result<Swapped, StoreError> {
        let claim = claim_until.map(Record::claim);
        let swap = Swap {
            expected: expected.bytes(),
            record: next.bytes().unwrap_or_default(),
            keep_for: self.shared.timeline.keep_for(next.expires_at.saturating_sub(now)),
            claim: claim.as_deref().map(str::as_bytes),
        };
        let time = |swapped: &Swapped| {
            let (Swapped::Done { now } | Swapped::Conflict(Snapshot { now, .. })) = swapped;
            Some(*now)
        };
        let swapped;
        (swapped, self.round_trip) =
            self.call(self.shared.store.swap(&self.key, swap), time).await?;
        Ok(swapped)
    }

    /// Holds a call to the deadline, learns from how it went, and times it.
    async fn call<T>(
        &self,
        call: impl Future<Output = Result<T, StoreError>>,
        store_time: impl FnOnce(&T) -> Option<Nanos>,
    ) -> Result<(T, Duration), StoreError> {
        let (sent, deadline) = (Instant::now(), self.shared.sharing.deadline);
        let answer = timeout_at(sent + deadline, call).await;
        let answer = answer.unwrap_or(Err(StoreError::TimedOut(deadline)));
        let answer = answer.inspect_err(|error| self.shared.call_failed(error))?;
        let received = Instant::now();
        self.shared.health.answered(received);
        if let Some(time) = store_time(&answer) {
            self.shared.timeline.observe(time, sent, received);
        }
        Ok((answer, received - sent))
    }

    fn learn(&self, record: Record) -> Arc<Record> {
        let record = Arc::new(record);
        self.shared.know(self.id, |known, now| known.learn(record.clone(), now));
        record
    }

    /// Long enough for this swap to come back and the next to arrive, with as much again to spare.
    fn claim_until(&self) -> Nanos {
        let span = (3 * nanos(self.round_trip) + 2 * MILLISECOND).min(MAX_CLAIM);
        self.shared.timeline.store_time().saturating_add(span)
    }

    fn is_claimed(&self, record: &Record) -> bool {
        let left = |until: Nanos| until.saturating_sub(self.shared.timeline.store_time());
        record.claimed_until.is_some_and(|until| (1..=MAX_CLAIM).contains(&left(until)))
    }

    /// Answers the first waiters, and takes on those who came meanwhile.
    fn answer(&mut self, decisions: Vec<Decision>) {
        self.shared.health.report_success(&self.shared.name);
        for (waiter, decision) in self.waiters.drain(..decisions.len()).zip(decisions) {
            // The caller may have given up.
            _ = waiter.reply.send(Ok(decision));
        }
        let mut flights = self.shared.flights.lock();
        self.waiters.extend(flights.get_mut(&self.id).into_iter().flat_map(|new| new.drain(..)));
        if self.waiters.is_empty() {
            flights.remove(&self.id);
        }
    }

    /// Answers every waiter without the store, so that none waits out a second deadline.
    fn abort(&mut self, error: &StoreError) {
        let shared = &self.shared;
        // A key may be a secret, so it is logged only when somebody must go and look at its record.
        let unreadable = matches!(error, StoreError::CorruptRecord | StoreError::NewerRecord(_));
        let key = unreadable.then_some(self.key.as_str());
        shared.health.report(&shared.name, shared.sharing.outage, key, error);
        let newcomers = shared.flights.lock().remove(&self.id).unwrap_or_default();
        for Waiter { request, reply } in self.waiters.drain(..).chain(newcomers) {
            _ = reply.send(shared.answer_without_store(self.id, request, error.clone()));
        }
    }
}

impl<S: Store> Drop for Flight<S> {
    fn drop(&mut self) {
        if !self.waiters.is_empty() {
            self.abort(&StoreError::new("its call panicked, or its runtime shut down"));
        }
    }
}

/// One loss is normal, since it only means that another server served this key last.
const LOSSES_BEFORE_CLAIM: u32 = 2;
/// The longest that one server may hold the others up.
const MAX_CLAIM: Nanos = SECOND;
/// How many deadlines a key may stay contended before its checks go without the store.
const PATIENCE: u32 = 8;
