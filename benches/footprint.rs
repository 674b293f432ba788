//! The memory that a key takes. Apart from the timings, since counting slows the allocator.

mod support;

use std::num::NonZeroU32;

use allocation_counter::measure;
use governor::{Quota, RateLimiter};
use ratelab::Limiter;
use support::{policy, row, shapes, table};

fn main() {
    let columns = "limiter | 1,000,000 keys | after 2,000,000 more | allocations per known key";
    if table("Bytes requested per 15-byte key", columns) {
        for shape in shapes() {
            let limiter = Limiter::new(policy(shape, "100/1w"));
            let [filled, again, churned] = [0..KEYS, 0..KEYS, KEYS..3 * KEYS]
                .map(|keys| per_key(keys, |key| _ = limiter.check(key)));
            let bytes =
                [filled.0, filled.0 + again.0 + churned.0].map(|bytes| format!("{bytes:.0}"));
            row(shape, bytes.into_iter().chain([format!("{:.2}", again.1)]));
        }
        let limiter = RateLimiter::keyed(Quota::per_hour(NonZeroU32::MAX));
        let [filled, again] = [0, 1].map(|_| per_key(0..KEYS, |key| _ = limiter.check_key(key)));
        row(
            "governor",
            [format!("{:.0}", filled.0), "unbounded".into(), format!("{:.2}", again.1)],
        );
    }
}

/// The bytes kept and the allocations made in checking `keys`, each divided by [`KEYS`].
fn per_key(keys: std::ops::Range<u32>, check: impl Fn(&String)) -> (f64, f64) {
    let keys: Vec<_> = keys.map(|n| format!("client-{n:08}")).collect();
    let counted = measure(|| keys.iter().for_each(check));
    (counted.bytes_current as f64 / f64::from(KEYS), counted.count_total as f64 / f64::from(KEYS))
}

const KEYS: u32 = 1_000_000;
