use super::{clock, counted, grouped, span, traits};
use crate::{
    Algorithm,
    sim::{Mark, Player, Scenario, Script, Simulation},
};

/// Where the last scenario stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// The finding, or what is going on.
    pub lead: String,
    /// The rest of it.
    pub detail: String,
    /// Whether this is the outcome.
    pub is_outcome: bool,
}

impl Status {
    /// What to say about `player`. Before any scenario, that is an invitation.
    pub fn of(player: &Player) -> Self {
        let simulation = player.simulation();
        if let Some((script, _)) = simulation.result(Algorithm::FixedWindow) {
            return Self::outcome(simulation, script);
        }
        let Some(script) = simulation.script() else {
            return Self {
                lead: "Every limiter below gets the very same requests.".into(),
                detail: "Press the blue button to see a fixed window let twice its limit through."
                    .into(),
                is_outcome: false,
            };
        };
        let (lead, detail) = match script.first_at.saturating_sub(simulation.now()) {
            0 => (
                "Sending…",
                format!("{} around the boundary.", counted(script.requests, "request")),
            ),
            wait => {
                let pace = if player.is_fast_forwarding() { ", fast-forwarded" } else { "" };
                let wait = span(wait.next_multiple_of(simulation.settings().window() / 10));
                let why = "Traffic is paused so that every limiter starts fresh.";
                (
                    "Waiting for a quiet window…",
                    format!("{why} The client strikes in {wait}{pace}."),
                )
            }
        };
        Self { lead: lead.into(), detail, is_outcome: false }
    }

    fn outcome(simulation: &Simulation, script: &Script) -> Self {
        let settings = simulation.settings();
        let peak = |algorithm| simulation.result(algorithm).map_or(0, |(_, peak)| peak.count);
        let (star, moral) = match script.scenario {
            Scenario::BoundaryBurst => (
                Algorithm::FixedWindow,
                "The bucket’s burst is a size you chose; the fixed window’s is an accident that a \
                client can aim at.",
            ),
            Scenario::WorstCase if peak(Algorithm::SlidingCounter) > settings.limit.count() => (
                Algorithm::SlidingCounter,
                "The counter assumes that the last window was spread evenly, and a patient client \
                makes sure that it was not.",
            ),
            Scenario::WorstCase => {
                (Algorithm::SlidingCounter, "The second limit or the ban held it back.")
            }
        };
        let name = |algorithm| traits(algorithm).title.to_ascii_lowercase();
        let others = settings.shown().filter(|&algorithm| algorithm != star);
        let others: Vec<_> =
            others.map(|it| format!("{} {}", name(it), grouped(peak(it)))).collect();
        let (count, window) = (settings.limit.count(), span(settings.window()));
        let twice = if peak(star) == 2 * count { "twice" } else { "against" };
        let others = match others.is_empty() {
            true => String::new(),
            false => format!("On the same requests: {}. ", others.join(", ")),
        };
        Self {
            lead: format!(
                "The {} let {} through within {window}, {twice} its limit of {}.",
                name(star),
                grouped(peak(star)),
                grouped(count),
            ),
            detail: others + moral,
            is_outcome: true,
        }
    }
}

/// Names a request or a band: `Request at 3.357 s on server 2`.
pub fn heading(simulation: &Simulation, mark: &Mark) -> String {
    let at = clock(mark.first.at, simulation.is_recording());
    match (mark.requests, simulation.settings().servers) {
        (1, 1) => format!("Request at {at}"),
        (1, _) => format!("Request at {at} on server {}", mark.server + 1),
        (requests, _) => {
            let length = span(mark.last_at - mark.first.at);
            format!("Band of {} requests over {length} from {at}", grouped(requests.into()))
        }
    }
}
