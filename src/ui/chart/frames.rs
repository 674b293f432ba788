//! The animation loop. Most frames draw nothing new, and only show another part of the [`Sheet`].

use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::{palette::Palette, sheet::Sheet};
use crate::{
    Algorithm, Nanos,
    sim::Viewport,
    ui::{
        browser::{self, Media},
        html::TagRef,
        model::Model,
    },
};

/// The elements that the loop draws on.
#[derive(Clone, Copy)]
pub struct Canvases {
    pub lanes: [TagRef; Algorithm::ALL.len()],
    pub axis: TagRef,
    /// As wide as each canvas should be.
    pub ruler: TagRef,
}

impl Canvases {
    pub fn new() -> Self {
        Self {
            lanes: Algorithm::ALL.map(|_| NodeRef::new()),
            axis: NodeRef::new(),
            ruler: NodeRef::new(),
        }
    }
}

/// Plays the model and keeps the canvases true to it, until the view is unmounted.
pub fn run(model: Model, canvases: Canvases) {
    let width = StoredValue::new(0.0);
    canvases
        .ruler
        .on_load(move |ruler| browser::watch_width(&ruler, move |it| width.set_value(it)));
    let mut frames = Frames {
        model,
        canvases,
        is_dark: Media::new(browser::DARK),
        wants_calm: Media::new("(prefers-reduced-motion: reduce)"),
        palette: None,
        last_frame: None,
        last_refresh: 0.0,
        drawn: None,
        sheet: Sheet::new(),
    };
    browser::every_frame(move |time| frames.on_frame(time, width.get_value()));
}

struct Frames {
    model: Model,
    canvases: Canvases,
    is_dark: Media,
    wants_calm: Media,
    palette: Option<(bool, Palette)>,
    last_frame: Option<f64>,
    last_refresh: f64,
    drawn: Option<Content>,
    sheet: Sheet,
}

/// All that a drawing depends on, apart from its place in time.
#[derive(Clone, Copy, PartialEq)]
struct Content {
    offered: u64,
    actions: u64,
    selected: Option<u64>,
    leaky_peak: u64,
    is_dark: bool,
    width: f64,
    pixel_ratio: f64,
}

impl Frames {
    fn on_frame(&mut self, time: f64, width: f64) {
        let elapsed = time - self.last_frame.replace(time).unwrap_or(time);
        {
            let mut player = self.model.player_mut();
            player.turns_pages = self.wants_calm.matches();
            player.windows_in_view = if width < NARROW { 3 } else { 4 };
            let deadline = browser::now() + SIMULATION_BUDGET_MS;
            player.tick((elapsed * 1e6) as Nanos, || browser::now() > deadline);
        }
        let has_drawn = width > 0.0 && self.show(width);
        // Text costs a layout, which is cheapest in a frame that paints anyway.
        let refresh_after = if has_drawn { REFRESH_MS } else { 2.0 * REFRESH_MS };
        if time - self.last_refresh >= refresh_after {
            self.last_refresh = time;
            self.model.refresh();
        }
    }

    /// Shows the present moment, and returns whether that took a new drawing.
    fn show(&mut self, width: f64) -> bool {
        let player = self.model.player();
        let (simulation, pixel_ratio) = (player.simulation(), window().device_pixel_ratio());
        let content = Content {
            offered: simulation.offered(),
            actions: self.model.actions(),
            selected: player.selected().map(|(id, _)| id),
            leaky_peak: simulation.lane(Algorithm::LeakyBucket).peak().count,
            is_dark: self.is_dark.matches(),
            width,
            pixel_ratio,
        };
        let view = Viewport::new(player.end(), player.span(), (width * pixel_ratio) as i32);
        if self.drawn.replace(content) == Some(content) && self.sheet.show(view) {
            return false;
        }
        let lanes = simulation.settings().shown();
        let targets: Vec<_> = lanes
            .map(|algorithm| (Some(algorithm), self.canvases.lanes[algorithm as usize]))
            .chain([(None, self.canvases.axis)])
            .filter_map(|(strip, canvas)| Some((strip, canvas.get_untracked()?.unchecked_into())))
            .collect();
        self.palette.take_if(|(is_dark, _)| *is_dark != content.is_dark);
        let (_, palette) = *self.palette.get_or_insert_with(|| (content.is_dark, Palette::read()));
        self.sheet.draw(&player, view, pixel_ratio, palette, &targets);
        true
    }
}

/// Leaves a third of a 60 Hz frame for drawing.
const SIMULATION_BUDGET_MS: f64 = 11.0;
/// Digits that change faster than this cannot be read.
const REFRESH_MS: f64 = 125.0;
const NARROW: f64 = 520.0;
