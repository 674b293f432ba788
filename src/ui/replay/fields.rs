//! Which fields were taken, and the means to take others.

use leptos::{ev, prelude::*};

use super::session::{Session, Stage};
use crate::{
    replay::protocol::{Choices, DateOrder, Fields, Pick, Row},
    sim::words::grouped,
    ui::{
        controls::{labelled, select, text_input},
        html::{Tag, live, tag},
        widgets::{fold, table},
    },
};

/// Stays as it is while the log is read again, so that the control just used keeps the focus.
pub fn how_it_was_read(session: Session) -> Tag {
    let fields = Memo::new(move |last: Option<&Option<Fields>>| match &*session.stage.read() {
        Stage::Empty => None,
        Stage::Reading(_) => last.cloned().flatten(),
        Stage::Read(summary) => Some(summary.fields.clone()),
        Stage::Failed(error) => error.fields.as_deref().cloned(),
    });
    let available = Memo::new(move |_| fields.get().map(|fields| fields.available));
    let pickers =
        move || available.get().map_or_else(Vec::new, |names| pickers(session, &names, fields));
    let has_path = move || fields.get().is_some_and(|fields| fields.path.is_some());
    let asks_date_order = move || {
        matches!(&*session.stage.read(), Stage::Failed(error) if error.needs_date_order)
            || session.choices.read().date_order.is_some()
    };
    let row = tag("div.row.wide")
        .live_children(pickers)
        .when(has_path, move || path_prefix(session))
        .when(asks_date_order, move || date_order(session));

    let rows = move || match &*session.stage.read() {
        Stage::Read(summary) => vec![first_rows(&summary.rows)],
        _ => Vec::new(),
    };
    let details = move || {
        fold("First rows as they were read, and proxies", false)
            .live_children(rows)
            .child(tag("div.row.wide").child(proxies(session)))
    };
    tag("div.fields").child(row).when(move || available.read().is_some(), details)
}

fn pickers(session: Session, available: &[String], fields: Memo<Option<Fields>>) -> Vec<Tag> {
    type Take = fn(&mut Choices, &str);
    let picker = |label, neither: &str, taken: fn(Fields) -> Option<String>, take: Take| {
        let names = available.iter().map(|name| (name.as_str(), name.as_str()));
        let options: Vec<_> = [("", neither)].into_iter().chain(names).collect();
        let chosen = live(move || fields.get().and_then(taken).unwrap_or_default());
        select(label, &options, chosen, Box::new(move |name| session.choose(|it| take(it, name))))
    };
    fn named(name: &str) -> Option<String> {
        (!name.is_empty()).then(|| name.into())
    }
    fn pick(name: &str) -> Pick {
        named(name).map_or(Pick::Nothing, Pick::Field)
    }
    vec![
        picker("Time", "detect", |it| Some(it.time), |it, name| it.time = named(name)),
        picker("Client", "all one client", |it| it.client, |it, name| it.client = pick(name)),
        picker("Cost", "1 each", |it| it.cost, |it, name| it.cost = pick(name)),
    ]
}

fn date_order(session: Session) -> Tag {
    const ORDERS: [(&str, Option<DateOrder>); 3] = [
        ("choose…", None),
        ("day first", Some(DateOrder::DayFirst)),
        ("month first", Some(DateOrder::MonthFirst)),
    ];
    let chosen = live(move || {
        let order = session.choices.read().date_order;
        ORDERS.iter().find(|it| it.1 == order).map_or("", |it| it.0).into()
    });
    let choose = move |name: &str| {
        let order = ORDERS.iter().find(|it| it.0 == name).and_then(|it| it.1);
        session.choose(|choices| choices.date_order = order);
    };
    select("Dates", &ORDERS.map(|(name, _)| (name, name)), chosen, Box::new(choose))
}

fn path_prefix(session: Session) -> Tag {
    let write = |choices: &mut Choices, text| choices.path_prefix = text;
    let input = typed_choice(session, |choices| choices.path_prefix.clone(), write);
    labelled("Path starts with", input.attr("placeholder", "such as /api"))
}

fn proxies(session: Session) -> Tag {
    let write = |choices: &mut Choices, text: String| {
        let networks = text.split([',', ' ']).filter(|network| !network.is_empty());
        choices.trusted_proxies = networks.map(String::from).collect();
    };
    let input = typed_choice(session, |choices| choices.trusted_proxies.join(", "), write);
    labelled("Proxies to skip in a forwarded list", input.attr("placeholder", "such as 10.0.0.0/8"))
}

fn typed_choice(
    session: Session,
    read: fn(&Choices) -> String,
    write: fn(&mut Choices, String),
) -> Tag {
    text_input()
        .prop("value", move || read(&session.choices.read()).into())
        .on(ev::change, move |event| session.choose(|it| write(it, event_target_value(&event))))
}

fn first_rows(rows: &[Row]) -> Tag {
    let row = |Row { line, time, client, cost, path, .. }| {
        let cells = [grouped(line), time, client, grouped(cost.into()), path];
        tag("tr").children(cells.map(|cell| tag("td").text(cell)))
    };
    let headings = ["Line", "Time (UTC)", "Client", "Cost", "Path"];
    table("First rows", &headings, rows.iter().cloned().map(row).collect())
}
