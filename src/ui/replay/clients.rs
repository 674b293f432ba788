//! The most affected clients, and one of them in the lanes.

use leptos::{html::Div, prelude::*};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::session::Session;
use crate::{
    Algorithm,
    replay::protocol::AffectedClient,
    sim::words::{counted, grouped, traits},
    ui::{
        chart::chart,
        widgets::{reactive, table},
    },
};

pub fn most_affected(session: Session) -> AnyView {
    let listed = Memo::new(move |_| {
        session.outcome.read().as_ref().map(|it| it.most_affected.clone()).unwrap_or_default()
    });
    let list = move || {
        let rows = listed.read().iter().map(|affected| row(session, affected)).collect_view();
        if rows.is_empty() {
            return view! { <p>"Nobody. Lower the limit to see who comes first."</p> }.into_any();
        }
        let titles = Algorithm::ALL.map(|algorithm| traits(algorithm).title);
        let headings = ["Client", "Requests"].into_iter().chain(titles).map(String::from);
        view! {
            <p>"Each one’s refused requests. Choose a client to see them in the lanes, and why."</p>
            {table("Most affected clients", headings.collect(), rows.into_any())}
        }
        .into_any()
    };
    let is_open = Memo::new(move |_| session.opened.read().is_some());
    view! {
        <section class="prose clients">
            <h2>"Most affected clients"</h2>
            {reactive(list)}
            {move || is_open.get().then(|| lanes(session))}
        </section>
    }
    .into_any()
}

fn row(session: Session, affected: &AffectedClient) -> impl IntoView + use<> {
    let id = affected.client.id;
    let is_open =
        move || session.opened.read().as_ref().is_some_and(|(it, _)| it.id == id).to_string();
    let counts = [affected.client.requests].into_iter().chain(affected.rejected.iter().copied());
    view! {
        <tr>
            <th scope="row">
                <button type="button" class="link" aria-pressed=is_open on:click=move |_| session.open_client(id)>
                    {affected.client.name.clone()}
                </button>
            </th>
            {counts.map(|count| view! { <td>{grouped(count)}</td> }).collect_view()}
        </tr>
    }
}

fn lanes(session: Session) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    Effect::new(move || {
        if let (Some(frame), true) = (frame.get(), session.opened.read().is_some()) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            frame.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let title = move || {
        let opened = session.opened.read();
        opened
            .as_ref()
            .map(|(client, _)| format!("{}: {}", client.name, counted(client.requests, "request")))
    };
    view! { <div class="opened" node_ref=frame><h3>{title}</h3>{chart(session.model, false)}</div> }
}
