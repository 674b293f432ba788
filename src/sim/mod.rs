//! Traffic, scenarios and fleets in simulated time. Deterministic, and free of browser types.

mod peak;

pub use peak::{Peak, PeakMeter};
