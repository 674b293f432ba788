use super::{Scenario, Settings};

/// A lesson one click away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// Its button's label.
    pub name: &'static str,
    /// What to watch.
    pub watch: &'static str,
    /// The scenario that it plays, if any.
    pub scenario: Option<Scenario>,
    query: &'static str,
}

impl Preset {
    /// Every preset, simplest first.
    pub const ALL: [Self; 8] = [
        Self {
            name: "Patient client",
            watch: "Watch the sliding counter: a client that paces itself gets twice the limit through.",
            scenario: Some(Scenario::WorstCase),
            query: "",
        },
        Self {
            name: "Smoothing",
            watch: "Both buckets accept the same requests. Watch the leaky one hold each back, so \
                that they leave evenly.",
            scenario: None,
            query: "rate=8&traffic=bursts&algorithms=token-bucket,sliding-log,leaky-bucket",
        },
        Self {
            name: "Random traffic",
            watch: "This client averages 8 of its 10 a second. Watch chance alone get it refused, \
                and point at a pink tick to see why.",
            scenario: None,
            query: "rate=8&traffic=random",
        },
        Self {
            name: "Three servers",
            watch: "Each server counts alone. Watch the sliding log's peak: three times the limit.",
            scenario: None,
            query: "rate=60&servers=3",
        },
        Self {
            name: "Shared store",
            watch: "One store brings the sliding log back to 10. Watch the trips: a server refuses \
                from the record that it last saw, without asking.",
            scenario: None,
            query: "rate=60&servers=3&sharing=first-pass",
        },
        Self {
            name: "Race",
            watch: "Servers read the count, then write it. Watch the sliding log pass its limit, as \
                requests slip in between the two.",
            scenario: None,
            query: "rate=60&servers=3&sharing=racy&rtt=50ms",
        },
        Self {
            name: "Stack and ban",
            watch: "A second limit of 20 per 4s refuses in violet. Watch 15 refusals bring a ban of \
                two seconds.",
            scenario: None,
            query: "second=20/4s&ban=15/2s,within=4s",
        },
        Self {
            name: "A million a second",
            watch: "Every request is still decided in every lane. Watch the fixed window spend its \
                quota at the start of each second.",
            scenario: None,
            query: "rate=1000000&limit=400000",
        },
    ];

    /// The settings that it stands for.
    pub fn settings(&self) -> Settings {
        let pairs = || self.query.split('&').filter_map(|pair| pair.split_once('='));
        let (settings, errors) =
            Settings::read(&|key| pairs().find(|pair| pair.0 == key).map(|pair| pair.1.into()));
        debug_assert!(errors.is_empty());
        settings
    }
}
