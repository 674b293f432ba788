use std::slice;

use crate::{Ban, Limit, Nanos, algorithm::State};

/// All that a [`Policy`](super::Policy) remembers about one key. Use it with the policy that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyState(Layout);

/// One limit with no ban is the common case, and needs no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Layout {
    Single(State),
    Stacked(Box<Stack>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Stack {
    limits: Box<[State]>,
    strikes: Strikes,
}

impl KeyState {
    #[inline]
    pub(super) fn new(limits: &[Limit], may_ban: bool) -> Self {
        match limits {
            [limit] if !may_ban => Self(Layout::Single(State::new(limit))),
            _ => Self::stacked(limits.iter().map(State::new).collect(), Strikes::default()),
        }
    }

    pub(crate) fn stacked(limits: Box<[State]>, strikes: Strikes) -> Self {
        Self(Layout::Stacked(Box::new(Stack { limits, strikes })))
    }

    /// The state of each limit, in the policy's order.
    #[inline]
    pub fn limits(&self) -> &[State] {
        match &self.0 {
            Layout::Single(state) => slice::from_ref(state),
            Layout::Stacked(stack) => &stack.limits,
        }
    }

    /// How much longer the key is banned, or 0.
    #[inline]
    pub fn banned_for(&self, now: Nanos) -> Nanos {
        self.strikes().banned_until.saturating_sub(now)
    }

    #[inline]
    pub(crate) fn limits_mut(&mut self) -> &mut [State] {
        match &mut self.0 {
            Layout::Single(state) => slice::from_mut(state),
            Layout::Stacked(stack) => &mut stack.limits,
        }
    }

    #[inline]
    pub(crate) fn strikes(&self) -> Strikes {
        match &self.0 {
            Layout::Single(_) => Strikes::default(),
            Layout::Stacked(stack) => stack.strikes,
        }
    }

    #[inline]
    pub(super) fn strikes_mut(&mut self) -> Option<&mut Strikes> {
        match &mut self.0 {
            Layout::Single(_) => None,
            Layout::Stacked(stack) => Some(&mut stack.strikes),
        }
    }
}

/// A key's refusals so far, and its ban.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Strikes {
    pub(crate) count: u64,
    pub(crate) counted_until: Nanos,
    pub(crate) banned_until: Nanos,
}

impl Strikes {
    /// Counts a refusal, and returns whether it brings the ban.
    pub(super) fn add(&mut self, ban: &Ban, now: Nanos) -> bool {
        if now >= self.counted_until {
            self.count = 0;
            self.counted_until = now.saturating_add(ban.tracking().nanos());
        }
        self.count = self.count.saturating_add(1);
        let bans = self.count >= ban.threshold();
        if bans {
            let banned_until = now.saturating_add(ban.length().nanos());
            *self = Self { banned_until, ..Self::default() };
        }
        bans
    }

    pub(crate) fn expires_at(&self) -> Nanos {
        self.counted_until.max(self.banned_until)
    }
}
