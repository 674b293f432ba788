//! Several limits and a ban, decided together over one state per key. Plain data, with no clock.

mod decision;
pub(crate) mod state;

pub use decision::{Decision, Quota, Verdict};
pub use state::KeyState;

use std::time::Duration;

use crate::{Ban, Limit, Nanos, SettingError, algorithm::State};

/// One or more limits, charged all or nothing, and perhaps a ban.
///
/// ```
/// use ratelab::{Policy, Verdict};
///
/// let policy = Policy::new("fixed-window:1/1s".parse()?)
///     .and("fixed-window:100/1m".parse()?)?
///     .with_ban("2/1h".parse()?);
/// let mut state = policy.new_state();
/// assert_eq!(policy.decide(&mut state, 0, 1), Verdict::Allowed);
/// assert!(matches!(policy.decide(&mut state, 0, 1), Verdict::Refused { by: 0, .. }));
/// assert!(matches!(policy.decide(&mut state, 0, 1), Verdict::Banned { .. }));
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    limits: Vec<Limit>,
    ban: Option<Ban>,
}

impl Policy {
    /// The most limits in a policy. A [`Decision`] reports on each without allocating.
    pub const MAX_LIMITS: usize = 5;

    /// A policy of one limit.
    pub fn new(limit: Limit) -> Self {
        Self { limits: vec![limit], ban: None }
    }

    /// Stacks another limit: a request passes only if every limit has room for it.
    pub fn and(mut self, limit: Limit) -> Result<Self, SettingError> {
        if self.limits.len() == Self::MAX_LIMITS {
            return Err(SettingError::new("limit", limit, "at most 5 limits in one policy"));
        }
        self.limits.push(limit);
        Ok(self)
    }

    /// Bans keys that are refused too often.
    #[must_use]
    pub fn with_ban(self, ban: Ban) -> Self {
        Self { ban: Some(ban), ..self }
    }

    /// The limits, in the order given. There is at least one.
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    /// The ban, if there is one.
    pub fn ban(&self) -> Option<Ban> {
        self.ban
    }

    /// The state of a key that has not been seen.
    #[inline]
    pub fn new_state(&self) -> KeyState {
        KeyState::new(&self.limits, self.ban.is_some())
    }

    /// Decides a request, and spends its cost or counts its refusal towards a ban.
    #[inline]
    pub fn decide(&self, state: &mut KeyState, now: Nanos, cost: u64) -> Verdict {
        match self.refusal(state, now, cost) {
            Some(refusal) => self.strike(state, now, refusal),
            None => Verdict::accepted(self.spend(state, now, cost)),
        }
    }

    /// [`decide`](Self::decide)s, and reports what is left of each limit afterwards.
    #[inline]
    pub fn check(&self, state: &mut KeyState, now: Nanos, cost: u64) -> Decision {
        let verdict = self.decide(state, now, cost);
        self.report(state, now, verdict)
    }

    /// Says whether a request would pass, and what is left now. Spends nothing and is no strike.
    pub fn peek(&self, state: &KeyState, now: Nanos, cost: u64) -> Decision {
        self.report(state, now, self.refusal(state, now, cost).unwrap_or(Verdict::Allowed))
    }

    /// How long until `state` is as good as new, and can be forgotten.
    pub fn expires_after(&self, state: &KeyState, now: Nanos) -> Nanos {
        let resets = self.with_states(state).map(|(limit, state)| state.reset_after(limit, now));
        resets.fold(state.strikes().expires_at().saturating_sub(now), Nanos::max)
    }

    /// Why a request cannot pass now, if it cannot.
    #[inline]
    pub(crate) fn refusal(&self, state: &KeyState, now: Nanos, cost: u64) -> Option<Verdict> {
        let (mut longest, mut by) = (0, 0);
        for (index, (limit, state)) in self.with_states(state).enumerate() {
            match state.wait(limit, now, cost) {
                None => return Some(Verdict::NeverFits { by: index }),
                Some(wait) if wait > longest => (longest, by) = (wait, index),
                Some(_) => {}
            }
        }
        match (state.banned_for(now), longest) {
            (0, 0) => None,
            (0, wait) => Some(Verdict::Refused { wait: Duration::from_nanos(wait), by }),
            (ban, wait) => Some(Verdict::Banned { wait: Duration::from_nanos(ban.max(wait)) }),
        }
    }

    /// Charges every limit, and returns the longest delay.
    #[inline]
    pub(crate) fn spend(&self, state: &mut KeyState, now: Nanos, cost: u64) -> Nanos {
        let limits = self.limits.iter().zip(state.limits_mut());
        limits.fold(0, |delay, (limit, state)| state.spend(limit, now, cost).max(delay))
    }

    #[inline]
    pub(crate) fn report(&self, state: &KeyState, now: Nanos, verdict: Verdict) -> Decision {
        let banned_for = state.banned_for(now);
        let quotas = self.with_states(state);
        let quotas = quotas.map(|(limit, state)| Quota::new(limit, state, now, banned_for));
        Decision::new(verdict, now, quotas)
    }

    #[inline]
    fn strike(&self, state: &mut KeyState, now: Nanos, refusal: Verdict) -> Verdict {
        match (refusal, &self.ban, state.strikes_mut()) {
            (Verdict::Refused { wait, .. }, Some(ban), Some(strikes)) => {
                let bans = strikes.add(ban, now);
                if bans { Verdict::Banned { wait: wait.max(ban.length().into()) } } else { refusal }
            }
            _ => refusal,
        }
    }

    #[inline]
    fn with_states<'a>(
        &'a self,
        state: &'a KeyState,
    ) -> impl Iterator<Item = (&'a Limit, &'a State)> {
        self.limits.iter().zip(state.limits())
    }
}

impl From<Limit> for Policy {
    fn from(limit: Limit) -> Self {
        Self::new(limit)
    }
}
