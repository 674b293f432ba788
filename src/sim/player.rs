use std::{ops::Range, sync::Arc};

use super::{Fate, History, Mark, Peak, Preset, Request, Scenario, Settings, Simulation};
use crate::{
    Algorithm, Nanos,
    setting::period::{MILLISECOND, SECOND},
};

/// Plays a [`Simulation`] against real time, and keeps what the viewer is looking at.
#[derive(Debug)]
pub struct Player {
    simulation: Simulation,
    /// Simulated time per real time.
    pub speed: f64,
    /// Turns the view a page at a time, for those who ask for less motion.
    pub turns_pages: bool,
    /// How many windows the view shows until it is zoomed.
    pub windows_in_view: u64,
    is_paused: bool,
    achieved_share: f64,
    scrolled_to: Option<Nanos>,
    zoomed_to: Option<Nanos>,
    selected: Option<u64>,
    pointed_at: Option<u64>,
}

impl Player {
    /// A player that is running.
    pub fn new(settings: Settings) -> Self {
        Self {
            simulation: Simulation::new(settings),
            speed: 1.0,
            turns_pages: false,
            windows_in_view: 4,
            is_paused: false,
            achieved_share: 1.0,
            scrolled_to: None,
            zoomed_to: None,
            selected: None,
            pointed_at: None,
        }
    }

    /// Lets `elapsed` real time pass. Once `is_out_of_time`, simulated time falls behind instead
    /// of any request being dropped.
    pub fn tick(&mut self, elapsed: Nanos, mut is_out_of_time: impl FnMut() -> bool) {
        if self.is_paused {
            return;
        }
        let start = self.simulation.now();
        let (pace, until) = self.pace();
        let wanted = ((elapsed.min(LONGEST_FRAME) as f64 * pace) as Nanos).min(until - start);
        while !self.simulation.run(start + wanted, BATCH) && !is_out_of_time() {}
        if wanted > 0 {
            let share = (self.simulation.now() - start) as f64 / wanted as f64;
            self.achieved_share += (share - self.achieved_share) / 10.0;
        }
        if self.is_selection_out_of_view() {
            self.deselect();
        }
    }

    /// Simulated time per real time, and until when. A scenario takes seconds, whatever the window.
    fn pace(&self) -> (f64, Nanos) {
        let (now, window) = (self.simulation.now(), self.simulation.settings().window());
        match self.simulation.script() {
            Some(script) if now < script.first_at => {
                let wait = script.first_at - script.pressed_at;
                (self.speed.max(wait as f64 / LONGEST_WAIT as f64), script.first_at)
            }
            Some(script) if window > SECOND => {
                (self.speed.max(window as f64 / SECOND as f64), script.resumes_at)
            }
            _ => (self.speed, Nanos::MAX),
        }
    }

    /// Whether a scenario has sped time up beyond the chosen speed.
    pub fn is_fast_forwarding(&self) -> bool {
        !self.is_paused && self.pace().0 > self.speed
    }

    /// The percentage of the chosen speed that is reached, when the machine cannot keep up.
    pub fn slowed_to_percent(&self) -> Option<u64> {
        let percent = (self.achieved_share * 100.0) as u64;
        (percent < 95 && !self.is_paused).then_some(percent.max(1))
    }

