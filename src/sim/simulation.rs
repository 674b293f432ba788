use std::sync::Arc;

use super::{
    Balancer, History, Lane, Mark, Peak, Scenario, Script, Settings, fleet::Fleet,
    traffic::Background,
};
use crate::{Algorithm, Nanos, Period};

/// One request from the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// When it arrives.
    pub at: Nanos,
    /// What it costs.
    pub cost: u64,
}

/// One stream of requests, handed with the same timestamps to all five algorithms.
///
/// ```
/// use ratelab::{Algorithm, sim::{Scenario, Settings, Simulation}};
///
/// let mut simulation = Simulation::new(Settings::default());
/// simulation.play(Scenario::BoundaryBurst);
/// simulation.run_until(3_000_000_000);
/// assert_eq!(simulation.lane(Algorithm::FixedWindow).peak().count, 20);
/// ```
#[derive(Debug)]
pub struct Simulation {
    settings: Settings,
    now: Nanos,
    source: Source,
    upcoming: Option<Request>,
    offered: u64,
    balancer_rng: fastrand::Rng,
    lanes: [Lane; Algorithm::ALL.len()],
    history: History,
    finished: Option<(Script, [Peak; Algorithm::ALL.len()])>,
}

#[derive(Debug)]
enum Source {
    Background(Background),
    Script(Script),
    Recording { requests: Arc<[Request]>, next: usize },
}

impl Simulation {
    /// A run at time zero, on the settings' background traffic.
    pub fn new(settings: Settings) -> Self {
        let mut simulation = Self {
            now: 0,
            source: Source::Background(Background::Silent),
            upcoming: None,
            offered: 0,
            balancer_rng: fastrand::Rng::with_seed(0),
            lanes: new_lanes(&settings),
            history: History::new(settings.window()),
            finished: None,
            settings,
        };
        simulation.restart();
        simulation
    }

    /// Goes back to time zero with fresh limiters.
    pub fn restart(&mut self) {
        (self.now, self.offered, self.finished) = (0, 0, None);
        self.balancer_rng.seed(!self.settings.seed);
        self.lanes = new_lanes(&self.settings);
        self.history.restart(self.settings.window());
        self.resume_background(0);
    }

    /// Restarts on recorded requests, sorted by time, in place of the background traffic.
    pub fn restart_on(&mut self, requests: Arc<[Request]>) {
        self.restart();
        self.switch_to(Source::Recording { requests, next: 0 });
    }

    /// Makes the history of a recording hold `at`, by playing on or playing again.
    pub(super) fn seek(&mut self, at: Nanos) {
        let Source::Recording { requests, .. } = &self.source else { return };
        let requests = requests.clone();
        let ids = self.history.ids();
        if ids.start > 0 && self.history.get(ids.start).is_some_and(|oldest| oldest.first.at > at) {
            self.restart_on(requests.clone());
        }
        // Half of the history goes to what follows.
        let ahead = requests.partition_point(|request| request.at < at) + History::CAPACITY / 2;
        let end = requests.last().map_or(0, |last| last.at + self.settings.window());
        self.run_until(requests.get(ahead).map_or(end, |request| request.at + 1));
    }

    /// The times before `end` at which some algorithm refuses a recording, kept in the history or not.
    pub(super) fn recorded_refusals(&self, end: Nanos) -> impl Iterator<Item = Nanos> {
        let requests = match &self.source {
            Source::Recording { requests, .. } => &requests[..],
            _ => &[],
        };
        let mut lanes = new_lanes(&self.settings);
        requests.iter().take_while(move |request| request.at < end).filter_map(move |&request| {
            let verdicts = lanes.each_mut().map(|lane| lane.decide(request, 0));
            verdicts.iter().any(|verdict| !verdict.is_allowed()).then_some(request.at)
        })
    }

    /// Takes new settings. Other traffic meets the same limiters; other limiters start a new run.
    /// Returns whether it started one.
    pub fn reconfigure(&mut self, settings: Settings) -> bool {
        let old = std::mem::replace(&mut self.settings, settings);
        let restarts = !old.has_same_limiters(&self.settings);
        if restarts {
            self.restart();
        } else if self.script().is_none() && !old.has_same_traffic(&self.settings) {
            self.resume_background(self.now);
        }
        restarts
    }

    /// Silences the background, clears the peaks and begins the wait for a scenario.
    pub fn play(&mut self, scenario: Scenario) {
        if self.now > HORIZON {
            self.restart();
        }
        self.finished = None;
        self.lanes.iter_mut().for_each(Lane::clear_peak);
        let bucket = self.settings.limit(Algorithm::TokenBucket);
        self.switch_to(Source::Script(Script::new(scenario, &bucket, self.now)));
    }

    /// Sends one extra request now.
    pub fn send_one(&mut self) {
        self.history.close_band();
        self.offer(Request { at: self.now, cost: 1 });
    }

