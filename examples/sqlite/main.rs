//! A custom store: a limit of three runs a minute, which outlives the process.
//!
//! ```text
//! cargo run --example sqlite -- limits.db
//! ```
//!
//! The tests in `tests/stores` run the conformance suite on it.

mod store;

use std::error::Error;

use ratelab::{Limit, Limiter};
use store::SqliteStore;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a database file")?;
    let limit: Limit = "sliding-log:3/1m".parse()?;
    let limiter = Limiter::new(limit).shared("runs", SqliteStore::open(path)?)?;

    let decision = limiter.check("me").await?;
    match decision.wait() {
        None => println!("Allowed, with {} left.", decision.remaining()),
        Some(wait) => println!("Refused: try again in {wait:.1?}."),
    }
    Ok(())
}
