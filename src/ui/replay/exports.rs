use leptos::prelude::*;

use super::session::Session;
use crate::{
    Algorithm,
    replay::nginx_config,
    ui::{
        html::{Tag, live},
        takeaway::{listing, takeaway},
        widgets::{button, copy_button, fold},
    },
};

/// The affected clients as CSV, and the policy as Rust and as nginx configuration.
pub fn exports(session: Session) -> Tag {
    let (model, chosen) = (session.model, RwSignal::new(Algorithm::TokenBucket));
    let nginx = live(move || {
        nginx_config(&model.settings.get().policy(chosen.get()))
            .unwrap_or_else(|why| format!("# {why}"))
    });
    let more = vec![
        copy_button("Copy nginx config", Box::new(move || nginx.get_untracked())),
        button("button", "Save affected clients as CSV", move || session.save_csv()),
    ];
    fold("Take it with you: CSV, Rust and nginx", true)
        .children(takeaway(model, chosen, more))
        .child(listing("nginx configuration", nginx))
}
