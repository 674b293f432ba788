//! The recent past, in bounded memory: single requests while they are few, and bands beyond that.

use std::{collections::VecDeque, ops::Range};

use super::Request;
use crate::{Algorithm, Decision, Nanos, Verdict, algorithm::Reading};

/// One request, or a band of neighbours, and what every algorithm made of it.
#[derive(Clone, Debug)]
pub struct Mark {
    /// The first request.
    pub first: Request,
    /// The time of the last request.
    pub last_at: Nanos,
    /// How many requests there are.
    pub requests: u32,
    /// The server, from 0, that got the first request.
    pub server: usize,
    pub(super) outcomes: [Outcome; Algorithm::ALL.len()],
}

impl Mark {
    /// What `algorithm` did with these requests.
    pub fn outcome(&self, algorithm: Algorithm) -> &Outcome {
        &self.outcomes[algorithm as usize]
    }
}

/// What one algorithm did with the requests of a [`Mark`].
#[derive(Clone, Debug)]
pub struct Outcome {
    counts: [u32; Fate::ALL.len()],
    /// When the first and the last accepted request go on, after any delay.
    pub leaves: Option<(Nanos, Nanos)>,
    /// The decision on the first request.
    pub decision: Decision,
    /// The index of the limit that settled the first request.
    pub settled_by: usize,
    /// What that limit held just before.
    pub reading: Reading,
}

impl Outcome {
    pub(super) fn new(decision: Decision, settled_by: usize, reading: Reading) -> Self {
        let mut outcome = Self { counts: [0; _], leaves: None, decision, settled_by, reading };
        outcome.add(decision.at(), decision.verdict());
        outcome
    }

    #[inline]
    pub(super) fn add(&mut self, at: Nanos, verdict: Verdict) {
        self.counts[Fate::of(verdict) as usize] += 1;
        if let Some(leaves_at) = leaving_time(at, verdict) {
            let (first, last) = self.leaves.unwrap_or((leaves_at, leaves_at));
            self.leaves = Some((first.min(leaves_at), last.max(leaves_at)));
        }
    }

    /// How many of the requests met `fate`.
    pub fn count(&self, fate: Fate) -> u32 {
        self.counts[fate as usize]
    }
}

#[inline]
pub(super) fn leaving_time(at: Nanos, verdict: Verdict) -> Option<Nanos> {
    verdict.is_allowed().then(|| at.saturating_add(verdict.delay().as_nanos() as Nanos))
}

/// The kinds of tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Accepted, now or after a delay.
    Accepted,
    /// Refused by the first limit.
    Refused,
    /// Refused by the second limit.
    RefusedBySecond,
    /// Refused by the ban.
    Banned,
}

impl Fate {
    /// Every fate, in the order of declaration.
    pub const ALL: [Self; 4] = [Self::Accepted, Self::Refused, Self::RefusedBySecond, Self::Banned];

    /// The fate that `verdict` stands for.
    #[inline]
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allowed | Verdict::AllowedAfter { .. } => Self::Accepted,
            Verdict::Refused { by: 0, .. } | Verdict::NeverFits { by: 0 } => Self::Refused,
            Verdict::Refused { .. } | Verdict::NeverFits { .. } => Self::RefusedBySecond,
            Verdict::Banned { .. } => Self::Banned,
        }
    }
}

/// The newest marks, each with an id that stays the same as older ones are dropped.
#[derive(Debug)]
pub struct History {
    marks: VecDeque<Mark>,
    oldest_id: u64,
    window: Nanos,
    singles_left: u32,
    singles_renew_at: Nanos,
    band_ends_at: Nanos,
}

impl History {
    /// The most marks kept: over thirteen windows at any rate.
    pub const CAPACITY: usize = 12_288;

    /// Takes all its memory at once, so that use stays flat.
    pub(super) fn new(window: Nanos) -> Self {
        Self::reusing(VecDeque::with_capacity(Self::CAPACITY), window)
    }

    pub(super) fn restart(&mut self, window: Nanos) {
        self.marks.clear();
        *self = Self::reusing(std::mem::take(&mut self.marks), window);
    }

    fn reusing(marks: VecDeque<Mark>, window: Nanos) -> Self {
        Self { marks, oldest_id: 0, window, singles_left: 0, singles_renew_at: 0, band_ends_at: 0 }
    }

    /// The band that a request at `at` joins, if it gets no mark of its own.
    #[inline]
    pub(super) fn band_at(&mut self, at: Nanos) -> Option<&mut Mark> {
        self.marks.back_mut().filter(|_| at < self.band_ends_at)
    }

    /// Gives the next request a mark of its own.
    pub(super) fn close_band(&mut self) {
        self.band_ends_at = 0;
    }

    pub(super) fn push(&mut self, mark: Mark) {
        let at = mark.first.at;
        if at >= self.singles_renew_at {
            self.singles_left = SINGLES_PER_WINDOW;
            self.singles_renew_at = (at + 1).next_multiple_of(self.window);
        }
        match self.singles_left.checked_sub(1) {
            Some(left) => self.singles_left = left,
            None => {
                let band = self.window / BANDS_PER_WINDOW;
                self.band_ends_at = (at + band).min(self.singles_renew_at);
            }
        }
        if self.marks.len() == Self::CAPACITY {
            self.marks.pop_front();
            self.oldest_id += 1;
        }
        self.marks.push_back(mark);
    }

    /// The ids of the marks that are kept.
    pub fn ids(&self) -> Range<u64> {
        self.oldest_id..self.oldest_id + self.marks.len() as u64
    }

    /// The mark with this id, if it is still kept.
    pub fn get(&self, id: u64) -> Option<&Mark> {
        self.marks.get(usize::try_from(id.checked_sub(self.oldest_id)?).ok()?)
    }

    /// The marks that touch `times`, oldest first.
    pub fn within(&self, times: Range<Nanos>) -> impl Iterator<Item = &Mark> + Clone {
        let from = self.marks.partition_point(|mark| mark.last_at < times.start);
        self.marks.range(from..).take_while(move |mark| mark.first.at < times.end)
    }

    /// The id of the mark closest in time to `at`.
    pub fn nearest(&self, at: Nanos) -> Option<u64> {
        let later = self.oldest_id + self.marks.partition_point(|mark| mark.last_at < at) as u64;
        let distance =
            |id| self.get(id).map(|mark| at.abs_diff(at.clamp(mark.first.at, mark.last_at)));
        [later.saturating_sub(1), later]
            .into_iter()
            .filter_map(|id| Some((distance(id)?, id)))
            .min()
            .map(|(_, id)| id)
    }
}

const SINGLES_PER_WINDOW: u32 = 640;
const BANDS_PER_WINDOW: u64 = 256;
