use std::{cmp::Reverse, iter::once};

use super::{log::Log, protocol::ClientId, read::spell};
use crate::Policy;

impl Log {
    /// Every client that a policy would have refused, most refused first, as CSV.
    pub fn affected_csv(&self, policies: &[Policy]) -> String {
        let mut affected: Vec<(ClientId, Box<[u64]>, _)> = Vec::new();
        self.replay_each(policies, |id, rejected, first| {
            affected.push((id, rejected.into(), first))
        });
        affected.sort_by_cached_key(|(_, rejected, _)| Reverse(rejected.iter().sum::<u64>()));

        let refusals = policies.iter().map(|policy| format!("rejected by {}", policy.limits()[0]));
        let header = ["client", "requests", "first rejected (UTC)"].map(String::from);
        let rows = affected.into_iter().map(|(id, rejected, first)| {
            let client = self.client(id);
            let known = [as_text(&client.name), client.requests.to_string(), spell(first)];
            known.into_iter().chain(rejected.iter().map(u64::to_string)).collect()
        });
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in once(header.into_iter().chain(refusals).collect::<Vec<_>>()).chain(rows) {
            csv.write_record(row).expect("rows are of one length, and go to memory");
        }
        let bytes = csv.into_inner().expect("memory takes every write");
        String::from_utf8(bytes).expect("every value is text")
    }
}

/// A spreadsheet would run a value that starts like a formula, even in quotes. One that splits at
/// semicolons would find a start after each of those, too.
fn as_text(value: &str) -> String {
    let is_formula =
        |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    let guard = |part| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    value.split(';').map(guard).collect::<Vec<_>>().join(";")
}
