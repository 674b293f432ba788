//! Everything that decides a run, and its form in the page's address.

use std::{ops::RangeInclusive, time::Duration};

use super::{Balancer, OfferedRate, Shape, Sharing};
use crate::{
    Algorithm, Ban, Limit, Nanos, Period, Policy, Rate, SettingError,
    http::HeaderMode,
    setting::{
        period::{DAY, MILLISECOND, SECOND},
        whole_number,
    },
};

/// The settings of a run. They are always valid together.
///
/// ```
/// use ratelab::sim::{Setting, Settings};
///
/// let settings = Settings::default().with(Setting::Servers, "3")?;
/// assert_eq!(settings.query(), "rate=14&limit=10&window=1s&servers=3");
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) rate: OfferedRate,
    pub(super) shape: Shape,
    pub(super) seed: u64,
    pub(super) limit: Rate,
    pub(super) size: Option<u64>,
    pub(super) second: Option<Rate>,
    pub(super) ban: Option<Ban>,
    pub(super) servers: u64,
    pub(super) balancer: Balancer,
    pub(super) sharing: Sharing,
    pub(super) round_trip: Nanos,
    pub(super) headers: HeaderMode,
    shown: [bool; Algorithm::ALL.len()],
}

/// One field of the [`Settings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The offered requests per second.
    Rate,
    /// The count per window.
    Limit,
    /// The window.
    Window,
    /// The buckets' size. Empty means the limit.
    Size,
    /// A second limit, such as `100/1m`, or empty.
    Second,
    /// A ban, such as `5/10s`, or empty.
    Ban,
    /// The shape of the traffic.
    Traffic,
    /// The seed of random traffic and of the random balancer.
    Seed,
    /// The number of servers.
    Servers,
    /// How they count together.
    Sharing,
    /// How requests are dealt to them.
    Balancer,
    /// The round-trip time to their store.
    RoundTrip,
    /// The header mode.
    Headers,
    /// The lanes that are shown.
    Algorithms,
}

impl Setting {
    /// Every field, in the order in which an address is read and written.
    pub const ALL: [Self; 14] = [
        Self::Rate,
        Self::Limit,
        Self::Window,
        Self::Size,
        Self::Second,
        Self::Ban,
        Self::Traffic,
        Self::Seed,
        Self::Servers,
        Self::Sharing,
        Self::Balancer,
        Self::RoundTrip,
        Self::Headers,
        Self::Algorithms,
    ];

    /// Its name in the address.
    pub const fn key(self) -> &'static str {
        match self {
            Self::Rate => "rate",
            Self::Limit => "limit",
            Self::Window => "window",
            Self::Size => "size",
            Self::Second => "second",
            Self::Ban => "ban",
            Self::Traffic => "traffic",
            Self::Seed => "seed",
            Self::Servers => "servers",
            Self::Sharing => "sharing",
            Self::Balancer => "balancer",
            Self::RoundTrip => "rtt",
            Self::Headers => "headers",
            Self::Algorithms => "algorithms",
        }
    }
}

// Links leave out what has its default value, so these defaults are part of the link format.
impl Default for Settings {
    fn default() -> Self {
        Self {
            rate: OfferedRate::per_second(14),
            shape: Shape::Steady,
            seed: 1,
            limit: Rate::new(10, Duration::from_secs(1)).expect("10/1s is a rate"),
            size: None,
            second: None,
            ban: None,
            servers: 1,
            balancer: Balancer::RoundRobin,
            sharing: Sharing::Separate,
            round_trip: 20 * MILLISECOND,
            headers: HeaderMode::Legacy,
            shown: Algorithm::ALL.map(|algorithm| algorithm != Algorithm::LeakyBucket),
        }
    }
}

impl Settings {
    /// Reads an address, given the value of each key. A bad value is reported and falls back alone.
    pub fn read(value_of: &dyn Fn(&str) -> Option<String>) -> (Self, Vec<SettingError>) {
        let (mut settings, mut errors) = (Self::default(), Vec::new());
        for setting in Setting::ALL {
            match value_of(setting.key()).map(|text| settings.with(setting, &text)) {
                Some(Ok(changed)) => settings = changed,
                Some(Err(error)) => errors.push(error),
                None => {}
            }
        }
        (settings, errors)
    }

