use leptos::prelude::*;

use super::{frames::Canvases, inspect};
use crate::{
    Algorithm,
    sim::{
        Fate, Lane,
        words::{self, Explanation},
    },
    ui::{
        html::{Tag, Text, tag},
        model::Model,
    },
};

/// One algorithm: what it holds, its ticks, its promise or its last verdict, and its totals.
pub fn row(model: Model, algorithm: Algorithm, canvases: Canvases, has_totals: bool) -> Tag {
    let title = words::traits(algorithm).title;
    let name = tag("div.name").child(tag("h2").text(title));
    let plot = inspect::pointer_area(model)
        .attr("role", "img")
        .attr("aria-label", format!("{title}: requests over time, newest on the right"))
        .child(tag("canvas").bind(canvases.lanes[algorithm as usize]));
    let (lane, caption) = (tag("div.lane"), caption(model, algorithm));
    if !has_totals {
        return lane.children([name, plot, caption]);
    }
    let name = name.children(holding(model, algorithm));
    lane.attr("data-algorithm", algorithm.name()).children([
        name,
        plot,
        caption,
        totals(model, algorithm),
    ])
}

fn holding(model: Model, algorithm: Algorithm) -> [Tag; 2] {
    let words = model.readout(move |it| words::holding(it.simulation(), algorithm).0);
    let fill =
        model.readout(move |it| format!("width:{}%", words::holding(it.simulation(), algorithm).1));
    [
        tag("p").attr("data-stat", "holds").text(words),
        tag("div.meter").child(tag("div").attr("style", fill)),
    ]
}

fn caption(model: Model, algorithm: Algorithm) -> Tag {
    let explanation = model.watch(move |player| {
        player.selected().map(|(_, mark)| Explanation::new(player.simulation(), mark, algorithm))
    });
    let contract =
        model.readout(move |it| words::contract(it.simulation().lane(algorithm).limit()));
    tag("div.caption").live_children(move || match explanation.get() {
        None => vec![tag("p").text(contract)],
        Some(Explanation { fate, headline, reason, response }) => {
            let verdict = tag(if fate == Fate::Accepted { "b" } else { "b.refused" });
            let response = response.into_iter().map(|line| tag("span").text(line + " "));
            vec![
                tag("p.why").child(verdict.text(headline + ": ")).text(reason),
                tag("p.response").children(response),
            ]
        }
    })
}

fn totals(model: Model, algorithm: Algorithm) -> Tag {
    let text =
        |read: fn(&Lane) -> String| model.readout(move |it| read(it.simulation().lane(algorithm)));
    let stat = |name: &'static str, read: fn(&Lane) -> u64| {
        let value = model.readout(move |it| read(it.simulation().lane(algorithm)).to_string());
        let shown = model.readout(move |it| words::grouped(read(it.simulation().lane(algorithm))));
        tag("b").attr("data-stat", name).attr("data-value", value).text(shown)
    };
    let line = |label: Text, value| tag("p").child(tag("span").text(label)).child(value);

    fn is_long(lane: &Lane) -> bool {
        lane.peak().count.max(lane.limit().rate().count()) >= 100
    }
    let peak_label = text(|lane| if is_long(lane) { "peak" } else { "peak per window" }.into());
    let peak_class = text(|lane| {
        let over = if lane.peak().count > lane.limit().rate().count() { " over" } else { "" };
        format!("peak{over}{}", if is_long(lane) { " long" } else { "" })
    });
    let limit = text(|lane| format!(" / {}", words::grouped(lane.limit().rate().count())));
    let peak = tag("span").child(stat("peak", |lane| lane.peak().count)).text(limit);
    let overhead = model.readout(move |it| match it.simulation().settings().has_store() {
        true => words::overhead(it.simulation().lane(algorithm)),
        false => String::new(),
    });
    tag("div.totals")
        .child(line(peak_label.into(), peak).attr("class", peak_class))
        .child(line("accepted".into(), stat("accepted", Lane::accepted)))
        .child(line("rejected".into(), stat("rejected", Lane::rejected)))
        .child(tag("p").attr("data-stat", "overhead").text(overhead))
}
