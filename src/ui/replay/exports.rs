use leptos::prelude::*;

use super::session::Session;
use crate::{
    Algorithm,
    replay::nginx_config,
    ui::{
        takeaway::{listing, takeaway},
        widgets::{button, copy_button, fold},
    },
};

/// The affected clients as CSV, and the policy as Rust and as nginx configuration.
pub fn exports(session: Session) -> AnyView {
    let (model, chosen) = (session.model, RwSignal::new(Algorithm::TokenBucket));
    let nginx = Memo::new(move |_| {
        nginx_config(&model.settings.get().policy(chosen.get()))
            .unwrap_or_else(|why| format!("# {why}"))
    });
    let more = vec![
        copy_button("Copy nginx config", Box::new(move || nginx.get_untracked())),
        button("", "Save affected clients as CSV", move || session.save_csv()),
    ];
    let content = vec![takeaway(model, chosen, more), listing("nginx configuration", nginx)];
    fold("Take it with you: CSV, Rust and nginx", true, content.into_any())
}
