//! What stands below the lanes: presets, the boundary problem, and the trade-offs.

use leptos::prelude::*;

use crate::{
    Algorithm,
    sim::{Preset, words},
    ui::{
        html::{Tag, live, tag},
        model::Model,
        widgets::{button, row_heading, section, table},
    },
};

pub fn presets(model: Model) -> Tag {
    let last_chosen = RwSignal::new(None::<Preset>);
    let active = move || last_chosen.get().filter(|it| it.settings() == model.settings.get());
    let chip = |preset: Preset| {
        let choose = move || {
            last_chosen.set(Some(preset));
            model.configure(preset.settings());
            model.act(|player| player.start(&preset));
        };
        button("button", preset.name, choose)
            .attr("title", preset.watch)
            .attr("aria-pressed", live(move || (active() == Some(preset)).to_string()))
    };
    let watch = live(move || active().map_or("", |preset| preset.watch).into());
    tag("section.presets")
        .attr("aria-label", "Presets")
        .child(tag("div.row").child(tag("span").text("Try")).children(Preset::ALL.map(chip)))
        .child(tag("p").attr("role", "status").text(watch))
}

pub fn boundary_problem() -> Tag {
    let paragraphs = [
        "“10 per second” sounds like a promise about every second. A fixed window keeps it only \
        for the seconds on the clock. A client that sends 10 requests just before a boundary and \
        10 just after has broken no rule, yet your backend got 20 in a moment.",
        "A sliding log closes the gap by remembering every request. A sliding counter estimates \
        that log from two counts, which stops this burst but not a patient client, as “Worst case” \
        shows. A token bucket allows a burst on purpose, and you set its size.",
    ];
    section("section.prose", "The boundary problem")
        .children(paragraphs.map(|text| tag("p").text(text)))
}

pub fn trade_offs(model: Model) -> Tag {
    let row = |algorithm| {
        let words::Traits { title, state, bursts, accuracy, pick_it } = words::traits(algorithm);
        let bound =
            live(move || words::grouped(model.settings.get().limit(algorithm).worst_peak()));
        tag("tr")
            .child(row_heading().text(title))
            .child(tag("td.number").attr("data-bound", algorithm.name()).text(bound))
            .children([state, bursts, accuracy, pick_it].map(|cell| tag("td").text(cell)))
    };
    let headings =
        ["Algorithm", "Worst peak", "State per key", "Bursts", "Accuracy", "When to pick it"];
    let note = "The worst peak is the most that any client can get through one server in one \
        window’s length, at the settings above.";
    section("section.prose", "Trade-offs").child(tag("p").text(note)).child(table(
        "Trade-offs",
        &headings,
        Algorithm::ALL.map(row).into(),
    ))
}
