//! The Rust that configures what the page shows.

use leptos::prelude::*;

use super::{
    controls::select,
    model::Model,
    widgets::{button, copy_button},
};
use crate::{
    Algorithm,
    sim::{snippet, words::traits},
};

/// A link, a picture and the Rust for the `chosen` algorithm, with `more` buttons beside them.
pub fn takeaway(model: Model, chosen: RwSignal<Algorithm>, more: Vec<AnyView>) -> AnyView {
    let options = Algorithm::ALL.map(|algorithm| (algorithm.name(), traits(algorithm).title));
    let name = model.readout(move |_| chosen.get().name().to_owned());
    let choose = move |name: &str| chosen.set(name.parse().unwrap_or(Algorithm::TokenBucket));
    let code = Memo::new(move |_| snippet(&model.settings.get(), chosen.get()));
    let link = move || model.page.absolute_link(&model.settings.get_untracked());
    view! {
        <div class="row">
            {select("Rust for", &options, name, Box::new(choose))}
            {copy_button("Copy Rust", Box::new(move || code.get_untracked()))}
            {copy_button("Copy link", Box::new(link))}
            {more}
        </div>
        {listing("Rust for this policy", code)}
    }
    .into_any()
}

pub fn save_picture_button(model: Model) -> AnyView {
    button("", "Save chart as PNG", move || super::chart::save_picture(&model.player()))
}

pub fn listing(name: &'static str, code: Memo<String>) -> AnyView {
    view! { <pre role="region" aria-label=name tabindex="0"><code>{code}</code></pre> }.into_any()
}
