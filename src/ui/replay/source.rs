//! Getting a log in: drop, choose, paste or the sample.

use leptos::{ev, prelude::*};
use web_sys::{FileList, HtmlInputElement};

use super::session::{Session, Stage};
use crate::{
    replay::protocol::Summary,
    sim::words::{counted, grouped},
    ui::{
        html::{Tag, TagRef, live, tag},
        widgets::button,
    },
};

pub fn source(session: Session) -> Tag {
    accept_drops_and_pastes(session);
    let files =
        tag("input").attr("type", "file").attr("multiple", "").on(ev::change, move |event| {
            let input = event_target::<HtmlInputElement>(&event);
            session.open_files(files_of(input.files()));
            // Choosing the same file again must count as a change.
            input.set_value("");
        });
    let is_pasting = RwSignal::new(false);
    let is_reading = move || matches!(*session.stage.read(), Stage::Reading(_));
    let buttons = tag("div.row")
        .when(is_reading, move || button("button", "Cancel", move || session.cancel()))
        .child(tag("label.file").text("Choose log files").child(files))
        .child(button("button", "Paste text", move || is_pasting.update(|it| *it = !*it)))
        .child(button("button", "Try the sample", move || session.open_sample()));
    let class = live(move || match *session.stage.read() {
        Stage::Empty => "source card empty".into(),
        _ => "source card".into(),
    });
    tag("section")
        .attr("class", class)
        .attr("aria-label", "The log")
        .child(
            tag("div.about")
                .attr("role", "status")
                .live_children(move || about(&session.stage.read())),
        )
        .child(buttons)
        .when(move || is_pasting.get(), move || paste_box(session, is_pasting))
}

fn about(stage: &Stage) -> Vec<Tag> {
    match stage {
        Stage::Empty => vec![
            tag("h2").text("Who would this limit have blocked?"),
            tag("p")
                .text("Drop yesterday’s access log on this page. It never leaves your browser."),
            tag("p.hint").text(
                "nginx, Apache, AWS load balancers, JSON lines, CSV, TSV or bare timestamps. \
                Several files and gzip are fine.",
            ),
        ],
        Stage::Reading(progress) => {
            let bar =
                tag("progress").attr("max", "100").attr("value", progress.percent.to_string());
            let so_far =
                tag("p").attr("aria-live", "off").child(bar.attr("aria-label", "Read so far"));
            vec![tag("h2").text("Reading…"), so_far.text(counted(progress.requests, "request"))]
        }
        Stage::Failed(error) => {
            vec![
                tag("h2").text("This log gave no answer"),
                tag("p.failure").text(error.to_string()),
            ]
        }
        Stage::Read(summary) => {
            let Summary { requests, clients, from, to, .. } = &**summary;
            let (requests, clients) = (counted(*requests, "request"), counted(*clients, "client"));
            let extent = format!("{requests} from {clients}, {from} to {to} UTC");
            let heading = [tag("h2").text(name(summary)), tag("p").text(extent)];
            heading.into_iter().chain(problems(summary)).collect()
        }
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

fn problems(summary: &Summary) -> Vec<Tag> {
    let mut notes: Vec<_> =
        summary.notes.iter().map(|note| tag("p.note").text(note.clone())).collect();
    if summary.unreadable > 0 {
        let lines = summary.problems.iter().map(|problem| {
            tag("li").text(format!("{problem} ")).child(tag("code").text(problem.text.clone()))
        });
        let count = format!("Unreadable lines, left out: {}", grouped(summary.unreadable));
        notes.extend([tag("p.note").text(count), tag("ul").children(lines)]);
    }
    notes
}

fn paste_box(session: Session, is_open: RwSignal<bool>) -> Tag {
    let (handle, text) = (TagRef::new(), StoredValue::new(String::new()));
    handle.on_load(|area| _ = area.focus());
    let area = tag("textarea")
        .attr("aria-label", "Log lines")
        .attr("rows", "6")
        .attr("spellcheck", "false")
        .bind(handle)
        .on(ev::input, move |event| text.set_value(event_target_value(&event)));
    let replay = move || {
        session.open_text(&text.read_value());
        is_open.set(false);
    };
    tag("div.paste").child(area).child(button("button.primary", "Replay this text", replay))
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
