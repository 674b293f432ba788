use std::sync::Arc;

use super::Request;
use crate::{
    Decision, Nanos, Policy,
    policy::KeyState,
    setting::period::SECOND,
    store::{
        first_pass,
        memory::{Held, Standing},
        record::Record,
    },
};

/// What this process knows of a shared key.
#[derive(Default)]
pub(super) struct Known {
    copy: Option<Arc<Record>>,
    copied_at: Nanos,
    /// What it has counted alone, while the store failed.
    alone: Option<Box<KeyState>>,
}

impl Known {
    /// The record that the store probably holds.
    pub(super) fn copy(&self, now: Nanos) -> Option<&Arc<Record>> {
        self.copy.as_ref().filter(|copy| now < copy.expires_at.saturating_add(GRACE))
    }

    pub(super) fn learn(&mut self, record: Arc<Record>, now: Nanos) {
        (self.copy, self.copied_at) = (Some(record), now);
    }

    /// The refusal, if any, that needs no round trip.
    pub(super) fn refusal(&self, policy: &Policy, now: Nanos, cost: u64) -> Option<Decision> {
        let state = &self.copy.as_ref()?.state;
        let verdict = first_pass::refusal(policy, state, self.copied_at, now, cost)?;
        Some(policy.report(state, now, verdict))
    }

    /// Decides without the store. An outage neither refills a client nor lifts its ban.
    pub(super) fn decide_alone(
        &mut self,
        policy: &Policy,
        request: Request,
        now: Nanos,
    ) -> Decision {
        let alone = self.alone.get_or_insert_with(|| Box::new(policy.new_state()));
        let remaining = |state| policy.peek(state, now, 0).remaining();
        if let Some(copy) = &self.copy
            && (alone.standing(policy, now) == Standing::Expired
                || remaining(&copy.state) < remaining(alone))
        {
            **alone = copy.state.clone();
        }
        request.decide(policy, alone, now)
    }
}

impl Held for Known {
    fn new(_: &Policy) -> Self {
        Self::default()
    }

    fn standing(&self, policy: &Policy, now: Nanos) -> Standing {
        let copy = self.copy(now).map(|copy| copy.state.standing(policy, now).max(Standing::Live));
        let alone = self.alone.as_ref().map(|state| state.standing(policy, now));
        copy.max(alone).unwrap_or(Standing::Expired)
    }
}

/// How long a store keeps a record after it has expired, for servers whose time is a little behind.
pub(super) const GRACE: Nanos = SECOND;