    /// The query of a link to these settings. None of its characters needs escaping.
    pub fn query(&self) -> String {
        let default = Self::default();
        let mut query = String::new();
        for setting in Setting::ALL {
            let text = self.text(setting);
            let is_basic = matches!(setting, Setting::Rate | Setting::Limit | Setting::Window);
            if is_basic || text != default.text(setting) {
                let separator = if query.is_empty() { "" } else { "&" };
                query += &format!("{separator}{}={text}", setting.key());
            }
        }
        query
    }

    /// These settings with one field changed.
    pub fn with(mut self, setting: Setting, text: &str) -> Result<Self, SettingError> {
        let text = text.trim();
        let invalid = |expected| SettingError::new(setting.key(), text, expected);
        let renamed = |error: SettingError| error.named(setting.key());
        let number = |range: RangeInclusive<u64>, expected| {
            whole_number(text).filter(|n| range.contains(n)).ok_or_else(|| invalid(expected))
        };
        let count = || number(1..=1_000_000, "a whole number from 1 to 1000000");
        let span = |range: RangeInclusive<Nanos>, expected| {
            let period = text.parse::<Period>().ok();
            period.filter(|period| range.contains(&period.nanos())).ok_or_else(|| invalid(expected))
        };
        let optional = Some(text).filter(|text| !text.is_empty());

        match setting {
            Setting::Rate => self.rate = text.parse()?,
            Setting::Limit => self.limit = Rate::new(count()?, self.limit.window())?,
            Setting::Window => {
                let window = span(100 * MILLISECOND..=DAY, "a time from 100ms to 1d, such as 30s")?;
                self.limit = Rate::new(self.limit.count(), window)?;
            }
            Setting::Size => self.size = optional.map(|_| count()).transpose()?,
            Setting::Second => {
                self.second = optional.map(str::parse::<Rate>).transpose().map_err(renamed)?;
                if self.second.is_some_and(|rate| rate.count() > 1_000_000) {
                    return Err(invalid("a count of at most 1000000"));
                }
            }
            Setting::Ban => self.ban = optional.map(str::parse).transpose().map_err(renamed)?,
            Setting::Traffic => {
                self.shape =
                    named(SHAPES, text).ok_or_else(|| invalid("steady, random or bursts"))?;
            }
            Setting::Seed => self.seed = number(0..=u64::MAX, "a whole number")?,
            Setting::Servers => self.servers = number(1..=16, "a whole number from 1 to 16")?,
            Setting::Sharing => {
                let expected = "separate, shared, first-pass or racy";
                self.sharing = named(SHARINGS, text).ok_or_else(|| invalid(expected))?;
            }
            Setting::Balancer => {
                let expected = "round-robin or random";
                self.balancer = named(BALANCERS, text).ok_or_else(|| invalid(expected))?;
            }
            Setting::RoundTrip => {
                self.round_trip = span(1..=SECOND, "a time up to 1s, such as 2ms")?.nanos();
            }
            Setting::Headers => self.headers = text.parse().map_err(renamed)?,
            Setting::Algorithms => {
                self.shown = [false; _];
                for name in text.split(',') {
                    self.shown[name.parse::<Algorithm>().map_err(renamed)? as usize] = true;
                }
            }
        }
        self.sized(Algorithm::TokenBucket).map(|_| self)
    }

