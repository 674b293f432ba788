//! Which fields were taken, and the means to take others.

use leptos::{ev::Event, prelude::*};

use super::session::{Session, Stage};
use crate::{
    replay::protocol::{Choices, DateOrder, Fields, Pick, Row},
    sim::words::grouped,
    ui::{
        controls::{labelled, select},
        widgets::{reactive, table},
    },
};

/// Stays as it is while the log is read again, so that the control just used keeps the focus.
pub fn how_it_was_read(session: Session) -> AnyView {
    let fields = Memo::new(move |last: Option<&Option<Fields>>| match &*session.stage.read() {
        Stage::Empty => None,
        Stage::Reading(_) => last.cloned().flatten(),
        Stage::Read(summary) => Some(summary.fields.clone()),
        Stage::Failed(error) => error.fields.as_deref().cloned(),
    });
    let needs_date_order =
        move || matches!(&*session.stage.read(), Stage::Failed(error) if error.needs_date_order);
    let asks_date_order =
        Memo::new(move |_| needs_date_order() || session.choices.read().date_order.is_some());
    let available = Memo::new(move |_| fields.get().map(|fields| fields.available));
    let has_path = Memo::new(move |_| fields.get().is_some_and(|fields| fields.path.is_some()));

    let pickers =
        move || available.get().map(|available| pickers(session, &available, fields)).into_any();
    let path = move || {
        let prefix = session.choices.read_untracked().path_prefix.clone();
        let change = |choices: &mut Choices, text: String| choices.path_prefix = text;
        has_path.get().then(|| text_field(session, "Path starts with", "/api", prefix, change))
    };
    let rows = move || match &*session.stage.read() {
        Stage::Read(summary) => sample_rows(&summary.rows),
        _ => ().into_any(),
    };
    view! {
        <section class="fields" aria-label="How the log was read">
            <div class="row wide">
                {reactive(pickers)}
                {path}
                {move || asks_date_order.get().then(|| date_order(session))}
            </div>
            <details class="fold" hidden=move || available.read().is_none()>
                <summary>"First rows as they were read, and proxies"</summary>
                {reactive(rows)}
                <div class="row wide">{move || available.read().is_some().then(|| proxies(session))}</div>
            </details>
        </section>
    }
    .into_any()
}

fn pickers(session: Session, available: &[String], fields: Memo<Option<Fields>>) -> [AnyView; 3] {
    let picker = |label,
                  none: Option<&'static str>,
                  taken: fn(Fields) -> Option<String>,
                  take: fn(&mut Choices, &str)| {
        let names = available.iter().map(|name| (name.as_str(), name.as_str()));
        let options: Vec<_> = none.map(|text| ("", text)).into_iter().chain(names).collect();
        let value = Memo::new(move |_| fields.get().and_then(taken).unwrap_or_default());
        select(label, &options, value, Box::new(move |name| session.choose(|it| take(it, name))))
    };
    fn pick(name: &str) -> Pick {
        if name.is_empty() { Pick::Nothing } else { Pick::Field(name.into()) }
    }
    let undetected =
        fields.get_untracked().is_some_and(|it| it.time.is_empty()).then_some("choose…");
    [
        picker("Time", undetected, |it| Some(it.time), |it, name| it.time = Some(name.into())),
        picker("Client", Some("all one client"), |it| it.client, |it, name| it.client = pick(name)),
        picker("Cost", Some("1 each"), |it| it.cost, |it, name| it.cost = pick(name)),
    ]
}

fn date_order(session: Session) -> AnyView {
    const ORDERS: [(&str, Option<DateOrder>); 3] = [
        ("choose…", None),
        ("day first", Some(DateOrder::DayFirst)),
        ("month first", Some(DateOrder::MonthFirst)),
    ];
    let value = Memo::new(move |_| {
        let order = session.choices.read().date_order;
        ORDERS.iter().find(|it| it.1 == order).map_or("", |it| it.0).to_owned()
    });
    let choose = move |name: &str| {
        session
            .choose(|it| it.date_order = ORDERS.iter().find(|it| it.0 == name).and_then(|it| it.1));
    };
    select("Dates", &ORDERS.map(|(name, _)| (name, name)), value, Box::new(choose))
}

fn proxies(session: Session) -> AnyView {
    let listed = session.choices.read_untracked().trusted_proxies.join(", ");
    text_field(
        session,
        "Proxies to skip in a forwarded list",
        "10.0.0.0/8",
        listed,
        |choices, text| {
            let networks = text.split([',', ' ']).filter(|network| !network.is_empty());
            choices.trusted_proxies = networks.map(String::from).collect();
        },
    )
}

fn text_field(
    session: Session,
    label: &'static str,
    example: &'static str,
    value: String,
    change: fn(&mut Choices, String),
) -> AnyView {
    let commit = move |event: Event| session.choose(|it| change(it, event_target_value(&event)));
    let input = view! {
        <input type="text" placeholder=format!("such as {example}") value=value spellcheck="false" on:change=commit />
    };
    labelled(label, input.into_any())
}

fn sample_rows(rows: &[Row]) -> AnyView {
    let row = |row: &Row| {
        let cells = [
            grouped(row.line),
            row.time.clone(),
            row.client.clone(),
            grouped(row.cost.into()),
            row.path.clone(),
        ];
        view! { <tr>{cells.map(|cell| view! { <td>{cell}</td> })}</tr> }
    };
    let headings = ["Line", "Time (UTC)", "Client", "Cost", "Path"].map(String::from);
    table("First rows", headings.into(), rows.iter().map(row).collect_view().into_any())
}
