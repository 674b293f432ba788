//! Getting a log in: drop, choose, paste or the sample.

use leptos::{ev, html::Textarea, prelude::*};
use web_sys::{FileList, HtmlInputElement};

use super::session::{Session, Stage};
use crate::{
    replay::protocol::Summary,
    sim::words::{counted, grouped},
    ui::widgets::{button, reactive},
};

pub fn source(session: Session) -> AnyView {
    accept_drops_and_pastes(session);
    let on_choose = move |event: ev::Event| {
        let input = event_target::<HtmlInputElement>(&event);
        session.open_files(files_of(input.files()));
        // Choosing the same file again must count as a change.
        input.set_value("");
    };
    let is_pasting = RwSignal::new(false);
    let is_empty = Memo::new(move |_| *session.stage.read() == Stage::Empty);
    let is_reading = Memo::new(move |_| matches!(*session.stage.read(), Stage::Reading(_)));
    view! {
        <section class="source card" class:empty=is_empty aria-label="The log">
            <div class="about" role="status">{reactive(move || about(&session.stage.read()))}</div>
            <div class="row">
                {move || is_reading.get().then(|| button("", "Cancel", move || session.cancel()))}
                <label class="file" class:primary=is_empty>
                    "Choose log files"
                    <input type="file" multiple on:change=on_choose />
                </label>
                {button("", "Paste text", move || is_pasting.update(|it| *it = !*it))}
                {button("", "Try the sample", move || session.open_sample())}
            </div>
            {move || is_pasting.get().then(|| paste_box(session, is_pasting))}
        </section>
    }
    .into_any()
}

fn about(stage: &Stage) -> AnyView {
    match stage {
        Stage::Empty => view! {
            <h2>"Who would this limit have blocked?"</h2>
            <p>"Drop yesterday’s access log anywhere on this page. It never leaves your browser."</p>
            <p class="hint">
                "nginx, Apache, AWS load balancers, JSON lines, CSV, TSV or bare timestamps. \
                Several files and gzip are fine."
            </p>
        }
        .into_any(),
        Stage::Reading(progress) => view! {
            <h2>"Reading…"</h2>
            <p aria-hidden="true">
                <progress max="100" value=progress.percent></progress>
                {counted(progress.requests, "request")}
            </p>
        }
        .into_any(),
        Stage::Failed(error) => view! {
            <h2>"This log gave no answer"</h2>
            <p class="failure">{error.message.clone()}</p>
        }
        .into_any(),
        Stage::Read(summary) => view! {
            <h2>{name(summary)}</h2>
            <p>{format!(
                "{} from {}, {} to {} UTC",
                counted(summary.requests, "request"),
                counted(summary.clients, "client"),
                summary.from,
                summary.to,
            )}</p>
            {problems(summary)}
        }
        .into_any(),
    }
}

fn name(summary: &Summary) -> String {
    let format = summary.files.iter().find_map(|file| file.format);
    let format = format.map(|format| format!(", read as {format}")).unwrap_or_default();
    match &summary.files[..] {
        _ if summary.synthetic => {
            "Synthetic sample: ordinary visitors, a bursty app and a scraper".into()
        }
        [file] => format!("{}{format}", file.name),
        files => counted(files.len() as u64, "file") + &format,
    }
}

fn problems(summary: &Summary) -> impl IntoView + use<> {
    let notes = summary.notes.iter().map(|note| view! { <p class="note">{note.clone()}</p> });
    let lines = summary.problems.iter().map(|problem| {
        view! { <li>{problem.to_string()}" "<code>{problem.text.clone()}</code></li> }
    });
    let unreadable = (summary.unreadable > 0).then(|| {
        let count = grouped(summary.unreadable);
        view! { <p class="note">"Unreadable lines, left out: "{count}</p><ul>{lines.collect_view()}</ul> }
    });
    (notes.collect_view(), unreadable)
}

fn paste_box(session: Session, is_open: RwSignal<bool>) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();
    area.on_load(|area| _ = area.focus());
    let replay = move || {
        session.open_text(&area.get_untracked().map(|area| area.value()).unwrap_or_default());
        is_open.set(false);
    };
    view! {
        <div class="paste">
            <textarea node_ref=area aria-label="Log lines" rows="6" wrap="off" spellcheck="false"></textarea>
            {button("primary", "Replay this text", replay)}
        </div>
    }
}

fn accept_drops_and_pastes(session: Session) {
    let take = move |data: Option<web_sys::DataTransfer>| {
        let Some(data) = data else { return };
        match (files_of(data.files()), data.get_data("text/plain")) {
            // One line is more likely a slip than a log, and would displace the real one.
            (files, Ok(text)) if files.is_empty() && text.trim().contains('\n') => {
                session.open_text(&text)
            }
            (files, _) => session.open_files(files),
        }
    };
    let listeners = [
        window_event_listener(ev::dragover, |event| event.prevent_default()),
        window_event_listener(ev::drop, move |event| {
            event.prevent_default();
            take(event.data_transfer());
        }),
        window_event_listener(ev::paste, move |event| {
            let target = event_target::<web_sys::Node>(&event).node_name();
            if !matches!(target.as_str(), "INPUT" | "TEXTAREA") {
                take(event.clipboard_data());
            }
        }),
    ];
    on_cleanup(|| listeners.into_iter().for_each(WindowListenerHandle::remove));
}

fn files_of(list: Option<FileList>) -> Vec<web_sys::File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}
