//! The page: Leptos components, and plotters drawing. The arithmetic is all in [`sim`](crate::sim).

mod address;
mod browser;
mod chart;
mod controls;
mod html;
mod live;
mod model;
#[cfg(feature = "replay-view")]
mod replay;
mod takeaway;
mod widgets;

pub use live::live_view;
#[cfg(feature = "replay-view")]
pub use replay::replay_view;