    /// Stops or starts time. Starting brings the view back to the present.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        if !is_paused {
            self.reset_view();
        }
    }

    /// Starts the run again.
    pub fn restart(&mut self) {
        self.simulation.restart();
        self.reset_view();
    }

    /// Takes new settings, as [`Simulation::reconfigure`] does.
    pub fn reconfigure(&mut self, settings: Settings) {
        if self.simulation.reconfigure(settings) {
            self.reset_view();
        }
    }

    /// Plays a scenario, even if paused.
    pub fn play(&mut self, scenario: Scenario) {
        self.simulation.play(scenario);
        self.set_paused(false);
    }

    /// Runs a preset from the start, at normal speed.
    pub fn start(&mut self, preset: &Preset) {
        self.reconfigure(preset.settings());
        self.restart();
        (self.speed, self.is_paused) = (1.0, false);
        preset.scenario.into_iter().for_each(|scenario| self.play(scenario));
    }

    /// Sends one request, and explains it.
    pub fn send_one(&mut self) {
        self.simulation.send_one();
        self.select_newest();
    }

    /// Pauses, moves on by one request, and explains it.
    pub fn step(&mut self) {
        self.is_paused = true;
        if self.simulation.step() {
            self.select_newest();
        } else {
            let tenth = self.simulation.settings().window() / 10;
            self.simulation.run_until(self.simulation.now() + tenth);
        }
    }

    /// Pauses on the last scenario, if its requests are still kept.
    pub fn review_scenario(&mut self) {
        if let Some(boundary) = self.reviewable_boundary() {
            self.reset_view();
            self.scroll_to(boundary + self.span() / 2);
        }
    }

    /// The boundary that the last scenario crossed, while its requests are kept.
    pub fn reviewable_boundary(&self) -> Option<Nanos> {
        let (script, _) = self.simulation.result(Algorithm::FixedWindow)?;
        (self.kept_times().start <= script.first_at).then_some(script.boundary)
    }

    /// Shows recorded requests, paused on the first refusal from `focus` on or else on `focus`.
    pub fn open(&mut self, requests: Arc<[Request]>, focus: Nanos) {
        self.simulation.restart_on(requests);
        self.reset_view();
        self.jump_to_refusal(focus);
    }

    fn jump_to_refusal(&mut self, from: Nanos) {
        self.simulation.seek(from);
        self.select_at(from);
        if !self.selected().is_some_and(|(_, mark)| has_refusal(mark)) {
            self.select_where(Direction::Later, &has_refusal);
        }
        self.centre_selection();
    }

    /// Explains the request nearest to `at` for now, or goes back to the selected one.
    pub fn point_at(&mut self, at: Option<Nanos>) {
        self.pointed_at = at.and_then(|at| self.history().nearest(at));
    }

    /// Pauses, and explains the request nearest to `at`.
    pub fn select_at(&mut self, at: Nanos) {
        self.is_paused = true;
        self.select(self.history().nearest(at));
    }

    /// Stops explaining.
    pub fn deselect(&mut self) {
        self.select(None);
    }

    fn select(&mut self, id: Option<u64>) {
        (self.selected, self.pointed_at) = (id, None);
    }

    /// Pauses, and explains the neighbouring request.
    pub fn select_next(&mut self, direction: Direction) {
        self.select_where(direction, &|_| true);
    }

    /// Pauses, and explains the nearest request that some algorithm refused.
    pub fn select_refusal(&mut self, direction: Direction) {
        if self.select_where(direction, &has_refusal) {
            return;
        }
        // The history holds only a part of a long recording.
        let beyond = self.selected().and_then(|(_, mark)| match direction {
            Direction::Earlier => self.simulation.recorded_refusals(mark.first.at).last(),
            Direction::Later => {
                self.simulation.recorded_refusals(Nanos::MAX).find(|&at| at > mark.last_at)
            }
        });
        beyond.into_iter().for_each(|at| self.jump_to_refusal(at));
    }

    /// Returns whether the history has such a mark.
    fn select_where(&mut self, direction: Direction, is_wanted: &dyn Fn(&Mark) -> bool) -> bool {
        self.is_paused = true;
        self.simulation.seek(self.selected().map_or(self.end(), |(_, mark)| mark.first.at));
        let (history, ids) = (self.history(), self.history().ids());
        let is_wanted = |id: &u64| history.get(*id).is_some_and(is_wanted);
        let found = match (self.selected(), direction) {
            (Some((id, _)), Direction::Later) => (id + 1..ids.end).find(is_wanted),
            (Some((id, _)), Direction::Earlier) => (ids.start..id).rfind(is_wanted),
            (None, _) => {
                history.nearest(self.end()).and_then(|id| (ids.start..=id).rfind(is_wanted))
            }
        };
        self.select(found.or(self.selected().map(|(id, _)| id)));
        if self.is_selection_out_of_view() {
            self.centre_selection();
        }
        found.is_some()
    }

    fn is_selection_out_of_view(&self) -> bool {
        let in_view = self.end().saturating_sub(self.span())..=self.end();
        self.selected().is_some_and(|(_, mark)| !in_view.contains(&mark.first.at))
    }

    fn select_newest(&mut self) {
        self.scrolled_to = None;
        self.select(self.history().ids().next_back());
    }

    fn centre_selection(&mut self) {
        let at = self.selected().map_or(self.simulation.now(), |(_, mark)| mark.first.at);
        self.scroll_to(at + self.span() / 2);
    }

    /// Pauses, and moves the view later by `share` of its width; earlier if negative.
    pub fn scroll(&mut self, share: f64) {
        self.scroll_to(self.end().saturating_add_signed((share * self.span() as f64) as i64));
    }

    /// Pauses, and widens the view by `factor` about the selected request, or else its middle.
    pub fn zoom(&mut self, factor: f64) {
        let (end, span, kept) = (self.end(), self.span(), self.kept_times());
        let widest = (kept.end - kept.start).max(self.default_span());
        let new_span = ((span as f64 * factor) as Nanos).clamp(NARROWEST_SPAN, widest);
        let to_end = self.selected().and_then(|(_, mark)| end.checked_sub(mark.first.at));
        let to_end = to_end.filter(|&to_end| to_end <= span).unwrap_or(span.min(end) / 2);
        self.zoomed_to = Some(new_span);
        self.scroll_to(end - to_end + (to_end as f64 * new_span as f64 / span as f64) as Nanos);
    }

    fn scroll_to(&mut self, end: Nanos) {
        self.simulation.seek(end.saturating_sub(self.span() / 2));
        let kept = self.kept_times();
        self.is_paused = true;
        self.scrolled_to = Some(end.max(kept.start + self.span() / 2).min(kept.end));
    }

    fn reset_view(&mut self) {
        (self.scrolled_to, self.zoomed_to) = (None, None);
        self.deselect();
        self.achieved_share = 1.0;
    }

    fn kept_times(&self) -> Range<Nanos> {
        let (history, now) = (self.history(), self.simulation.now());
        history.get(history.ids().start).map_or(now, |oldest| oldest.first.at)..now
    }

    fn default_span(&self) -> Nanos {
        self.windows_in_view * self.simulation.settings().window()
    }

    fn history(&self) -> &History {
        self.simulation.history()
    }

    /// What is being played.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Whether time is stopped.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// The time at the right edge of the view.
    pub fn end(&self) -> Nanos {
        let now = self.simulation.now();
        match self.scrolled_to {
            Some(end) => end,
            None if self.turns_pages => (now + 1).next_multiple_of(self.span() * 4 / 5),
            None => now,
        }
    }

    /// The slice to shade in a lane: the scenario's peak when looking back at it, or else the run's.
    pub fn shaded_peak(&self, algorithm: Algorithm) -> Peak {
        let looks_at = |peak: &Peak| {
            self.scrolled_to.is_some_and(|end| end.abs_diff(peak.start) < self.span())
        };
        let scenarios = self.simulation.result(algorithm).map(|(_, peak)| peak);
        scenarios.filter(looks_at).unwrap_or(self.simulation.lane(algorithm).peak())
    }

    /// The time that is `share` of the way across the view.
    pub fn time_at(&self, share: f64) -> Nanos {
        self.end().saturating_sub(((1.0 - share) * self.span() as f64) as Nanos)
    }

    /// How much time the view shows.
    pub fn span(&self) -> Nanos {
        self.zoomed_to.unwrap_or(self.default_span())
    }

    /// The mark being explained, and its id.
    pub fn selected(&self) -> Option<(u64, &Mark)> {
        self.pointed_at.or(self.selected).and_then(|id| Some((id, self.history().get(id)?)))
    }
}

/// A way along the time axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the left.
    Earlier,
    /// To the right.
    Later,
}

fn has_refusal(mark: &Mark) -> bool {
    mark.outcomes.iter().any(|outcome| outcome.count(Fate::Accepted) < mark.requests)
}

/// A hidden tab gets no frames. It goes on where it was, and does not catch up.
const LONGEST_FRAME: Nanos = 250 * MILLISECOND;
const LONGEST_WAIT: Nanos = 2 * SECOND;
const NARROWEST_SPAN: Nanos = 10_000;
/// Requests between looks at the real clock.
const BATCH: usize = 2_048;