    /// Moves on to just after the next request. Returns false if none is coming.
    pub fn step(&mut self) -> bool {
        if let (None, Some(script)) = (self.upcoming, self.script()) {
            self.run_until(script.resumes_at);
        }
        self.history.close_band();
        self.upcoming.is_some_and(|request| {
            self.run(request.at + 1, 1);
            true
        })
    }

    /// Decides every request before `end`.
    pub fn run_until(&mut self, end: Nanos) {
        while !self.run(end, usize::MAX) {}
    }

    /// Decides up to `at_most` of the requests before `end`. Returns whether it reached `end`.
    pub fn run(&mut self, end: Nanos, at_most: usize) -> bool {
        let resumes_at = self.script().map(|script| script.resumes_at);
        let stop = resumes_at.map_or(end, |at| at.min(end));
        let mut left = at_most;
        while let Some(request) = self.upcoming.filter(|request| request.at < stop) {
            if left == 0 {
                return false;
            }
            left -= 1;
            self.now = request.at;
            self.offer(request);
            self.upcoming = self.source.next();
        }
        self.now = self.now.max(stop);
        self.lanes.iter_mut().for_each(|lane| lane.settle(self.now));
        if resumes_at == Some(stop) {
            self.finished = self.script().cloned().map(|script| (script, self.peaks()));
            self.resume_background(stop);
        }
        stop == end
    }

    #[inline]
    fn offer(&mut self, request: Request) {
        let server = match (self.settings.servers, self.settings.balancer) {
            (1, _) => 0,
            (servers, Balancer::RoundRobin) => self.offered % servers,
            (servers, Balancer::Random) => self.balancer_rng.u64(..) % servers,
        } as usize;
        self.offered += 1;
        if let Some(band) = self.history.band_at(request.at) {
            (band.last_at, band.requests) = (request.at, band.requests + 1);
            for (lane, outcome) in self.lanes.iter_mut().zip(&mut band.outcomes) {
                outcome.add(request.at, lane.decide(request, server));
            }
        } else {
            let outcomes = self.lanes.each_mut().map(|lane| lane.examine(request, server));
            let mark = Mark { first: request, last_at: request.at, requests: 1, server, outcomes };
            self.history.push(mark);
        }
    }

    fn resume_background(&mut self, start: Nanos) {
        let Settings { shape, rate, seed, .. } = self.settings;
        let background = Background::new(shape, rate, self.settings.window(), seed, start);
        self.switch_to(Source::Background(background));
    }

    fn switch_to(&mut self, source: Source) {
        self.source = source;
        self.upcoming = self.source.next();
    }

    fn peaks(&self) -> [Peak; Algorithm::ALL.len()] {
        self.lanes.each_ref().map(Lane::peak)
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The simulated time.
    pub fn now(&self) -> Nanos {
        self.now
    }

    /// How many requests every lane has decided.
    pub fn offered(&self) -> u64 {
        self.offered
    }

    /// The lane of one algorithm.
    pub fn lane(&self, algorithm: Algorithm) -> &Lane {
        &self.lanes[algorithm as usize]
    }

    /// The recent requests.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Whether the requests are recorded ones, whose times are dates.
    pub fn is_recording(&self) -> bool {
        matches!(self.source, Source::Recording { .. })
    }

    /// The scenario under way, from its press until the background resumes.
    pub fn script(&self) -> Option<&Script> {
        match &self.source {
            Source::Script(script) => Some(script),
            _ => None,
        }
    }

    /// The last scenario, once its requests are all sent, and the peak that it drove `algorithm` to.
    pub fn result(&self, algorithm: Algorithm) -> Option<(&Script, Peak)> {
        match (self.script(), &self.finished) {
            (Some(script), _) => {
                self.upcoming.is_none().then(|| (script, self.lane(algorithm).peak()))
            }
            (None, finished) => {
                finished.as_ref().map(|(script, peaks)| (script, peaks[algorithm as usize]))
            }
        }
    }
}

impl Iterator for Source {
    type Item = Request;

    #[inline]
    fn next(&mut self) -> Option<Request> {
        let at = match self {
            Self::Background(times) => times.next()?,
            Self::Script(times) => times.next()?,
            Self::Recording { requests, next } => {
                *next += 1;
                return requests.get(*next - 1).copied();
            }
        };
        Some(Request { at, cost: 1 })
    }
}

fn new_lanes(settings: &Settings) -> [Lane; Algorithm::ALL.len()] {
    let Settings { servers, sharing, round_trip, .. } = *settings;
    Algorithm::ALL.map(|algorithm| {
        Lane::new(Fleet::new(settings.policy(algorithm), servers as usize, sharing, round_trip))
    })
}

/// A scenario may wait a century for a bucket to refill, and the clock holds fewer than six.
const HORIZON: Nanos = 2 * Period::MAX_NANOS;
