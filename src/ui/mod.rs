//! The page: Leptos components, and plotters drawing. The arithmetic is all in [`sim`](crate::sim).

mod address;
mod browser;
mod chart;
mod controls;
mod live;
mod model;
mod takeaway;
mod widgets;

pub use live::live_view;
