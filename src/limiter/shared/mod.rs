//! Deciding on records that several servers share.
//!
//! A check runs on this process's last copy of the record. A refusal needs no more than that. An
//! accept joins the key's [`Flight`], which swaps the new record in. If the store fails, the copy is
//! what counting in this process starts from.

mod flight;
mod health;
mod known;
mod sharing;
mod timeline;

use std::{
    collections::{VecDeque, hash_map::Entry},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use flight::Flight;
use foldhash::HashMap;
use health::Health;
use known::Known;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
pub use sharing::{Outage, Sharing};
use timeline::Timeline;
use tokio::sync::oneshot;

use super::Limiter;
use crate::{
    Algorithm, Decision, KeyId, Limit, Nanos, Policy, SettingError,
    policy::KeyState,
    store::{
        Store, StoreError,
        memory::{Fingerprint, Fingerprinter, Table, Usage},
    },
};

/// A [`Shared`] without the type of its store.
pub(super) trait SharedLimiter: Send + Sync {
    fn ask(&self, key: &KeyId<'_>, request: Request) -> Answer;

    fn name(&self) -> &str;

    fn policy(&self) -> &Policy;

    fn usage(&self) -> Usage;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    Check { cost: u64 },
    Peek,
    Reset,
}

impl Request {
    fn decide(self, policy: &Policy, state: &mut KeyState, now: Nanos) -> Decision {
        match self {
            Self::Check { cost } => policy.check(state, now, cost),
            Self::Peek | Self::Reset => policy.peek(state, now, 1),
        }
    }
}

type Outcome = Result<Decision, StoreError>;

#[expect(clippy::large_enum_variant, reason = "a local refusal should not allocate")]
pub(super) enum Answer {
    Ready(Outcome),
    Awaited(oneshot::Receiver<Outcome>),
}

impl Future for Answer {
    type Output = Outcome;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Outcome> {
        match self.get_mut() {
            Self::Ready(outcome) => Poll::Ready(outcome.clone()),
            Self::Awaited(reply) => Pin::new(reply)
                .poll(context)
                .map(|reply| reply.expect("a flight answers all that it took on")),
        }
    }
}

struct Waiter {
    request: Request,
    reply: oneshot::Sender<Outcome>,
}

pub(super) struct Shared<S> {
    name: Box<str>,
    policy: Policy,
    store: S,
    sharing: Sharing,
    timeline: Timeline,
    health: Health,
    fingerprints: Fingerprinter,
    known: Table<Known>,
    /// The keys with a flight under way, and who waits for its next turn.
    flights: Mutex<HashMap<Fingerprint, VecDeque<Waiter>>>,
}

impl<S: Store> Shared<S> {
    pub(super) fn new(
        limiter: Limiter,
        store: S,
        sharing: Sharing,
    ) -> Result<Arc<Self>, SettingError> {
        let Limiter { name, policy, clock, fingerprints, states, .. } = limiter;
        let too_long = |limit: &&Limit| {
            limit.algorithm() == Algorithm::SlidingLog && limit.count() > Sharing::MAX_LOG
        };
        if let Some(limit) = policy.limits().iter().find(too_long) {
            let expected = "a sliding log of at most 10000 in a shared store, or another algorithm";
            return Err(SettingError::new("limit", limit, expected));
        }
        Ok(Arc::new(Self {
            name,
            policy,
            store,
            sharing,
            timeline: Timeline::new(clock),
            health: Health::default(),
            fingerprints,
            known: Table::new(states.max_keys()),
            flights: Mutex::default(),
        }))
    }

    fn know<R>(&self, id: Fingerprint, change: impl FnOnce(&mut Known, Nanos) -> R) -> R {
        let now = self.timeline.now();
        self.known.update(&self.policy, id, now, |known| change(known, now))
    }

    fn answer_without_store(
        &self,
        id: Fingerprint,
        request: Request,
        error: StoreError,
    ) -> Outcome {
        let policy = &self.policy;
        match (request, self.sharing.outage) {
            (Request::Reset, _) | (_, Outage::Refuse) => Err(error),
            (_, Outage::Allow) => Ok(policy.peek(&policy.new_state(), self.timeline.now(), 0)),
            (_, Outage::Local) => {
                Ok(self.know(id, |known, now| known.decide_alone(policy, request, now)))
            }
        }
    }

    fn store_key(&self, key: &KeyId<'_>) -> String {
        match key {
            KeyId::Text(text) if text.len() > MAX_KEY_BYTES => {
                let digest = Sha256::digest(text.as_bytes());
                let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
                format!("{}:sha256:{hex}", self.name)
            }
            _ => format!("{}:{key}", self.name),
        }
    }
}

impl<S: Store> SharedLimiter for Arc<Shared<S>> {
    fn ask(&self, key: &KeyId<'_>, request: Request) -> Answer {
        let id = self.fingerprints.of(key);
        if let Request::Check { cost } = request
            && let Some(refusal) =
                self.know(id, |known, now| known.refusal(&self.policy, now, cost))
        {
            return Answer::Ready(Ok(refusal));
        }
        if request != Request::Reset
            && let Some(error) = self.health.outage()
        {
            self.health.report(&self.name, self.sharing.outage, None, &error);
            return Answer::Ready(self.answer_without_store(id, request, error));
        }
        let (reply, answer) = oneshot::channel();
        let waiter = Waiter { request, reply };
        let first = match self.flights.lock().entry(id) {
            Entry::Occupied(mut waiters) => {
                waiters.get_mut().push_back(waiter);
                None
            }
            Entry::Vacant(waiters) => {
                waiters.insert(VecDeque::new());
                Some(waiter)
            }
        };
        if let Some(first) = first {
            // A task of its own, so that a caller who gives up strands none of the others.
            tokio::spawn(Flight::new(self.clone(), id, self.store_key(key), first).run());
        }
        Answer::Awaited(answer)
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn policy(&self) -> &Policy {
        &self.policy
    }

    fn usage(&self) -> Usage {
        self.known.usage()
    }
}

/// Longer text goes to the store as its digest.
const MAX_KEY_BYTES: usize = 128;
