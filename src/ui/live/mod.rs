//! The live view: made-up traffic against every algorithm.

mod lessons;
mod more;
mod transport;

use leptos::prelude::*;

use super::{
    address::Page,
    chart::chart,
    controls::{complaints, limit_sliders, slider},
    model::Model,
    takeaway::{save_picture_button, takeaway},
    widgets::{fold, masthead},
};
use crate::{Algorithm, sim::Setting};

/// The live view, set up from the page's address.
pub fn live_view() -> impl IntoView {
    let model = Model::from_address(Page::Live);
    let chosen = RwSignal::new(Algorithm::TokenBucket);
    view! {
        {masthead(model)}
        <main>
            <div class="sliders">
                {slider(model, Setting::Rate, "Offered rate", "req/s")}
                {limit_sliders(model)}
            </div>
            {complaints(model)}
            {transport::buttons(model)}
            {transport::status(model)}
            {chart(model, true)}
            {lessons::presets(model)}
            {more::more_controls(model)}
            {fold("Take it with you", false, takeaway(model, chosen, vec![save_picture_button(model)]))}
            {lessons::boundary_problem()}
            {lessons::trade_offs(model)}
        </main>
    }
}
