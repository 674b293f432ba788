//! The lanes: one time axis, a row for each algorithm, and the means to inspect them.

mod frames;
mod inspect;
mod lane;
pub mod paint;
pub mod palette;
mod picture;
mod strips;

pub use picture::save_picture;

use leptos::prelude::*;

use super::{model::Model, widgets::reactive};
use crate::Algorithm;
use frames::Canvases;

/// The whole chart. With `has_totals`, each lane also counts what it has decided.
pub fn chart(model: Model, has_totals: bool) -> AnyView {
    let canvases = Canvases::new();
    frames::run(model, canvases);

    let shown = model.readout(|it| it.simulation().settings().shown().collect::<Vec<_>>());
    let lanes = move || {
        let row = |algorithm| lane::row(model, algorithm, canvases, has_totals);
        shown.get().into_iter().map(row).collect_view().into_any()
    };
    let toggle =
        move |_| model.configure(model.settings.get_untracked().toggled(Algorithm::LeakyBucket));
    let toggle_label = model.readout(|it| {
        let is_shown = it.simulation().settings().shows(Algorithm::LeakyBucket);
        String::from(if is_shown { "Hide leaky bucket" } else { "Add leaky bucket" })
    });
    view! {
        <section class="chart card" aria-label="What each algorithm accepts">
            <div
                class="lanes"
                role="group"
                tabindex="0"
                aria-label="Lanes. Left and right arrows explain a request, with Shift a refused one. \
                    Plus and minus zoom. Page Up and Page Down scroll."
                on:keydown=move |event| inspect::on_key(model, &event)
            >
                {reactive(lanes)}
            </div>
            <div class="axis">
                <button type="button" class="link" on:click=toggle>{toggle_label}</button>
                <div class="plot" node_ref=canvases.ruler aria-hidden="true">
                    <canvas node_ref=canvases.axis></canvas>
                </div>
            </div>
            {inspect::toolbar(model)}
        </section>
    }
    .into_any()
}
