//! A key's state as a shared store holds it. Every later release must read what this one writes.
//!
//! A record is a line of ASCII: the format version, then fields apart by spaces, then perhaps `!`
//! and a claim. A field is a letter and numbers apart by commas. `docs/stores.md` lists them.

use std::str::FromStr;

use super::StoreError;
use crate::{
    Algorithm, Limit, Nanos, Policy,
    algorithm::{
        Memory, State, bucket::Bucket, fixed_window::FixedWindow, sliding_counter::SlidingCounter,
        sliding_log::SlidingLog,
    },
    policy::{KeyState, state::Strikes},
};

/// A record, and what one policy makes of it.
#[derive(Debug)]
pub(crate) struct Record {
    /// As stored. Empty if there is none.
    text: String,
    pub(crate) state: KeyState,
    /// When nothing in it matters to any policy.
    pub(crate) expires_at: Nanos,
    /// Until when, by the store's clock, some server has asked to be the next to write.
    pub(crate) claimed_until: Option<Nanos>,
}

impl Record {
    pub(crate) fn absent(policy: &Policy) -> Self {
        Self { text: String::new(), state: policy.new_state(), expires_at: 0, claimed_until: None }
    }

    pub(crate) fn decode(policy: &Policy, stored: Option<Vec<u8>>) -> Result<Self, StoreError> {
        let Some(bytes) = stored else { return Ok(Self::absent(policy)) };
        let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let version = str::from_utf8(&bytes[..digits]).ok().and_then(number);
        match version {
            Some(VERSION) => Self::parse(policy, bytes).ok_or(StoreError::CorruptRecord),
            Some(newer) if newer > VERSION => Err(StoreError::NewerRecord(newer)),
            _ => Err(StoreError::CorruptRecord),
        }
    }

    /// The record that follows this one when the policy's state has become `state`.
    ///
    /// Limits of other policies stay until they expire, so old and new servers can run side by side.
    pub(crate) fn with_state(&self, policy: &Policy, state: KeyState, now: Nanos) -> Self {
        let mut text = String::with_capacity(self.text.len() + 96);
        text.push_str(itoa::Buffer::new().format(VERSION));
        let strikes = state.strikes();
        let mut expires_at = strikes.expires_at();
        if expires_at > now {
            text.extend([" ", STRIKES]);
            push(&mut text, [strikes.count, strikes.counted_until, strikes.banned_until]);
        }
        let mut rewritten = Vec::with_capacity(policy.limits().len());
        let states = state.limits().iter().zip(self.state.limits());
        for ((slot, limit), (state, before)) in slots(policy).zip(policy.limits()).zip(states) {
            // A strike must not restate what a server with another count has spent.
            if state == before && self.live_fields(now).any(|(stored, ..)| stored == slot) {
                continue;
            }
            let until = now.saturating_add(state.reset_after(limit, now));
            text.extend([" ", letter(slot.algorithm)]);
            push(&mut text, [slot.window, slot.rank, until]);
            push_state(&mut text, state);
            expires_at = expires_at.max(until);
            rewritten.push(slot);
        }
        for (slot, until, field) in self.live_fields(now) {
            if !rewritten.contains(&slot) {
                text.extend([" ", field]);
                expires_at = expires_at.max(until);
            }
        }
        Self { text, state, expires_at, claimed_until: None }
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        Some(self.text.as_bytes()).filter(|bytes| !bytes.is_empty())
    }

    /// What a store appends to a record to claim it.
    pub(crate) fn claim(until: Nanos) -> String {
        format!("{CLAIM}{until}")
    }

    /// Each limit's slot, expiry and text.
    fn live_fields(&self, now: Nanos) -> impl Iterator<Item = (Slot, Nanos, &str)> {
        split_claim(&self.text).0.split(' ').filter_map(move |field| {
            let (slot, until) = parse_head(&mut field.split(','))?;
            (until > now).then_some((slot, until, field))
        })
    }

    fn parse(policy: &Policy, bytes: Vec<u8>) -> Option<Self> {
        let text = String::from_utf8(bytes).ok()?;
        let (body, claim) = split_claim(&text);
        let claimed_until = if let Some(claim) = claim { Some(number(claim)?) } else { None };
        let mut limits: Box<[State]> = policy.limits().iter().map(State::new).collect();
        let mut strikes = Strikes::default();
        let mut expires_at = None;
        let (version, fields) = body.split_once(' ')?;
        number::<u64>(version)?;
        for field in fields.split(' ') {
            let mut parts = field.split(',');
            if field.split(',').next() == Some(STRIKES) {
                let [count, counted_until, banned_until] = numbers(&mut parts.by_ref().skip(1))?;
                strikes = Strikes { count, counted_until, banned_until };
            } else {
                let (slot, until) = parse_head(&mut parts)?;
                let state = parse_state(slot.algorithm, &mut parts)?;
                if let Some(index) = slots(policy).position(|ours| ours == slot) {
                    limits[index] = payable(state, &policy.limits()[index], until);
                }
                expires_at = expires_at.max(Some(until));
            }
            parts.next().is_none().then_some(())?;
        }
        let expires_at = expires_at?.max(strikes.expires_at());
        Some(Self { text, state: KeyState::stacked(limits, strikes), expires_at, claimed_until })
    }
}

