//! Reading logs, replaying them, finding limits and exporting.
#![cfg(not(target_arch = "wasm32"))]

mod answers;
mod choices;
#[path = "../../examples/replay/cli/mod.rs"]
mod cli;
mod example;
mod formats;
mod fuzz;
mod nginx;
mod refusals;
mod saved;
mod session;
mod support;
