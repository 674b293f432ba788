//! A hidden canvas with every strip drawn a little too wide, from which the visible ones are copied.
//!
//! Moving a visible canvas with CSS instead would cost the browser a pass over styles and layers
//! at every frame.

use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, ContextAttributes2d, HtmlCanvasElement};

use super::{
    paint::{self, Painter},
    palette::Palette,
    strips::{AXIS_HEIGHT, LANE_HEIGHT, Strips},
};
use crate::{
    Algorithm,
    sim::{Player, Viewport},
    ui::browser,
};

pub struct Sheet {
    canvas: HtmlCanvasElement,
    view: Option<Viewport>,
    /// Each visible canvas, with the top of its strip on the sheet.
    targets: Vec<(CanvasRenderingContext2d, i32)>,
    shown_at: Option<i32>,
}

impl Sheet {
    pub fn new() -> Self {
        Self { canvas: browser::create("canvas"), view: None, targets: Vec::new(), shown_at: None }
    }

    /// Draws and shows a strip for each target: an algorithm's lane, or else the axis.
    pub fn draw(
        &mut self,
        player: &Player,
        view: Viewport,
        pixel_ratio: f64,
        palette: Palette,
        targets: &[(Option<Algorithm>, HtmlCanvasElement)],
    ) {
        let slack = if player.is_paused() { 0.0 } else { SLACK };
        let wide = view.extended((slack * pixel_ratio) as i32);
        let strips = Strips::new(player, wide, pixel_ratio, palette);
        let height = targets.len() as f64 * PITCH;
        let painter = Painter::on(&self.canvas, wide.width(), height, pixel_ratio, palette.paper);
        self.targets.clear();
        for (row, (algorithm, canvas)) in targets.iter().enumerate() {
            let top = row as f64 * PITCH;
            match *algorithm {
                Some(algorithm) => strips.draw_lane(&painter.inset(0, top), algorithm),
                None => strips.draw_axis(&painter.inset(0, top)),
            }
            let height = if algorithm.is_some() { LANE_HEIGHT } else { AXIS_HEIGHT };
            paint::resize(canvas, view.width(), height, pixel_ratio);
            self.targets.extend(opaque_context(canvas).map(|it| (it, painter.px(top))));
        }
        (self.view, self.shown_at) = (Some(wide), None);
        self.show(view);
    }

    /// Shows `view`, if the sheet holds all of it.
    pub fn show(&mut self, view: Viewport) -> bool {
        let Some(offset) = self.view.and_then(|wide| wide.offset_of(&view)) else { return false };
        if self.shown_at.replace(offset) != Some(offset) {
            for &(ref target, top) in &self.targets {
                let (x, y) = (f64::from(-offset), f64::from(-top));
                _ = target.draw_image_with_html_canvas_element(&self.canvas, x, y);
            }
        }
        true
    }
}

/// The browser need not blend an opaque canvas with what is behind it.
fn opaque_context(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    let options = ContextAttributes2d::new();
    options.set_alpha(false);
    Some(canvas.get_context_with_context_options("2d", &options).ok()??.unchecked_into())
}

/// The CSS pixels drawn beyond the right edge, to slide into.
const SLACK: f64 = 48.0;
/// With a gap, so that no rounding shows a row of the next strip.
const PITCH: f64 = LANE_HEIGHT + 4.0;
