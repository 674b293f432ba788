//! Sentences about what reading assumed, left out or could not do.

use super::{json, lines::Line, names::excerpt};
use crate::replay::protocol::Summary;

/// Why no layout fits a file that starts with `head`, which has a line that is not blank.
pub(super) fn not_a_log(head: &[Line]) -> String {
    let mut lines = head.iter().filter(|(_, text)| !text.is_empty());
    let first = lines.next().map_or(&[][..], |(_, text)| text.trim_ascii());
    if first.iter().take(64).any(|&byte| byte < 9) {
        return "it is binary, or UTF-16 with no byte-order mark; save it as UTF-8 text".to_owned();
    }
    if json::opens_document(first) {
        let cure = "put one object on each line, as jq -c '.[]' does";
        return format!("it is one JSON document, not JSON lines; {cure}");
    }
    let first = excerpt(first);
    let cause = match lines.next().map(|(_, text)| excerpt(text)) {
        Some(second) => {
            format!("its first lines hold no request; they begin with \"{first}\" and \"{second}\"")
        }
        None => format!("it has only the line \"{first}\", which is no request"),
    };
    format!(
        "{cause}. A request needs a time: a date and a time of day, such as 2024-03-01T10:00:00Z or \
         01/Mar/2024:10:00:00 +0000, or Unix seconds, milliseconds, microseconds or nanoseconds"
    )
}

/// Why a log that was read has no request. `skipped` says why files were passed over.
pub(super) fn nothing_kept(summary: &Summary, path_prefix: &str, skipped: &[String]) -> String {
    let Summary { filtered_out, without_client, unreadable, fields, .. } = summary;
    if let (1.., Some(client)) = (without_client, &fields.client) {
        format!("No request has a value in field \"{client}\". Take another field for the client.")
    } else if *filtered_out > 0 {
        format!(
            "None of the {filtered_out} requests has a path that starts with \"{path_prefix}\"."
        )
    } else if let Some(problem) = summary.problems.first() {
        format!("None of the {unreadable} lines could be read. {problem}.")
    } else if let Some(reason) = skipped.first() {
        format!("{reason}.")
    } else {
        "There is nothing to read: the log is empty.".to_owned()
    }
}

pub(super) fn notes(summary: &Summary, lacks_zone: bool, skipped: &[String]) -> Vec<String> {
    let mut notes: Vec<_> = skipped.iter().map(|reason| format!("Left out {reason}.")).collect();
    match (&summary.fields.client, summary.without_client) {
        (None, _) => notes.push("With no client field, all requests count as one client's.".into()),
        (Some(_), 0) => {}
        (Some(field), count) => {
            notes.push(format!("Requests left out for having no value in \"{field}\": {count}."));
        }
    }
    if summary.unreadable > summary.requests + summary.filtered_out + summary.without_client {
        notes.push(
            "Most lines could not be read, so the answers cover only part of the log.".into(),
        );
    }
    if let (Some(field), 1, 2..) = (&summary.fields.client, summary.clients, summary.requests) {
        notes.push(format!(
            "Every request has the same \"{field}\". If that is a proxy or the server, take another \
             field as the client."
        ));
    }
    if lacks_zone {
        notes.push("Times with no time zone were read as UTC.".into());
    }
    notes
}