/// Which limit a field belongs to. The count is no part of it, so a new count keeps what was spent.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Slot {
    algorithm: Algorithm,
    window: Nanos,
    /// Tells apart limits of one algorithm and window: 0 for the smallest, in any order of stacking.
    rank: u64,
}

fn slots(policy: &Policy) -> impl Iterator<Item = Slot> {
    let kind = |limit: &Limit| (limit.algorithm(), limit.window_nanos());
    let order = |index, limit: &Limit| (limit.count(), limit.size(), index);
    let limits = || policy.limits().iter().enumerate();
    limits().map(move |(index, limit)| {
        let alike = limits().filter(|(_, other)| kind(other) == kind(limit));
        let rank = alike.filter(|&(at, other)| order(at, other) < order(index, limit)).count();
        Slot { algorithm: limit.algorithm(), window: limit.window_nanos(), rank: rank as u64 }
    })
}

/// A bucket's debt from a far higher rate could take hours to pay at this one. What is left of it
/// `until` that rate would have paid it all is forgiven, down to an empty bucket.
fn payable(state: State, limit: &Limit, until: Nanos) -> State {
    if !limit.algorithm().is_bucket() || state.remaining(limit, until) > 0 {
        return state;
    }
    let debt = u128::from(limit.size()) * u128::from(limit.window_nanos());
    State(Memory::Bucket(Bucket { spent_at: until, debt }))
}

fn letter(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::TokenBucket => "t",
        Algorithm::FixedWindow => "f",
        Algorithm::SlidingLog => "l",
        Algorithm::SlidingCounter => "c",
        Algorithm::LeakyBucket => "q",
    }
}

fn push_state(text: &mut String, state: &State) {
    match &state.0 {
        &Memory::Bucket(Bucket { spent_at, debt }) => {
            push(text, [spent_at]);
            push(text, [debt]);
        }
        &Memory::FixedWindow(FixedWindow { start, count }) => push(text, [start, count]),
        &Memory::SlidingCounter(SlidingCounter { start, previous, current }) => {
            push(text, [start, previous, current]);
        }
        Memory::SlidingLog(log) => {
            let mut last = 0;
            for (at, cost) in log.accepts() {
                push(text, [at - last, cost]);
                last = at;
            }
        }
    }
}

fn push<N: itoa::Integer>(text: &mut String, numbers: impl IntoIterator<Item = N>) {
    for number in numbers {
        text.push(',');
        text.push_str(itoa::Buffer::new().format(number));
    }
}

fn split_claim(text: &str) -> (&str, Option<&str>) {
    text.split_once(CLAIM).map_or((text, None), |(body, claim)| (body, Some(claim)))
}

/// A limit's slot, and when its state expires.
fn parse_head<'a>(parts: &mut impl Iterator<Item = &'a str>) -> Option<(Slot, Nanos)> {
    let found = parts.next()?;
    let algorithm = Algorithm::ALL.into_iter().find(|&algorithm| letter(algorithm) == found)?;
    let [window, rank, until] = numbers(parts)?;
    Some((Slot { algorithm, window, rank }, until))
}

fn parse_state<'a>(
    algorithm: Algorithm,
    parts: &mut impl Iterator<Item = &'a str>,
) -> Option<State> {
    Some(State(match algorithm {
        Algorithm::TokenBucket | Algorithm::LeakyBucket => {
            let spent_at = number(parts.next()?)?;
            Memory::Bucket(Bucket { spent_at, debt: number(parts.next()?)? })
        }
        Algorithm::FixedWindow => {
            let [start, count] = numbers(parts)?;
            Memory::FixedWindow(FixedWindow { start, count })
        }
        Algorithm::SlidingCounter => {
            let [start, previous, current] = numbers(parts)?;
            Memory::SlidingCounter(SlidingCounter { start, previous, current })
        }
        Algorithm::SlidingLog => {
            let (mut log, mut at, mut total) = (SlidingLog::default(), 0_u64, 0_u64);
            while let Some(gap) = parts.next() {
                let cost = number(parts.next()?)?;
                at = at.checked_add(number(gap)?)?;
                total = total.checked_add(cost)?;
                log.push(at, cost);
            }
            Memory::SlidingLog(Box::new(log))
        }
    }))
}

fn numbers<'a, const N: usize>(parts: &mut impl Iterator<Item = &'a str>) -> Option<[u64; N]> {
    let mut found = [0; N];
    for slot in &mut found {
        *slot = number(parts.next()?)?;
    }
    Some(found)
}

fn number<N: FromStr>(text: &str) -> Option<N> {
    text.parse().ok()
}

const VERSION: u64 = 1;
const STRIKES: &str = "b";
const CLAIM: char = '!';
