use std::io::{Result, Write};

use ratelab::{
    Period,
    replay::protocol::{Limits, Outcome, Summary},
};
use serde_json::{Map, json};

pub fn summary(out: &mut dyn Write, summary: &Summary) -> Result<()> {
    let Summary { requests, clients, from, to, fields, .. } = summary;
    for file in &summary.files {
        let format = file.format.map_or("no log".to_owned(), |format| format.to_string());
        writeln!(out, "{}: {format}, requests: {}", file.name, file.requests)?;
    }
    writeln!(out, "requests: {requests}, clients: {clients}, from {from} to {to} UTC")?;
    let [client, cost] =
        [&fields.client, &fields.cost].map(|name| name.as_deref().unwrap_or("none"));
    writeln!(out, "time: {}, client: {client}, cost: {cost}", fields.time)?;
    writeln!(out, "fields: {}", fields.available.join(", "))?;
    if summary.filtered_out > 0 {
        writeln!(out, "on other paths: {}", summary.filtered_out)?;
    }
    if summary.unreadable > 0 {
        writeln!(out, "unreadable lines: {}", summary.unreadable)?;
        summary.problems.iter().try_for_each(|problem| writeln!(out, "  {problem}"))?;
    }
    summary.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
}

pub fn json(out: &mut dyn Write, outcome: &Outcome, limits: Option<&Limits>) -> Result<()> {
    let mut by_algorithm = Map::new();
    for (index, totals) in outcome.totals.iter().enumerate() {
        let mut object = json!({
            "accepted": totals.accepted,
            "rejected": totals.rejected,
            "clients_rejected": totals.clients_rejected,
            "peak": totals.peak,
        });
        if let Some(curve) = limits.map(|limits| &limits.curves[index]) {
            object["smallest_limit"] = json!({ "100": curve.spares_all, "99.9": curve.spares_99_9, "99": curve.spares_99 });
        }
        by_algorithm.insert(totals.algorithm.to_string(), object);
    }
    writeln!(out, "{:#}", json!(by_algorithm))
}

pub fn tables(
    out: &mut dyn Write,
    outcome: &Outcome,
    limits: Option<&Limits>,
    window: Period,
) -> Result<()> {
    writeln!(out)?;
    row(out, "algorithm", ["accepted", "rejected", "clients rejected", "peak"])?;
    for totals in &outcome.totals {
        let counts = [totals.accepted, totals.rejected, totals.clients_rejected, totals.peak];
        row(out, totals.algorithm.name(), counts)?;
    }
    if let Some(limits) = limits {
        writeln!(out, "\nSmallest limit per {window} that never refuses this share of clients:")?;
        row(out, "algorithm", ["100%", "99.9%", "99%"])?;
        for curve in &limits.curves {
            let smallest = [curve.spares_all, curve.spares_99_9, curve.spares_99];
            let cells =
                smallest.map(|limit| limit.map_or("none".to_owned(), |count| count.to_string()));
            row(out, curve.algorithm.name(), cells)?;
        }
    }
    if !outcome.most_affected.is_empty() {
        writeln!(out, "\nRefusals of the most affected clients, of {}:", outcome.clients_affected)?;
        let algorithms = outcome.totals.iter().map(|totals| totals.algorithm.name());
        row(out, "client", ["requests"].into_iter().chain(algorithms))?;
        for affected in &outcome.most_affected {
            let counts = [&affected.client.requests].into_iter().chain(&affected.rejected);
            row(out, &affected.client.name, counts)?;
        }
    }
    Ok(())
}

fn row(out: &mut dyn Write, name: &str, cells: impl IntoIterator<Item: ToString>) -> Result<()> {
    write!(out, "{name:<22}")?;
    cells.into_iter().try_for_each(|cell| write!(out, " {:>16}", cell.to_string()))?;
    writeln!(out)
}
