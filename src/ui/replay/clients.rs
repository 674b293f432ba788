//! The most affected clients, and one of them in the lanes.

use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::session::Session;
use crate::{
    Algorithm,
    replay::protocol::AffectedClient,
    sim::words::{counted, grouped, traits},
    ui::{
        chart::chart,
        html::{Tag, TagRef, live, tag},
        widgets::{button, row_heading, section, table},
    },
};

pub fn most_affected(session: Session) -> Tag {
    let list = move || {
        let outcome = session.outcome.read();
        let affected = outcome.iter().flat_map(|outcome| &outcome.most_affected);
        let rows: Vec<_> = affected.map(|affected| row(session, affected)).collect();
        if rows.is_empty() {
            return vec![tag("p").text("Nobody. Lower the limit to see who comes first.")];
        }
        let titles = Algorithm::ALL.map(|algorithm| traits(algorithm).title);
        vec![
            tag("p").text("Each one’s refused requests. Choose a client to see why, in the lanes."),
            table("Most affected clients", &[&["Client", "Requests"][..], &titles].concat(), rows),
        ]
    };
    section("section.prose.clients", "Most affected clients")
        .live_children(list)
        .when(move || session.opened.read().is_some(), move || lanes(session))
}

fn row(session: Session, AffectedClient { client, rejected, .. }: &AffectedClient) -> Tag {
    let id = client.id;
    let is_open = move || session.opened.read().as_ref().is_some_and(|(open, _)| open.id == id);
    let name = button("button.link", client.name.clone(), move || session.open_client(id))
        .attr("aria-pressed", live(move || is_open().to_string()));
    let counts = [&client.requests].into_iter().chain(rejected);
    tag("tr").child(row_heading().child(name)).children(counts.map(|&n| tag("td").text(grouped(n))))
}

fn lanes(session: Session) -> Tag {
    let frame = TagRef::new();
    Effect::new(move || {
        if let (Some(frame), true) = (frame.get(), session.opened.read().is_some()) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            frame.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let title = live(move || match &*session.opened.read() {
        Some((client, _)) => {
            format!("{} from {}", counted(client.requests, "request"), client.name)
        }
        None => String::new(),
    });
    let day = session.model.readout(|player| {
        let middle = js_sys::Date::new(&(player.time_at(0.5) as f64 / 1e6).into());
        format!("Showing {} UTC", middle.to_iso_string().slice(0, 10))
    });
    let heading = tag("div.row").child(tag("h3").text(title)).child(tag("p.hint").text(day));
    tag("div.opened").bind(frame).child(heading).child(chart(session.model, false))
}
