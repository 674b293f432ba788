use std::ops::Range;

use crate::{Nanos, setting::period::MILLISECOND};

/// A stretch of time laid over a row of pixels.
///
/// Pixels are fixed to time, so that a tick keeps its shape as the view scrolls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    nanos_per_pixel: Nanos,
    /// The first pixel, counted from time zero. Negative while the run is younger than the view.
    left: i64,
    width: i32,
}

impl Viewport {
    /// Shows about `span` across `width` pixels, with `end` at the right edge.
    pub fn new(end: Nanos, span: Nanos, width: i32) -> Self {
        let width = width.max(1);
        let nanos_per_pixel = (span / width as u64).max(2);
        Self { nanos_per_pixel, left: (end / nanos_per_pixel) as i64 + 1 - i64::from(width), width }
    }

    /// The same view with `pixels` more on its right.
    #[must_use]
    pub fn extended(self, pixels: i32) -> Self {
        Self { width: self.width + pixels, ..self }
    }

    /// How far right of this view `other` begins, if it lies wholly inside at the same scale.
    pub fn offset_of(&self, other: &Self) -> Option<i32> {
        let offset = i32::try_from(other.left - self.left).ok()?;
        let fits = (0..=self.width - other.width).contains(&offset);
        (fits && self.nanos_per_pixel == other.nanos_per_pixel).then_some(offset)
    }

    /// The width in pixels.
    pub fn width(&self) -> i32 {
        self.width
    }

    /// The pixel that holds `at`. Times far out of view are held to a distance safe to draw at.
    pub fn x(&self, at: Nanos) -> i32 {
        ((at / self.nanos_per_pixel) as i64 - self.left).clamp(-FAR, FAR) as i32
    }

    /// The time at which pixel `x` begins, or zero before the run.
    fn time_at(&self, x: i32) -> Nanos {
        ((self.left + i64::from(x)).max(0) as u64).saturating_mul(self.nanos_per_pixel)
    }

    /// The times in view.
    pub fn times(&self) -> Range<Nanos> {
        self.time_at(0)..self.time_at(self.width)
    }

    /// Multiples of `window` in view, thinned by a round factor to stay `min_gap` pixels apart.
    pub fn boundaries(&self, window: Nanos, min_gap: i32) -> impl Iterator<Item = Nanos> + use<> {
        let least = self.nanos_per_pixel * min_gap as u64;
        let factors = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let mut steps = factors.map(|factor| window.saturating_mul(factor));
        let step = steps.find(|&step| step >= least).unwrap_or(least);
        let Range { start, end } = self.times();
        (start.div_ceil(step)..end.div_ceil(step)).map(move |index| index * step)
    }

    /// Round times to label: boundaries or, when zoomed in between them, whole milliseconds.
    pub fn labels(&self, window: Nanos, min_gap: i32) -> impl Iterator<Item = Nanos> + use<> {
        let is_zoomed_in = window > self.nanos_per_pixel * self.width as u64 / 2;
        // Labels just outside still reach into the view.
        let wider = Self { left: self.left - i64::from(min_gap), ..self.extended(2 * min_gap) };
        wider.boundaries(if is_zoomed_in { MILLISECOND } else { window }, min_gap)
    }

    /// Where `at` falls in columns of `pitch` pixels, which are fixed to time as pixels are.
    pub(super) fn column(&self, at: Nanos, pitch: i32) -> f32 {
        let origin = (self.left - self.left.rem_euclid(pitch.into())) as f64;
        ((at as f64 / self.nanos_per_pixel as f64 - origin) / f64::from(pitch)) as f32
    }

    /// The pixel at which a column of `pitch` pixels begins.
    pub(super) fn column_x(&self, column: usize, pitch: i32) -> i32 {
        column as i32 * pitch - self.left.rem_euclid(pitch.into()) as i32
    }
}

const FAR: i64 = 1 << 22;
