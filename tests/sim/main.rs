//! The simulator behind the page.
#![cfg(not(target_arch = "wasm32"))]

mod drawing;
mod fleet;
mod links;
mod player;
mod scenarios;
mod snippets;
mod traffic;
mod words;

use ratelab::{
    Algorithm, Nanos, SettingError,
    sim::{Settings, Simulation},
};

const MS: Nanos = 1_000_000;
const S: Nanos = 1_000 * MS;

fn read(query: &str) -> (Settings, Vec<SettingError>) {
    let pairs = || query.split('&').filter_map(|pair| pair.split_once('='));
    Settings::read(&|key| pairs().find(|pair| pair.0 == key).map(|pair| pair.1.into()))
}

fn settings(query: &str) -> Settings {
    let (settings, errors) = read(query);
    assert_eq!(errors, []);
    settings
}

fn run(query: &str, until: Nanos) -> Simulation {
    let mut simulation = Simulation::new(settings(query));
    simulation.run_until(until);
    simulation
}

fn peaks(simulation: &Simulation) -> [u64; 5] {
    Algorithm::ALL.map(|algorithm| simulation.lane(algorithm).peak().count)
}

fn accepted(simulation: &Simulation) -> [u64; 5] {
    Algorithm::ALL.map(|algorithm| simulation.lane(algorithm).accepted())
}
