//! Refusing a request from a copy of its shared state, with no round trip.
//!
//! Other servers can only have spent more since the copy was taken, so its refusals still hold. Only
//! a reset undoes them, which is why a copy is trusted for no longer than [`TRUST`].

use crate::{Nanos, Policy, Verdict, policy::KeyState, setting::period::SECOND};

/// How long a copy of a shared state may be used to refuse.
pub const TRUST: Nanos = SECOND;

/// The refusal that a `copy` taken at `copied_at` justifies, or `None` if the store must be asked.
#[inline]
pub fn refusal(
    policy: &Policy,
    copy: &KeyState,
    copied_at: Nanos,
    now: Nanos,
    cost: u64,
) -> Option<Verdict> {
    match policy.refusal(copy, now, cost)? {
        verdict @ Verdict::NeverFits { .. } => Some(verdict),
        // It is a strike, which every server must learn of.
        Verdict::Refused { .. } if policy.ban().is_some() => None,
        verdict => (now.abs_diff(copied_at) < TRUST).then_some(verdict),
    }
}
