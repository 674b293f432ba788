//! The replay view: a real log against every algorithm. The work is done in a web worker.

mod answers;
mod clients;
mod drawing;
mod exports;
mod fields;
mod find_limit;
mod session;
mod source;

use leptos::prelude::*;

use super::{
    address::Page,
    controls::{complaints, limit_sliders, policy_fields},
    html::tag,
    model::Model,
    widgets::{fold, page},
};
use session::Session;

/// The replay view, set up from the page's address.
pub fn replay_view() -> impl IntoView {
    let model = Model::from_address(Page::Replay);
    let session = Session::start(model);
    let more = fold("Second limit, ban and headers", model.settings.get_untracked().is_advanced())
        .child(tag("div.row.wide").children(policy_fields(model)));
    let main = tag("main.replay")
        .child(source::source(session))
        .child(fields::how_it_was_read(session))
        .child(tag("div.sliders").children(limit_sliders(model)))
        .child(complaints(model))
        .child(more)
        .when(
            move || session.outcome.read().is_some(),
            move || {
                tag("div")
                    .child(answers::verdict(session))
                    .child(answers::by_algorithm(session))
                    .child(clients::most_affected(session))
                    .child(find_limit::find_limit(session))
                    .child(exports::exports(session))
            },
        );
    page(model, main)
}
