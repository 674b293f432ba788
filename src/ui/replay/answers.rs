//! The verdict, and each algorithm's totals beside its refusals over the whole log.

use leptos::prelude::*;
use plotters::{
    coord::{ranged1d::Ranged, types::RangedCoordusize},
    style::RGBColor,
};

use super::{drawing::drawing, session::Session};
use crate::{
    Algorithm,
    replay::protocol::{Outcome, Totals},
    sim::words::{counted, grouped, span, traits},
    ui::chart::paint::Painter,
};

pub fn verdict(session: Session) -> AnyView {
    let text =
        move |read: fn(&Outcome) -> String| move || session.outcome.read().as_ref().map(read);
    view! {
        <div class="status outcome" role="status">
            <strong data-verdict>{text(lead)}</strong>
            <span>{text(detail)}</span>
            <p class="note">{text(|outcome| outcome.too_coarse.clone().unwrap_or_default())}</p>
        </div>
    }
    .into_any()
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

pub fn by_algorithm(session: Session) -> AnyView {
    let offered =
        drawing("All requests over the whole log".into(), 56.0, move |painter, width, palette| {
            if let Some(Outcome { timeline, .. }) = &*session.outcome.read() {
                histogram(painter, width, &timeline.offered, &timeline.offered, 56.0, palette.ink);
            }
        });
    let bin = move || {
        session.outcome.read().as_ref().map(|it| format!("a bar is {}", span(it.timeline.bin)))
    };
    let headings =
        STATS.map(|(_, heading, _)| view! { <p class="heading" aria-hidden="true">{heading}</p> });
    view! {
        <section class="results card" aria-label="Each algorithm" aria-busy=move || session.is_stale().to_string()>
            <div class="result">
                <div><h2>"Whole log"</h2><p class="hint">{bin}</p></div>
                {offered}
                {headings}
            </div>
            {Algorithm::ALL.map(|algorithm| row(session, algorithm))}
        </section>
    }
    .into_any()
}

fn row(session: Session, algorithm: Algorithm) -> impl IntoView {
    let title = traits(algorithm).title;
    let refusals = drawing(
        format!("{title}: refusals over the whole log"),
        30.0,
        move |painter, width, palette| {
            if let Some(Outcome { totals, .. }) = &*session.outcome.read() {
                // One scale for all rows, so that they can be compared.
                let all: Vec<_> =
                    totals.iter().flat_map(|it| &it.rejected_by_bin).copied().collect();
                histogram(
                    painter,
                    width,
                    &totals[algorithm as usize].rejected_by_bin,
                    &all,
                    30.0,
                    palette.refused,
                );
                painter.rect(0..width, 29.0..30.0, palette.rule.into());
            }
        },
    );
    let stats = STATS.map(|(name, heading, read)| {
        let value = move || session.outcome.read().as_ref().map_or(0, |it| read(&it.totals[algorithm as usize]));
        view! {
            <p><span>{heading}</span><b data-stat=name data-value=value>{move || grouped(value())}</b></p>
        }
    });
    view! { <div class="result" data-algorithm=algorithm.name()><h2>{title}</h2>{refusals}{stats}</div> }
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

type Stat = (&'static str, &'static str, fn(&Totals) -> u64);

const STATS: [Stat; 4] = [
    ("accepted", "accepted", |totals| totals.accepted),
    ("rejected", "rejected", |totals| totals.rejected),
    ("clients", "clients affected", |totals| totals.clients_rejected),
    ("peak", "highest peak", |totals| totals.peak),
];
