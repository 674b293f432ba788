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
    model::Model,
    widgets::{fold, masthead, reactive},
};
use session::Session;

/// The replay view, set up from the page's address.
pub fn replay_view() -> impl IntoView {
    let model = Model::from_address(Page::Replay);
    let session = Session::start(model);
    let has_answers = Memo::new(move |_| session.outcome.read().is_some());
    let answers = move || {
        let sections = || {
            vec![
                answers::verdict(session),
                answers::by_algorithm(session),
                clients::most_affected(session),
                find_limit::find_limit(session),
                exports::exports(session),
            ]
        };
        has_answers.get().then(sections).into_any()
    };
    let more = view! { <div class="row wide">{policy_fields(model)}</div> }.into_any();
    view! {
        {masthead(model)}
        <main class="replay">
            {source::source(session)}
            {fields::how_it_was_read(session)}
            <div class="sliders">{limit_sliders(model)}</div>
            {complaints(model)}
            {fold("Second limit, ban and headers", model.settings.get_untracked().is_advanced(), more)}
            {reactive(answers)}
        </main>
    }
}
