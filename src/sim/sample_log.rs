use std::{fmt::Write, ops::Range};

use fastrand::Rng;

/// A made-up hour of a small site as CSV, the same every time.
///
/// It has ordinary visitors, an app that syncs in bursts, and a scraper that never pauses.
pub fn sample_log() -> String {
    let mut log = Sample { random: Rng::with_seed(1), requests: Vec::new() };
    for visitor in 1..=1200 {
        log.visitor(&format!("visitor-{visitor}"));
    }
    log.bursty_app();
    log.scraper();

    log.requests.sort();
    let mut csv = String::from("time,client,path\n");
    for (at, client, path) in log.requests {
        writeln!(csv, "{},{client},{path}", START + at).expect("a string takes every write");
    }
    csv
}

/// Times are milliseconds into the hour.
struct Sample {
    random: Rng,
    requests: Vec<(u64, String, &'static str)>,
}

impl Sample {
    /// Opens a few pages, each with its images, and reads in between.
    fn visitor(&mut self, name: &str) {
        let mut at = self.random.u64(0..52 * MINUTE);
        let most_images = if self.random.u8(0..100) == 0 { 14 } else { 6 };
        for _ in 0..self.random.u8(1..=6) {
            let images = self.random.u64(0..=most_images);
            at = self.burst(name, "/products", at, 1, 50..150);
            at = self.burst(name, "/images", at, images, 5..90);
            at += self.random.u64(4_000..MINUTE);
        }
    }

    fn bursty_app(&mut self) {
        for start in (MINUTE..60 * MINUTE).step_by(3 * MINUTE as usize) {
            let (at, count) = (start + self.random.u64(0..20_000), self.random.u64(18..=32));
            self.burst("bursty-app", "/api/sync", at, count, 20..70);
        }
    }

    fn scraper(&mut self) {
        self.burst("scraper", "/api/products", 22 * MINUTE, 12_000, 10..40);
    }

    /// Sends `count` requests with `gaps` between them, and returns when it is done.
    fn burst(
        &mut self,
        client: &str,
        path: &'static str,
        mut at: u64,
        count: u64,
        gaps: Range<u64>,
    ) -> u64 {
        for _ in 0..count {
            self.requests.push((at, client.to_owned(), path));
            at += self.random.u64(gaps.clone());
        }
        at
    }
}

const MINUTE: u64 = 60_000;

/// 09:00 UTC on 3 March 2025, in Unix milliseconds.
const START: u64 = 1_740_992_400_000;
