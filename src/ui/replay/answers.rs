//! The verdict, and each algorithm's totals beside its refusals over the whole log.

use leptos::prelude::*;
use plotters::{
    coord::{ranged1d::Ranged, types::RangedCoordusize},
    style::{RGBColor, text_anchor::HPos},
};

use super::{
    drawing::drawing,
    session::{Session, Stage},
};
use crate::{
    Algorithm,
    replay::protocol::{Outcome, Totals},
    sim::words::{counted, grouped, span, traits},
    ui::{
        chart::{paint::Painter, palette::Palette},
        html::{Tag, live, tag},
    },
};

pub fn verdict(session: Session) -> Tag {
    let too_coarse = session.text(|outcome| outcome.too_coarse.clone().unwrap_or_default());
    tag("div.status.outcome")
        .attr("role", "status")
        .child(tag("strong.verdict").text(session.text(lead)))
        .child(tag("span").text(session.text(detail)))
        .child(tag("p.note").text(too_coarse))
}

fn lead(outcome: &Outcome) -> String {
    let rate = outcome.policies[0].limits()[0].rate();
    let limit = format!("{} per {}", grouped(rate.count()), span(rate.window().nanos()));
    let affected = || outcome.totals.iter().map(|totals| totals.clients_rejected);
    let whom = match (affected().min().unwrap_or(0), affected().max().unwrap_or(0)) {
        (_, 0) => return format!("{limit} would have refused nobody, under any algorithm."),
        (fewest, most) if fewest == most => grouped(most),
        (fewest, most) => format!("{} to {}", grouped(fewest), grouped(most)),
    };
    format!("{limit} would have refused {whom} of {}.", counted(outcome.clients, "client"))
}

fn detail(outcome: &Outcome) -> String {
    let name = |totals: &Totals| traits(totals.algorithm).title.to_ascii_lowercase();
    let fewest = outcome.totals.iter().min_by_key(|totals| totals.rejected);
    let most = outcome.totals.iter().max_by_key(|totals| totals.rejected);
    let requests = counted(outcome.requests, "request");
    match fewest.zip(most) {
        Some((fewest, most)) if fewest.rejected < most.rejected => format!(
            "Of {requests}, the {} refuses the fewest ({}) and the {} the most ({}).",
            name(fewest),
            grouped(fewest.rejected),
            name(most),
            grouped(most.rejected),
        ),
        _ => format!(
            "Each algorithm refuses {} of {requests}.",
            grouped(most.map_or(0, |it| it.rejected))
        ),
    }
}

pub fn by_algorithm(session: Session) -> Tag {
    let draw = move |painter: &Painter, width, palette: Palette| {
        if let Stage::Read(summary) = &*session.stage.read() {
            for (time, x, align) in
                [(&summary.from, 0, HPos::Left), (&summary.to, width, HPos::Right)]
            {
                let to_the_second = time.split('.').next().unwrap_or_default();
                painter.text(to_the_second, (x, OFFERED_HEIGHT + 11.0), 11.0, align, palette.muted);
            }
        }
        if let Some(Outcome { timeline, .. }) = &*session.outcome.read() {
            histogram(
                painter,
                width,
                &timeline.offered,
                &timeline.offered,
                OFFERED_HEIGHT,
                palette.ink,
            );
        }
    };
    let bin = session.text(|outcome| format!("a bar is {}", span(outcome.timeline.bin)));
    let headings =
        STATS.map(|(_, heading, _)| tag("p.heading").attr("aria-hidden", "true").text(heading));
    let whole_log = tag("div.result")
        .child(tag("div").child(tag("h2").text("Whole log")).child(tag("p.hint").text(bin)))
        .child(drawing("All requests over the whole log".into(), OFFERED_HEIGHT + 18.0, draw))
        .children(headings);
    tag("section.results.card")
        .attr("aria-label", "Each algorithm")
        .attr("aria-busy", live(move || session.is_stale().to_string()))
        .child(whole_log)
        .children(Algorithm::ALL.map(|algorithm| row(session, algorithm)))
}

fn row(session: Session, algorithm: Algorithm) -> Tag {
    let (title, index) = (traits(algorithm).title, algorithm as usize);
    let draw = move |painter: &Painter, width, palette: Palette| {
        if let Some(Outcome { totals, .. }) = &*session.outcome.read() {
            // One scale for all rows, so that they can be compared.
            let all: Vec<_> = totals.iter().flat_map(|it| &it.rejected_by_bin).copied().collect();
            painter.rect(0..width, REFUSED_HEIGHT - 1.0..REFUSED_HEIGHT, palette.rule.into());
            histogram(
                painter,
                width,
                &totals[index].rejected_by_bin,
                &all,
                REFUSED_HEIGHT,
                palette.refused,
            );
        }
    };
    let stats = STATS.map(|(name, heading, read)| {
        let value = tag("b")
            .attr("data-stat", name)
            .attr("data-value", session.text(move |it| read(&it.totals[index]).to_string()))
            .text(session.text(move |it| grouped(read(&it.totals[index]))));
        tag("p").child(tag("span").text(heading)).child(value)
    });
    tag("div.result")
        .attr("data-algorithm", algorithm.name())
        .child(tag("h2").text(title))
        .child(drawing(format!("{title}: refusals over the whole log"), REFUSED_HEIGHT, draw))
        .children(stats)
}

fn histogram(
    painter: &Painter,
    width: i32,
    bins: &[u32],
    scale: &[u32],
    height: f64,
    colour: RGBColor,
) {
    let tallest = f64::from(scale.iter().copied().fold(1, u32::max));
    let axis = RangedCoordusize::from(0..bins.len());
    let x = |index| axis.map(&index, (0, width));
    let mut bars =
        bins.iter().enumerate().filter(|(_, count)| **count > 0).map(|(index, &count)| {
            let right = (x(index + 1) - 1).max(x(index) + painter.px(2.0));
            (x(index)..right, (f64::from(count) / tallest * height).max(3.0))
        });
    painter.bars(height, &mut bars, colour);
}

const OFFERED_HEIGHT: f64 = 48.0;
const REFUSED_HEIGHT: f64 = 30.0;

type Stat = (&'static str, &'static str, fn(&Totals) -> u64);

const STATS: [Stat; 4] = [
    ("accepted", "accepted", |totals| totals.accepted),
    ("rejected", "rejected", |totals| totals.rejected),
    ("clients", "clients affected", |totals| totals.clients_rejected),
    ("peak", "highest peak", |totals| totals.peak),
];
