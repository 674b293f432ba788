use plotters::style::text_anchor::HPos;
use web_sys::HtmlCanvasElement;

use super::{
    paint::Painter,
    palette::Palette,
    strips::{AXIS_HEIGHT, LANE_HEIGHT, Strips},
};
use crate::{
    sim::{Player, Viewport, words},
    ui::browser,
};

/// Saves the lanes as they stand, with their names and totals, as a PNG.
pub fn save_picture(player: &Player) {
    let (simulation, palette) = (player.simulation(), Palette::read());
    let lanes = simulation.settings().shown().count() as f64;
    let canvas: HtmlCanvasElement = browser::create("canvas");
    let height = 2.0 * MARGIN + TITLE + lanes * (TITLE + LANE_HEIGHT) + AXIS_HEIGHT;
    let painter =
        Painter::on(&canvas, (WIDTH * SHARPNESS) as i32, height, SHARPNESS, palette.paper);
    let (left, right) = (painter.px(MARGIN), painter.px(WIDTH - MARGIN));
    let strips = Strips::new(
        player,
        Viewport::new(player.end(), player.span(), right - left),
        SHARPNESS,
        palette,
    );

    let mut top = MARGIN + TITLE;
    for algorithm in simulation.settings().shown() {
        strips.draw_lane(&painter.inset(left, top + TITLE), algorithm);
        let (title, totals) =
            (words::traits(algorithm).title, words::totals(simulation.lane(algorithm)));
        painter.text(title, (left, top + 20.0), 15.0, HPos::Left, palette.ink);
        painter.text(&totals, (right, top + 20.0), 13.0, HPos::Right, palette.muted);
        top += TITLE + LANE_HEIGHT;
    }
    strips.draw_axis(&painter.inset(left, top));
    let title = format!("ratelab   {}", simulation.settings().query().replace('&', "   "));
    painter.text(&title, (left, MARGIN + 8.0), 13.0, HPos::Left, palette.muted);

    if let Ok(url) = canvas.to_data_url() {
        browser::download("ratelab.png", &url);
    }
}

const WIDTH: f64 = 1_000.0;
const MARGIN: f64 = 20.0;
const TITLE: f64 = 34.0;
const SHARPNESS: f64 = 2.0;
