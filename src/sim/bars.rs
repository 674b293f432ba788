//! Turns the marks in view into bars, whose number grows with pixels and not with requests.

use super::{Fate, Mark, Simulation, Viewport};
use crate::{Algorithm, Nanos};

/// A tick, or a stretch of a band.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bar {
    /// Its first pixel.
    pub left: i32,
    /// The pixel after its last.
    pub right: i32,
    /// Its share of the full height. Ticks have it all; in a band it follows the request rate.
    pub height: f32,
    /// The requests in the huddle of touching ticks that begins here, or else zero.
    pub huddle: u32,
}

/// Which requests to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    /// Those that met a fate, at the times they came.
    Arriving(Fate),
    /// The accepted ones, at the times they go on.
    Leaving,
}

/// The marks in a view, to be drawn all as ticks or all as bands.
#[derive(Debug)]
pub struct Bars<'a> {
    marks: Vec<&'a Mark>,
    view: Viewport,
    tick_width: i32,
    /// The most requests in one column, if there are too many for ticks.
    busiest_column: Option<f32>,
}

impl<'a> Bars<'a> {
    /// Gathers the marks in `view`, and earlier ones that may yet leave a queue in it.
    pub fn new(simulation: &'a Simulation, view: Viewport, tick_width: i32) -> Self {
        let (times, queue) = (view.times(), simulation.settings().limit(Algorithm::LeakyBucket));
        let longest_wait = queue.window_nanos() * queue.size().div_ceil(queue.count());
        let earliest = times.start.saturating_sub(longest_wait);
        let marks: Vec<_> = simulation.history().within(earliest..times.end).collect();
        let in_view = marks.iter().filter(|mark| mark.last_at >= times.start);
        let requests: u64 = in_view.map(|mark| u64::from(mark.requests)).sum();
        let mut bars = Self { marks, view, tick_width, busiest_column: None };
        if requests > (view.width() / tick_width) as u64 {
            let offered = bars.columns(&|mark| Some(Span::arriving(mark, mark.requests)));
            bars.busiest_column = Some(offered.into_iter().fold(1.0, f32::max));
        }
        bars
    }

    /// The pixels at which requests enter and leave the leaky bucket: for each of them while they
    /// are ticks, and for one every few pixels in a band.
    pub fn waits(&self) -> impl Iterator<Item = (i32, i32)> {
        let min_gap = if self.busiest_column.is_some() { 6 * self.tick_width } else { 1 };
        let mut last_leaves = i32::MIN / 2;
        self.marks.iter().filter_map(move |mark| {
            let (leaves_at, _) = mark.outcome(Algorithm::LeakyBucket).leaves?;
            let (comes, leaves) = (self.view.x(mark.first.at), self.view.x(leaves_at));
            let is_shown = leaves >= 0 && (leaves - last_leaves).abs() >= min_gap;
            is_shown.then(|| {
                last_leaves = leaves;
                (comes, leaves)
            })
        })
    }

    /// One series of one lane, from left to right.
    pub fn of(&self, algorithm: Algorithm, series: Series) -> Vec<Bar> {
        let span_of = |mark: &Mark| {
            let outcome = mark.outcome(algorithm);
            let span = match series {
                Series::Arriving(fate) => Span::arriving(mark, outcome.count(fate)),
                Series::Leaving => {
                    let (first, last) = outcome.leaves?;
                    Span { first, last, requests: outcome.count(Fate::Accepted) }
                }
            };
            (span.requests > 0).then_some(span)
        };
        match self.busiest_column {
            Some(busiest) => self.bands(self.columns(&span_of), busiest),
            None => self.ticks(&span_of),
        }
    }

    fn ticks(&self, span_of: &dyn Fn(&Mark) -> Option<Span>) -> Vec<Bar> {
        let (mut ticks, mut huddle_start) = (Vec::<Bar>::new(), 0);
        for Span { first, last, requests } in self.marks.iter().filter_map(|mark| span_of(mark)) {
            let left = self.view.x(first) - self.tick_width / 2;
            let mut right = self.view.x(last) - self.tick_width / 2 + self.tick_width;
            if right < 0 || left > self.view.width() {
                continue;
            }
            match ticks.last_mut() {
                // A pile is wider, or it would pass for a single request.
                Some(tick) if left == tick.left => right += self.tick_width / 2,
                // Crowded ticks slim down, so that they can still be told apart.
                Some(tick) if (tick.left..=tick.right).contains(&left) => {
                    tick.right = (left - 1).max(tick.left + 1)
                }
                _ => huddle_start = ticks.len(),
            }
            ticks.push(Bar { left, right, height: 1.0, huddle: 0 });
            ticks[huddle_start].huddle += requests;
        }
        ticks
    }

    /// The requests in each column of one tick's width.
    fn columns(&self, span_of: &dyn Fn(&Mark) -> Option<Span>) -> Vec<f32> {
        let pitch = self.tick_width;
        let mut columns = vec![0.0; (self.view.width() / pitch) as usize + 2];
        for Span { first, last, requests } in self.marks.iter().filter_map(|mark| span_of(mark)) {
            let (first, last) = (self.view.column(first, pitch), self.view.column(last, pitch));
            // Each request owns a gap, and at least a column, or even traffic would look striped.
            let gaps = (requests - 1).max(1) as f32;
            let width = ((last - first) / gaps * requests as f32).max(1.0);
            let (from, to) = ((first + last - width) / 2.0, (first + last + width) / 2.0);
            for index in from as usize..columns.len().min(to as usize + 1) {
                let overlap = to.min(index as f32 + 1.0) - from.max(index as f32);
                columns[index] += overlap.max(0.0) * requests as f32 / width;
            }
        }
        columns
    }

    fn bands(&self, columns: Vec<f32>, busiest: f32) -> Vec<Bar> {
        let pitch = self.tick_width;
        let mut bands: Vec<Bar> = Vec::new();
        let mut level = 0.0;
        for (index, requests) in columns.into_iter().enumerate().filter(|(_, n)| *n > 0.0) {
            let exact = (requests / busiest * LEVELS).clamp(LOWEST_LEVEL, LEVELS);
            if (exact - level).abs() >= 0.7 {
                level = exact.round();
            }
            let (left, height) = (self.view.column_x(index, pitch), level / LEVELS);
            match bands.last_mut() {
                Some(band) if (band.right, band.height) == (left, height) => band.right += pitch,
                _ => bands.push(Bar { left, right: left + pitch, height, huddle: 0 }),
            }
        }
        bands
    }
}

struct Span {
    first: Nanos,
    last: Nanos,
    requests: u32,
}

impl Span {
    fn arriving(mark: &Mark, requests: u32) -> Self {
        Self { first: mark.first.at, last: mark.last_at, requests }
    }
}

/// Few heights, slow to change, make long flat bands that are calm to watch and quick to draw.
const LEVELS: f32 = 10.0;
/// One accept among a million refusals must still show.
const LOWEST_LEVEL: f32 = 2.0;
