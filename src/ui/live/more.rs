use leptos::prelude::*;

use crate::{
    Algorithm,
    sim::{Setting, words::traits},
    ui::{
        controls::{choice, field, policy_fields, slider},
        model::Model,
        widgets::fold,
    },
};

/// The controls that the first screen does without. A link that uses any of them unfolds them.
pub fn more_controls(model: Model) -> AnyView {
    let shapes =
        [("steady", "Steady"), ("random", "Random (Poisson)"), ("bursts", "On/off bursts")];
    let sharings = [
        ("separate", "Separate counters"),
        ("shared", "One shared store"),
        ("first-pass", "Shared, with first pass"),
        ("racy", "Racy: read, then write"),
    ];
    let balancers = [("round-robin", "Round-robin"), ("random", "Random")];
    let groups = [
        group(
            "Traffic",
            vec![
                choice(model, Setting::Traffic, "Shape", &shapes),
                field(model, Setting::Seed, "Seed", ""),
            ],
        ),
        group(
            "Fleet",
            vec![
                slider(model, Setting::Servers, "Servers", ""),
                choice(model, Setting::Sharing, "Counting", &sharings),
                choice(model, Setting::Balancer, "Balancer", &balancers),
                slider(model, Setting::RoundTrip, "Round trip", ""),
            ],
        ),
        group("Policy", policy_fields(model).into()),
        group("Lanes", Algorithm::ALL.map(|algorithm| lane_switch(model, algorithm)).into()),
    ];
    let content = view! { <div class="groups">{groups}</div> }.into_any();
    fold(
        "Traffic shapes, servers, stacks and bans",
        model.settings.get_untracked().is_advanced(),
        content,
    )
}

fn group(name: &'static str, controls: Vec<AnyView>) -> AnyView {
    view! { <fieldset><legend>{name}</legend>{controls}</fieldset> }.into_any()
}

fn lane_switch(model: Model, algorithm: Algorithm) -> AnyView {
    let toggle = move |_| model.configure(model.settings.get_untracked().toggled(algorithm));
    view! {
        <label class="switch">
            <input type="checkbox" prop:checked=move || model.settings.get().shows(algorithm) on:change=toggle />
            {traits(algorithm).title}
        </label>
    }
    .into_any()
}
