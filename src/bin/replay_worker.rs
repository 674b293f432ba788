//! The web worker that reads and replays logs, so that the page stays responsive.

fn main() {
    ratelab::replay::worker::serve();
}
