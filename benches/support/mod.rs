//! Timing contenders side by side, and the policies that every interface is timed on.

#![allow(dead_code, reason = "each benchmark uses its own part of this")]

use std::time::Instant;

use ratelab::{Algorithm, Policy};

/// Each contender's best nanoseconds per operation. They take turns, so they share the same noise.
///
/// A contender does one round's work and returns how many operations that was.
pub fn race<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> usize; N],
) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            let started = Instant::now();
            let operations = contender();
            *best = best.min(started.elapsed().as_secs_f64() * 1e9 / operations as f64);
        }
    }
    best
}

/// Starts a Markdown table, unless the command line names only others. Columns are apart by ` | `.
pub fn table(title: &str, columns: &str) -> bool {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let runs = wanted.is_empty() || wanted.iter().any(|word| title.contains(word));
    if runs {
        let rule = "--:|".repeat(columns.matches('|').count());
        println!("\n### {title}\n\n| {columns} |\n|---|{rule}");
    }
    runs
}

pub fn row(label: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {label} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

/// `values` in a seeded order, which no prefetcher can follow.
pub fn shuffled<T>(seed: u64, values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut values);
    values
}

/// The extremes of count and window.
pub const RATES: [&str; 4] = ["1/100ms", "1/1d", "1000000/100ms", "1000000/1d"];

/// Every algorithm, a stack and a ban.
pub fn shapes() -> impl Iterator<Item = &'static str> {
    Algorithm::ALL.map(Algorithm::name).into_iter().chain(["stack of 3", "with a ban"])
}

pub fn policy(shape: &str, rate: &str) -> Policy {
    let limit = |algorithm| format!("{algorithm}:{rate}").parse().unwrap();
    match shape {
        "stack of 3" => Policy::new(limit("token-bucket"))
            .and(limit("fixed-window"))
            .and_then(|policy| policy.and(limit("sliding-counter")))
            .unwrap(),
        "with a ban" => Policy::new(limit("token-bucket")).with_ban("5/1h".parse().unwrap()),
        algorithm => Policy::new(limit(algorithm)),
    }
}
