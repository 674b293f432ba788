//! Each rule as it is defined, recounted from the whole list of accepts.

use ratelab::{Algorithm, Limit, Nanos};

pub fn fits(limit: &Limit, accepts: &[(Nanos, u64)], now: Nanos, cost: u64) -> bool {
    let (count, window) = (limit.rate().count(), limit.rate().window().nanos());
    let spent = |counts: &dyn Fn(Nanos) -> bool| -> u64 {
        accepts.iter().filter(|&&(at, _)| counts(at)).map(|&(_, cost)| cost).sum()
    };
    let current = spent(&|at| at / window == now / window);
    match limit.algorithm() {
        Algorithm::FixedWindow => current + cost <= count,
        Algorithm::SlidingLog => spent(&|at| now - at < window) + cost <= count,
        Algorithm::SlidingCounter => {
            let previous = spent(&|at| at / window + 1 == now / window);
            previous * (window - now % window) / window + current + cost <= count
        }
        // No stretch of time may hold more than a full bucket and what flows in during it.
        Algorithm::TokenBucket | Algorithm::LeakyBucket => {
            accepts.iter().map(|&(at, _)| at).chain([now]).all(|since| {
                (spent(&|at| at >= since) + cost) * window
                    <= limit.size() * window + (now - since) * count
            })
        }
    }
}
