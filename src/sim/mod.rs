//! Traffic, scenarios and fleets in simulated time. Deterministic, and free of browser types.
//!
//! A [`Simulation`] hands one stream of requests to a [`Lane`] for each algorithm. A [`Player`]
//! runs it against real time, [`Bars`] lays it out for drawing, and [`words`] describes it.

mod bars;
mod fleet;
mod history;
mod lane;
mod peak;
mod player;
mod preset;
mod sample_log;
mod scale;
mod scenario;
mod settings;
mod simulation;
mod snippet;
mod traffic;
mod viewport;
pub mod words;

pub use bars::{Bar, Bars, Series};
pub use fleet::Overhead;
pub use history::{Fate, History, Mark, Outcome};
pub use lane::Lane;
pub use peak::{Peak, PeakMeter};
pub use player::{Direction, Player};
pub use preset::Preset;
pub use sample_log::sample_log;
pub use scale::Scale;
pub use scenario::{Scenario, Script};
pub use settings::{Setting, Settings};
pub use simulation::{Request, Simulation};
pub use snippet::snippet;
pub use viewport::Viewport;

use fleet::{Balancer, Sharing};
use traffic::{OfferedRate, Shape};
