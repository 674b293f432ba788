//! The lanes: one time axis, a row for each algorithm, and the means to inspect them.

mod frames;
mod inspect;
mod lane;
pub mod paint;
pub mod palette;
mod picture;
mod sheet;
mod strips;

pub use picture::save_picture;

use leptos::{ev, prelude::*};

use super::{
    html::{Tag, live, tag},
    model::Model,
    widgets::button,
};
use crate::Algorithm;
use frames::Canvases;

/// The whole chart. With `has_totals`, each lane also counts what it has decided.
pub fn chart(model: Model, has_totals: bool) -> Tag {
    let canvases = Canvases::new();
    frames::run(model, canvases);

    let shown = Memo::new(move |_| model.settings.get().shown().collect::<Vec<_>>());
    let rows = move || {
        let row = |algorithm| lane::row(model, algorithm, canvases, has_totals);
        shown.get().into_iter().map(row).collect()
    };
    let lanes = tag("div.lanes")
        .attr("role", "group")
        .attr("tabindex", "0")
        .attr("aria-label", inspect::KEYS)
        .on(ev::keydown, move |event| inspect::on_key(model, &event))
        .live_children(rows);

    let toggle_label = live(move || match model.settings.get().shows(Algorithm::LeakyBucket) {
        true => "Hide leaky bucket".into(),
        false => "Add leaky bucket".into(),
    });
    let ruler = tag("div.plot").attr("aria-hidden", "true").bind(canvases.ruler);
    let axis = tag("div.axis")
        .child(button("button.link", toggle_label, move || {
            model.toggle_lane(Algorithm::LeakyBucket)
        }))
        .child(ruler.child(tag("canvas").bind(canvases.axis)));

    tag("section.chart.card").attr("aria-label", "What each algorithm accepts").children([
        lanes,
        axis,
        inspect::toolbar(model),
    ])
}
