//! How large the limit must be.

use leptos::prelude::*;
use plotters::{
    coord::{
        combinators::{IntoLogRange, LogCoord},
        ranged1d::Ranged,
    },
    style::{Color, text_anchor::HPos},
};

use super::{drawing::drawing, session::Session};
use crate::{
    Algorithm,
    replay::protocol::{Client, Curve, Limits},
    sim::{
        Setting,
        words::{grouped, span, traits},
    },
    ui::{
        chart::{paint::Painter, palette::Palette},
        controls::checkbox,
        html::{Tag, live, tag},
        widgets::{button, row_heading, section, table},
    },
};

pub fn find_limit(session: Session) -> Tag {
    let settings = session.model.settings;
    let introduction = live(move || {
        let window = span(settings.get().window());
        format!("How many clients each limit per {window} would refuse. Press a number to try it.")
    });
    let draw = move |painter: &Painter, width, palette| {
        if let Some(limits) = &*session.limits.read() {
            let current = settings.get().limit(Algorithm::FixedWindow).rate().count();
            draw_curves(painter, width, palette, limits, current);
        }
    };
    let smallest = move || match &*session.limits.read() {
        None => vec![tag("p.hint").text("Searching…")],
        Some(limits) => {
            let headings = ["Smallest limit that spares", "everyone", "99.9%", "99%"];
            let rows = limits.curves.iter().map(|curve| row(session, curve));
            vec![table("Smallest limits", &headings, rows.collect())]
        }
    };
    let demanding = Memo::new(move |_| {
        let limits = session.limits.read();
        limits
            .iter()
            .flat_map(|it| &it.most_demanding)
            .map(|it| it.client.clone())
            .collect::<Vec<_>>()
    });
    let switches = tag("fieldset.row")
        .child(tag("legend").text("Leave out clients that deserve refusing, most demanding first"))
        .live_children(move || {
            demanding.get().into_iter().map(|it| leave_out(session, it)).collect()
        });
    let plot =
        tag("div.card").child(drawing("Clients affected against the limit".into(), HEIGHT, draw));
    section("section.prose.find", "Find my limit")
        .child(tag("p").text(introduction))
        .child(tag("div.pair").child(plot).live_children(smallest))
        .child(switches)
}

fn row(session: Session, curve: &Curve) -> Tag {
    let cell = |limit: Option<u64>| match limit {
        None => tag("td").text("none"),
        Some(limit) => {
            let apply = move || session.model.set(Setting::Limit, &limit.to_string());
            tag("td").child(button("button.link", grouped(limit), apply))
        }
    };
    tag("tr")
        .attr("data-curve", curve.algorithm.name())
        .child(row_heading().text(traits(curve.algorithm).title))
        .children([curve.spares_all, curve.spares_99_9, curve.spares_99].map(cell))
}

fn leave_out(session: Session, Client { id, name, .. }: Client) -> Tag {
    let toggle = move || {
        session.left_out.update(|left_out| match left_out.contains(&id) {
            true => left_out.retain(|&other| other != id),
            false => left_out.push(id),
        });
    };
    checkbox(name, move || session.left_out.read().contains(&id), toggle)
}

/// Both axes are logarithmic. "None" has a row of its own below 1.
fn draw_curves(painter: &Painter, width: i32, palette: Palette, limits: &Limits, current: u64) {
    let points = || limits.curves.iter().flat_map(|curve| &curve.points);
    let widest = points().map(|point| point.limit).fold(current.max(5), u64::max) as f64 * 1.5;
    let tallest = points().map(|point| point.clients_rejected).fold(10, u64::max) as f64;
    let across = LogCoord::from((1.0..widest).log_scale());
    let up = LogCoord::from((NOBODY..tallest).log_scale());
    let (left, right, top, bottom) =
        (painter.px(64.0), width - painter.px(16.0), 34, HEIGHT as i32 - 28);
    let x = |limit: f64| across.map(&limit, (left, right));
    let y = |clients: f64| f64::from(up.map(&clients.max(NOBODY), (bottom, top)));
    let label = |text: &str, at, align| painter.text(text, at, 11.0, align, palette.muted);
    let powers_to =
        |most: f64| (0..16).map(|power| 10f64.powi(power)).take_while(move |&it| it <= most);

    for clients in powers_to(tallest).chain([0.0]) {
        painter.rect(left..right, y(clients)..y(clients) + 1.0, palette.rule.mix(0.5));
        label(&grouped(clients as u64), (left - painter.px(8.0), y(clients)), HPos::Right);
    }
    let digits: &[f64] = if widest < 500.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let round = powers_to(widest).flat_map(|power| digits.iter().map(move |digit| digit * power));
    for limit in round.filter(|&limit| limit <= widest) {
        label(&grouped(limit as u64), (x(limit), HEIGHT - 14.0), HPos::Center);
    }
    label("clients refused", (painter.px(14.0), 14.0), HPos::Left);
    let now = x(current as f64);
    painter.rect(now..now + painter.px(1.0), 24.0..f64::from(bottom), palette.refused.into());
    let (align, now) =
        if now > width / 2 { (HPos::Right, now) } else { (HPos::Left, now.max(painter.px(110.0))) };
    painter.text("your limit", (now, 14.0), 11.0, align, palette.refused);

    // The token bucket's line goes last, over the leaky bucket's, which is the same.
    let colours = [palette.ink, palette.peak_ink, palette.accent, palette.second, palette.ink];
    for curve in limits.curves.iter().rev() {
        let ends = curve.points.iter().skip(1).map(|point| point.limit as f64).chain([widest]);
        let steps = curve.points.iter().zip(ends).flat_map(|(point, end)| {
            [point.limit as f64, end].map(|limit| (x(limit), y(point.clients_rejected as f64)))
        });
        painter.line(&steps.collect::<Vec<_>>(), 1.6, colours[curve.algorithm as usize].into());
    }
}

const HEIGHT: f64 = 240.0;
const NOBODY: f64 = 0.4;
