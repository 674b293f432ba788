//! What the page says. Every sentence is computed from the run.

mod algorithm;
mod explanation;
mod number;
mod status;

pub use algorithm::{Traits, contract, holding, overhead, totals, traits};
pub use explanation::Explanation;
pub use number::{clock, counted, decimal, grouped, span};
pub use status::{Status, heading};
