//! What stands below the lanes: presets, the boundary problem, and the trade-offs.

use leptos::prelude::*;

use crate::{
    Algorithm,
    sim::{Preset, words},
    ui::{model::Model, widgets::table},
};

pub fn presets(model: Model) -> AnyView {
    let last_chosen = RwSignal::new(None::<Preset>);
    let active = move || last_chosen.get().filter(|it| it.settings() == model.settings.get());
    let chip = |preset: Preset| {
        let choose = move |_| {
            last_chosen.set(Some(preset));
            model.configure(preset.settings());
            model.act(|player| player.start(&preset));
        };
        let is_pressed = model.readout(move |_| (active() == Some(preset)).to_string());
        view! {
            <button type="button" title=preset.watch aria-pressed=is_pressed on:click=choose>
                {preset.name}
            </button>
        }
    };
    let watch = model.readout(move |_| active().map_or("", |preset| preset.watch).to_owned());
    view! {
        <section class="presets" aria-label="Presets">
            <div class="row"><span>"Try"</span>{Preset::ALL.map(chip)}</div>
            <p role="status">{watch}</p>
        </section>
    }
    .into_any()
}

pub fn boundary_problem() -> AnyView {
    view! { <section class="prose" inner_html=include_str!("boundary_problem.html")></section> }
        .into_any()
}

pub fn trade_offs(model: Model) -> AnyView {
    let row = |algorithm| {
        let words::Traits { title, state, bursts, accuracy, pick_it } = words::traits(algorithm);
        let bound = model.readout(move |it| {
            words::grouped(it.simulation().lane(algorithm).limit().worst_peak())
        });
        view! {
            <tr>
                <th scope="row">{title}</th>
                <td class="number" data-bound=algorithm.name()>{bound}</td>
                {[state, bursts, accuracy, pick_it].map(|cell| view! { <td>{cell}</td> })}
            </tr>
        }
    };
    let headings =
        ["Algorithm", "Worst peak", "State per key", "Bursts", "Accuracy", "When to pick it"];
    let rows = Vec::from(Algorithm::ALL.map(row)).into_any();
    view! {
        <section class="prose">
            <h2>"Trade-offs"</h2>
            <p>
                "The worst peak is the most that any client can get through one server in one \
                window’s length, at the settings above."
            </p>
            {table("Trade-offs", headings.map(String::from).into(), rows)}
        </section>
    }
    .into_any()
}
