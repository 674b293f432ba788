//! Traffic, scenarios and fleets in simulated time. Deterministic, and free of browser types.

mod peak;
mod sample_log;

pub use peak::{Peak, PeakMeter};
pub use sample_log::sample_log;
