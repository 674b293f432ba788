use leptos::prelude::*;

use super::{frames::Canvases, inspect};
use crate::{
    Algorithm,
    sim::{
        Fate, Lane,
        words::{self, Explanation},
    },
    ui::{model::Model, widgets::reactive},
};

/// One algorithm: what it holds, its ticks, its promise or its last verdict, and its totals.
pub fn row(model: Model, algorithm: Algorithm, canvases: Canvases, has_totals: bool) -> AnyView {
    let title = words::traits(algorithm).title;
    view! {
        <div class="lane" data-algorithm=has_totals.then_some(algorithm.name())>
            <div class="name">
                <h2>{title}</h2>
                {has_totals.then(|| holding(model, algorithm))}
            </div>
            {inspect::pointer_area(model, canvases.lanes[algorithm as usize], title)}
            {caption(model, algorithm)}
            {has_totals.then(|| totals(model, algorithm))}
        </div>
    }
    .into_any()
}

fn holding(model: Model, algorithm: Algorithm) -> AnyView {
    let words = model.readout(move |it| words::holding(it.simulation(), algorithm).0);
    let fill =
        model.readout(move |it| format!("width:{}%", words::holding(it.simulation(), algorithm).1));
    view! {
        <p data-stat="holds">{words}</p>
        <div class="meter"><div style=fill></div></div>
    }
    .into_any()
}

fn caption(model: Model, algorithm: Algorithm) -> AnyView {
    let explanation = model.readout(move |player| {
        player.selected().map(|(_, mark)| Explanation::new(player.simulation(), mark, algorithm))
    });
    let contract =
        model.readout(move |it| words::contract(it.simulation().lane(algorithm).limit()));
    let content = move || match explanation.get() {
        None => view! { <p>{contract}</p> }.into_any(),
        Some(Explanation { fate, headline, reason, response }) => {
            let class = if fate == Fate::Accepted { "" } else { "refused" };
            let response = response.into_iter().map(|line| view! { <span>{line}</span>" " });
            view! {
                <p class="why"><b class=class>{headline + ": "}</b>{reason}</p>
                <p class="response">{response.collect_view()}</p>
            }
            .into_any()
        }
    };
    view! { <div class="caption">{reactive(content)}</div> }.into_any()
}

fn totals(model: Model, algorithm: Algorithm) -> AnyView {
    let text =
        |read: fn(&Lane) -> String| model.readout(move |it| read(it.simulation().lane(algorithm)));
    let stat = |name: &'static str, read: fn(&Lane) -> u64| {
        let value = model.readout(move |it| read(it.simulation().lane(algorithm)).to_string());
        let shown = model.readout(move |it| words::grouped(read(it.simulation().lane(algorithm))));
        view! { <b data-stat=name data-value=value>{shown}</b> }
    };
    let peak_class = text(|lane| {
        let is_over = lane.peak().count > lane.limit().rate().count();
        let is_long = lane.limit().rate().count() >= 100;
        format!("peak{}{}", if is_over { " over" } else { "" }, if is_long { " long" } else { "" })
    });
    let limit = text(|lane| format!(" / {}", words::grouped(lane.limit().rate().count())));
    let overhead = model.readout(move |it| {
        let has_store = it.simulation().settings().has_store();
        if has_store { words::overhead(it.simulation().lane(algorithm)) } else { String::new() }
    });
    view! {
        <div class="totals">
            <p class=peak_class>
                <span>"peak per window"</span>
                <span>{stat("peak", |lane| lane.peak().count)}{limit}</span>
            </p>
            <p><span>"accepted"</span>{stat("accepted", Lane::accepted)}</p>
            <p><span>"rejected"</span>{stat("rejected", Lane::rejected)}</p>
            <p data-stat="overhead">{overhead}</p>
        </div>
    }
    .into_any()
}
