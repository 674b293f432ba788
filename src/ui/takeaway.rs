//! The Rust that configures what the page shows.

use leptos::prelude::*;

use super::{
    controls::select,
    html::{Tag, live, tag},
    model::Model,
    widgets::{copy_button, scroller},
};
use crate::{
    Algorithm,
    sim::{snippet, words::traits},
};

/// The link and the Rust for the `chosen` algorithm, with `more` buttons beside them.
pub fn takeaway(model: Model, chosen: RwSignal<Algorithm>, more: Vec<Tag>) -> [Tag; 2] {
    let options = Algorithm::ALL.map(|algorithm| (algorithm.name(), traits(algorithm).title));
    let name = live(move || chosen.get().name().into());
    let choose = move |name: &str| chosen.set(name.parse().unwrap_or(Algorithm::TokenBucket));
    let code = live(move || snippet(&model.settings.get(), chosen.get()));
    let link = move || model.page.absolute_link(&model.settings.get_untracked());
    let buttons = tag("div.row")
        .child(select("Code for", &options, name, Box::new(choose)))
        .child(copy_button("Copy Rust", Box::new(move || code.get_untracked())))
        .child(copy_button("Copy link", Box::new(link)))
        .children(more);
    [buttons, listing("Rust for this policy", code)]
}

pub fn listing(name: &'static str, code: Memo<String>) -> Tag {
    scroller("pre", name).child(tag("code").text(code))
}
