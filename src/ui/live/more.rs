use leptos::prelude::*;

use crate::{
    Algorithm,
    sim::{Setting, words::traits},
    ui::{
        controls::{checkbox, choice, field, policy_fields, slider},
        html::{Tag, tag},
        model::Model,
        widgets::fold,
    },
};

/// The controls that the first screen does without. A link that uses any of them unfolds them.
pub fn more_controls(model: Model) -> Tag {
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
    fold("Traffic shapes, servers, stacks and bans", model.settings.get_untracked().is_advanced())
        .child(tag("div.groups").children(groups))
}

fn group(name: &'static str, controls: Vec<Tag>) -> Tag {
    tag("fieldset").child(tag("legend").text(name)).children(controls)
}

fn lane_switch(model: Model, algorithm: Algorithm) -> Tag {
    let is_shown = move || model.settings.get().shows(algorithm);
    checkbox(traits(algorithm).title.into(), is_shown, move || model.toggle_lane(algorithm))
}
