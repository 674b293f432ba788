//! The live view: made-up traffic against every algorithm.

mod lessons;
mod more;
mod transport;

use leptos::prelude::*;

use super::{
    address::Page,
    chart::{chart, save_picture},
    controls::{complaints, limit_sliders, slider},
    html::tag,
    model::Model,
    takeaway::takeaway,
    widgets::{button, fold, page},
};
use crate::{Algorithm, sim::Setting};

/// The live view, set up from the page's address.
pub fn live_view() -> impl IntoView {
    let model = Model::from_address(Page::Live);
    let rate = slider(model, Setting::Rate, "Offered rate", "req/s");
    let picture = button("button", "Save chart as PNG", move || save_picture(&model.player()));
    let takeaway = takeaway(model, RwSignal::new(Algorithm::TokenBucket), vec![picture]);
    let main = tag("main")
        .child(tag("div.sliders").child(rate).children(limit_sliders(model)))
        .child(complaints(model))
        .child(transport::buttons(model))
        .child(transport::status(model))
        .child(chart(model, true))
        .child(lessons::presets(model))
        .child(more::more_controls(model))
        .child(fold("Take it with you: link, picture and Rust", false).children(takeaway))
        .child(lessons::boundary_problem())
        .child(lessons::trade_offs(model));
    page(model, main)
}
