//! What a lane and the axis look like.

use std::ops::Range;

use plotters::style::{Color, RGBAColor, RGBColor, text_anchor::HPos};

use super::{paint::Painter, palette::Palette};
use crate::{
    Algorithm, Nanos,
    sim::{
        Bars, Fate, Player, Series, Viewport,
        words::{self, Explanation},
    },
};

pub const LANE_HEIGHT: f64 = 60.0;
pub const AXIS_HEIGHT: f64 = 22.0;

/// One moment of a player, ready to be drawn strip by strip.
pub struct Strips<'a> {
    player: &'a Player,
    view: Viewport,
    bars: Bars<'a>,
    palette: Palette,
}

impl<'a> Strips<'a> {
    pub fn new(player: &'a Player, view: Viewport, pixel_ratio: f64, palette: Palette) -> Self {
        let bars =
            Bars::new(player.simulation(), view, (2.0 * pixel_ratio).round().max(1.0) as i32);
        Self { player, view, bars, palette }
    }

    /// Accepted requests stand on the baseline, and rejected ones hang from it.
    pub fn draw_lane(&self, painter: &Painter, algorithm: Algorithm) {
        let Palette { ink, rule, refused, second, muted, .. } = self.palette;
        self.shade_bans(painter, algorithm);
        match self.player.selected() {
            Some((id, _)) => self.shade_counted(painter, algorithm, id),
            None => self.shade_peak(painter, algorithm),
        }
        painter.rect(0..self.view.width(), BASELINE..BASELINE + 1.0, rule.into());
        self.draw_boundaries(painter, TOP - 2.0..LANE_HEIGHT);

        let draw = |series, base, height: f64, colour| {
            self.draw_series(painter, algorithm, series, base, height, colour)
        };
        if algorithm == Algorithm::LeakyBucket {
            self.draw_waits(painter);
            draw(Series::Arriving(Fate::Accepted), BASELINE, STUB, ink);
            draw(Series::Leaving, TOP + STUB, STUB, ink);
        } else {
            draw(Series::Arriving(Fate::Accepted), BASELINE, BASELINE - TOP, ink);
        }
        draw(Series::Arriving(Fate::Refused), BASELINE + 2.0, -12.0, refused);
        draw(Series::Arriving(Fate::RefusedBySecond), BASELINE + 10.0, -9.0, second);
        draw(Series::Arriving(Fate::Banned), BASELINE + 2.0, -5.0, muted);
        self.draw_selection(painter, LANE_HEIGHT);
    }

    pub fn draw_axis(&self, painter: &Painter) {
        self.draw_boundaries(painter, 0.0..4.0);
        self.draw_selection(painter, 4.0);
        let simulation = self.player.simulation();
        for at in self.view.labels(simulation.settings().window(), painter.px(76.0)) {
            let label = words::clock(at, simulation.is_recording());
            let (x, half) = (self.view.x(at), label_width(painter, &label) / 2);
            // A moving label slides out of view, but one at rest would stay cut.
            if !self.player.is_paused() || (half..self.view.width() - half).contains(&x) {
                painter.text(&label, (x, 13.0), LABEL, HPos::Center, self.palette.muted);
            }
        }
    }

    fn draw_series(
        &self,
        painter: &Painter,
        algorithm: Algorithm,
        series: Series,
        base: f64,
        height: f64,
        colour: RGBColor,
    ) {
        let bars = self.bars.of(algorithm, series);
        let mut shapes =
            bars.iter().map(|bar| (bar.left..bar.right, height * f64::from(bar.height)));
        painter.bars(base, &mut shapes, colour);
        let mut free_from = 0;
        for bar in &bars {
            if bar.huddle >= 4 {
                let label = format!("×{}", words::grouped(bar.huddle.into()));
                if bar.left - free_from > label_width(painter, &label) {
                    let at = (bar.left - painter.px(3.0), base - height / 2.0);
                    painter.text(&label, at, LABEL, HPos::Right, colour);
                }
            }
            free_from = bar.right;
        }
    }

    fn draw_waits(&self, painter: &Painter) {
        for (comes, leaves) in self.bars.waits() {
            let ends = [(comes, BASELINE - STUB), (leaves, TOP + STUB)];
            painter.line(&ends, 1.0, self.palette.ink.mix(0.35));
        }
    }

    fn draw_boundaries(&self, painter: &Painter, y: Range<f64>) {
        let window = self.player.simulation().settings().window();
        for x in self.view.boundaries(window, painter.px(8.0)).map(|at| self.view.x(at)) {
            painter.rect(x..x + painter.px(1.0).max(1), y.clone(), self.palette.rule.into());
        }
    }

    fn draw_selection(&self, painter: &Painter, height: f64) {
        if let Some((_, mark)) = self.player.selected() {
            let half = painter.px(1.0).max(1);
            let x = self.view.x(mark.first.at) - half..self.view.x(mark.last_at) + half;
            painter.rect(x, 0.0..height, self.palette.accent.mix(0.75));
        }
    }

    fn shade_peak(&self, painter: &Painter, algorithm: Algorithm) {
        let peak = self.player.shaded_peak(algorithm);
        if peak.count > 0 {
            let slice = peak.start..peak.start + self.player.simulation().settings().window();
            let label = format!("peak {}", words::grouped(peak.count));
            self.shade(painter, slice, self.palette.peak.into(), &label, self.palette.peak_ink);
        }
    }

    fn shade_counted(&self, painter: &Painter, algorithm: Algorithm, id: u64) {
        let [wholly, partly] = Explanation::counted(self.player.simulation(), id, algorithm);
        let accent = self.palette.accent;
        self.shade(painter, partly, accent.mix(0.07), "counted in part", accent);
        self.shade(painter, wholly, accent.mix(0.15), "counted", accent);
    }

    fn shade_bans(&self, painter: &Painter, algorithm: Algorithm) {
        for ban in self.player.simulation().lane(algorithm).bans() {
            self.shade(painter, ban.clone(), self.palette.ban.into(), "banned", self.palette.muted);
        }
    }

    fn shade(
        &self,
        painter: &Painter,
        times: Range<Nanos>,
        fill: RGBAColor,
        label: &str,
        ink: RGBColor,
    ) {
        let x = self.view.x(times.start).max(0)..self.view.x(times.end).min(self.view.width());
        if x.is_empty() {
            return;
        }
        painter.rect(x.clone(), 0.0..LANE_HEIGHT, fill);
        // A label that slid half out would read as another number, and one pinned there would jitter.
        let has_a_place = x.start > 0 || self.player.is_paused();
        if has_a_place && x.end - x.start > label_width(painter, label) {
            painter.text(label, (x.start + painter.px(5.0), 8.0), LABEL, HPos::Left, ink);
        }
    }
}

/// An estimate, since measuring text would force a layout.
fn label_width(painter: &Painter, label: &str) -> i32 {
    painter.px(6.5 * label.len() as f64 + 6.0)
}

const TOP: f64 = 16.0;
const BASELINE: f64 = 41.0;
/// The height of a leaky bucket's ticks, which leave room for the waits between them.
const STUB: f64 = 7.0;
const LABEL: f64 = 11.0;