    /// One field's value, as [`with`](Self::with) reads it.
    pub fn text(&self, setting: Setting) -> String {
        fn or_empty(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        match setting {
            Setting::Rate => self.rate.to_string(),
            Setting::Limit => self.limit.count().to_string(),
            Setting::Window => self.limit.window().to_string(),
            Setting::Size => or_empty(self.size),
            Setting::Second => or_empty(self.second),
            Setting::Ban => or_empty(self.ban),
            Setting::Traffic => SHAPES[self.shape as usize].0.into(),
            Setting::Seed => self.seed.to_string(),
            Setting::Servers => self.servers.to_string(),
            Setting::Sharing => SHARINGS[self.sharing as usize].0.into(),
            Setting::Balancer => BALANCERS[self.balancer as usize].0.into(),
            Setting::RoundTrip => or_empty(Period::from_nanos(self.round_trip).ok()),
            Setting::Headers => self.headers.name().into(),
            Setting::Algorithms => self.shown().map(Algorithm::name).collect::<Vec<_>>().join(","),
        }
    }

    /// One field's value as it takes effect: a bucket with no size of its own has the limit's.
    pub fn effective_text(&self, setting: Setting) -> String {
        let follows_limit = setting == Setting::Size && self.size.is_none();
        self.text(if follows_limit { Setting::Limit } else { setting })
    }

    /// The first limit, as `algorithm` enforces it.
    pub fn limit(&self, algorithm: Algorithm) -> Limit {
        self.sized(algorithm).expect("`with` checks the size")
    }

    /// The limits and the ban, as `algorithm` enforces them.
    pub fn policy(&self, algorithm: Algorithm) -> Policy {
        let mut policy = Policy::new(self.limit(algorithm));
        if let Some(rate) = self.second {
            policy = policy.and(Limit::new(algorithm, rate)).expect("two limits fit in a policy");
        }
        self.ban.into_iter().fold(policy, Policy::with_ban)
    }

    /// The first limit's window.
    pub fn window(&self) -> Nanos {
        self.limit.window().nanos()
    }

    /// Whether anything is set beyond the rate, the first limit and the lanes shown.
    pub fn is_advanced(&self) -> bool {
        let Self { rate, limit, size, shown, .. } = *self;
        *self != Self { rate, limit, size, shown, ..Self::default() }
    }

    /// Whether requests travel to a store.
    pub fn has_store(&self) -> bool {
        self.sharing != Sharing::Separate
    }

    /// The algorithms whose lanes are shown. All five always run.
    pub fn shown(&self) -> impl Iterator<Item = Algorithm> + use<> {
        let shown = self.shown;
        Algorithm::ALL.into_iter().filter(move |&algorithm| shown[algorithm as usize])
    }

    /// Whether `algorithm`'s lane is shown.
    pub fn shows(&self, algorithm: Algorithm) -> bool {
        self.shown[algorithm as usize]
    }

    /// These settings with a lane shown or hidden. The last one stays.
    #[must_use]
    pub fn toggled(self, algorithm: Algorithm) -> Self {
        let mut toggled = self;
        toggled.shown[algorithm as usize] ^= true;
        if toggled.shown.contains(&true) { toggled } else { self }
    }

    /// These settings with no fleet and no store, as a log is replayed.
    #[must_use]
    pub fn on_one_server(self) -> Self {
        Self { servers: 1, sharing: Sharing::Separate, ..self }
    }

    /// The name in draft 10's headers. A shared limiter must be given one.
    pub(super) fn limiter_name(&self) -> &'static str {
        if self.has_store() { "api" } else { "default" }
    }

    pub(super) fn has_same_traffic(&self, other: &Self) -> bool {
        (self.rate, self.shape) == (other.rate, other.shape)
    }

    pub(super) fn has_same_limiters(&self, other: &Self) -> bool {
        let Self { rate, shape, headers, shown, .. } = *self;
        *self == Self { rate, shape, headers, shown, ..*other }
    }

    fn sized(&self, algorithm: Algorithm) -> Result<Limit, SettingError> {
        let limit = Limit::new(algorithm, self.limit);
        self.size.filter(|_| algorithm.is_bucket()).map_or(Ok(limit), |size| limit.with_size(size))
    }
}

fn named<T: Copy>(names: &[(&str, T)], text: &str) -> Option<T> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value)
}

// Each in its enum's order.
const SHAPES: &[(&str, Shape)] =
    &[("steady", Shape::Steady), ("random", Shape::Random), ("bursts", Shape::Bursts)];
const BALANCERS: &[(&str, Balancer)] =
    &[("round-robin", Balancer::RoundRobin), ("random", Balancer::Random)];
const SHARINGS: &[(&str, Sharing)] = &[
    ("separate", Sharing::Separate),
    ("shared", Sharing::Shared),
    ("first-pass", Sharing::FirstPass),
    ("racy", Sharing::Racy),
];
