//! A policy, a clock and a store, put together to limit each key on its own.

#[cfg(feature = "shared")]
mod asynchronous;
#[cfg(feature = "shared")]
mod shared;

use std::{fmt, time::Duration};

#[cfg(feature = "shared")]
pub use {
    asynchronous::AsyncLimiter,
    shared::{Outage, Sharing},
};

use crate::{
    Decision, Key, Limit, ManualClock, Nanos, Policy, Quota, SettingError, Verdict,
    algorithm::State,
    clock::{Clock, SystemClock},
    policy::KeyState,
    store::memory::{Fingerprint, Fingerprinter, Table, Usage},
};

/// Enforces a [`Policy`] on each [`Key`], in this process's memory.
///
/// It needs no runtime and no upkeep, and holds a bounded number of keys. Share it between threads
/// by reference or in an `Arc`.
///
/// ```
/// let limit: ratelab::Limit = "token-bucket:100/1m".parse()?;
/// let limiter = ratelab::Limiter::new(limit);
///
/// let decision = limiter.check("alice");
/// assert!(decision.is_allowed());
/// assert_eq!(decision.remaining(), 99);
/// # Ok::<(), ratelab::SettingError>(())
/// ```
pub struct Limiter {
    name: Box<str>,
    policy: Policy,
    /// The whole policy, if it is one limit with no ban.
    only_limit: Option<Limit>,
    clock: Clock,
    fingerprints: Fingerprinter,
    states: Table<KeyState>,
}

impl Limiter {
    /// The most keys held, unless [`with_max_keys`](Self::with_max_keys) says otherwise.
    pub const DEFAULT_MAX_KEYS: usize = 1_000_000;

    /// A limiter for a [`Limit`] or a [`Policy`].
    pub fn new(policy: impl Into<Policy>) -> Self {
        let policy = policy.into();
        Self {
            name: "default".into(),
            only_limit: match (policy.limits(), policy.ban()) {
                (&[limit], None) => Some(limit),
                _ => None,
            },
            policy,
            clock: Clock::System(SystemClock::new()),
            fingerprints: Fingerprinter::new(),
            states: Table::new(Self::DEFAULT_MAX_KEYS),
        }
    }

    /// Names it, for logs and for the fields of the IETF's draft 10.
    pub fn named(self, name: &str) -> Result<Self, SettingError> {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
        if !(1..=64).contains(&name.len()) || !name.bytes().all(plain) {
            let expected = "1 to 64 letters, digits, '-', '_', '.' or '/'";
            return Err(SettingError::new("name", name, expected));
        }
        Ok(Self { name: name.into(), ..self })
    }

    /// Starts again with room for `max_keys`. Memory is taken as keys come, not up front.
    ///
    /// When it is full, expired keys go first, then the least recently used, and banned keys last.
    pub fn with_max_keys(self, max_keys: usize) -> Result<Self, SettingError> {
        match max_keys {
            0 => Err(SettingError::new("max keys", max_keys, "at least 1")),
            _ => Ok(Self { states: Table::new(max_keys), ..self }),
        }
    }

    /// Decides by `clock`, in place of the system's clock or a shared store's.
    #[must_use]
    pub fn with_clock(self, clock: ManualClock) -> Self {
        Self { clock: Clock::Manual(clock), ..self }
    }

    /// Decides a request of cost 1, and spends it if it is allowed.
    #[inline(always)]
    pub fn check(&self, key: &(impl Key + ?Sized)) -> Decision {
        self.check_cost(key, 1)
    }

    /// Decides a request, and spends its `cost` if it is allowed.
    #[inline(always)] // So that the parts of the decision that the caller ignores cost nothing.
    pub fn check_cost(&self, key: &(impl Key + ?Sized), cost: u64) -> Decision {
        let key = self.fingerprints.of(&key.id());
        let now = self.clock.now();
        let Some(limit) = &self.only_limit else { return self.check_stack(key, now, cost) };
        let (verdict, quota) = self.states.update(
            &self.policy,
            key,
            now,
            #[inline(always)]
            |state| check_alone(limit, &mut state.limits_mut()[0], now, cost),
        );
        Decision::single(verdict, now, quota)
    }

    /// Says whether a request of cost 1 would pass, and what is left. Spends nothing.
    pub fn peek(&self, key: &(impl Key + ?Sized)) -> Decision {
        let now = self.clock.now();
        self.states.read(self.fingerprints.of(&key.id()), |state| match state {
            Some(state) => self.policy.peek(state, now, 1),
            None => self.policy.peek(&self.policy.new_state(), now, 1),
        })
    }

    /// Forgets all that a key has spent, and lifts its ban.
    pub fn reset(&self, key: &(impl Key + ?Sized)) {
        self.states.remove(self.fingerprints.of(&key.id()));
    }

    /// Its name, which is `default` until it is [`named`](Self::named).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The policy that it enforces.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// How many keys it holds, and how many it has had to forgive.
    pub fn usage(&self) -> Usage {
        self.states.usage()
    }

    #[inline(never)]
    fn check_stack(&self, key: Fingerprint, now: Nanos, cost: u64) -> Decision {
        self.states.update(&self.policy, key, now, |state| self.policy.check(state, now, cost))
    }
}

/// What [`Policy::check`] comes to for one limit and no ban, in a form that has no loop to inline.
#[inline(always)]
fn check_alone(limit: &Limit, state: &mut State, now: Nanos, cost: u64) -> (Verdict, Quota) {
    let verdict = match state.wait(limit, now, cost) {
        Some(0) => Verdict::accepted(state.spend(limit, now, cost)),
        Some(wait) => Verdict::Refused { wait: Duration::from_nanos(wait), by: 0 },
        None => Verdict::NeverFits { by: 0 },
    };
    (verdict, Quota::new(limit, state, now, 0))
}

impl fmt::Debug for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limiter")
            .field("name", &self.name)
            .field("policy", &self.policy)
            .field("max_keys", &self.states.max_keys())
            .finish_non_exhaustive()
    }
}
