use super::{OfferedRate, Setting, Settings};
use crate::Period;

/// The stops of a slider: round values, spaced about evenly on a logarithmic scale.
#[derive(Clone, Debug)]
pub struct Scale {
    setting: Setting,
    stops: Vec<String>,
}

impl Scale {
    /// The stops for a numeric `setting`.
    pub fn new(setting: Setting) -> Self {
        let listed = |stops: &str| stops.split(' ').map(String::from).collect();
        let stops = match setting {
            Setting::Window => listed(WINDOWS),
            Setting::RoundTrip => listed(ROUND_TRIPS),
            Setting::Servers => (1..=16u64).map(|servers| servers.to_string()).collect(),
            _ => {
                let least = u64::from(setting != Setting::Rate);
                let decades = (0..5).flat_map(|power| DECADE.map(|stop| stop * 10u64.pow(power)));
                (least..10).chain(decades).chain([1_000_000]).map(|n| n.to_string()).collect()
            }
        };
        Self { setting, stops }
    }

    /// The index of the last stop.
    pub fn last(&self) -> usize {
        self.stops.len() - 1
    }

    /// The setting's text at stop number `index`.
    pub fn stop(&self, index: usize) -> &str {
        &self.stops[index.min(self.last())]
    }

    /// The last stop that is not above the value in `settings`.
    pub fn position(&self, settings: &Settings) -> usize {
        let value = self.magnitude(&settings.effective_text(self.setting));
        self.stops.partition_point(|stop| self.magnitude(stop) <= value).saturating_sub(1)
    }

    fn magnitude(&self, text: &str) -> Option<u64> {
        match self.setting {
            Setting::Window | Setting::RoundTrip => text.parse().ok().map(Period::nanos),
            _ => text.parse().ok().map(|rate: OfferedRate| rate.thousandths),
        }
    }
}

const DECADE: [u64; 11] = [10, 12, 14, 15, 20, 25, 30, 40, 50, 60, 80];
const WINDOWS: &str =
    "100ms 200ms 250ms 500ms 1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 6h 12h 1d";
const ROUND_TRIPS: &str = "100us 200us 500us 1ms 2ms 5ms 10ms 20ms 30ms 50ms 100ms 200ms 500ms 1s";
