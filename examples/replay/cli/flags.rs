use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use ratelab::{
    Algorithm, Ban, Limit, Policy, SettingError,
    replay::protocol::{Choices, DateOrder, Pick},
};

/// Shows whom a rate limit would have refused in an access log, under each algorithm.
#[derive(Parser)]
#[command(name = "replay")]
pub struct Flags {
    /// Logs to read as one, plain or gzip; - is standard input
    #[arg(required_unless_present = "sample", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Read the synthetic sample instead
    #[arg(long, conflicts_with = "files")]
    pub sample: bool,

    /// 100/1m for every algorithm, 100/1m,size=20, or sliding-log:100/1m for one; repeat to stack
    #[arg(long, required = true, help_heading = "Policy")]
    limit: Vec<String>,
    /// Ban after too many refusals, such as 5/1h
    #[arg(long, help_heading = "Policy")]
    ban: Option<Ban>,

    /// The field that holds the time
    #[arg(long, value_name = "FIELD", help_heading = "Reading")]
    time: Option<String>,
    /// The field that tells clients apart, or none
    #[arg(long, value_name = "FIELD", help_heading = "Reading")]
    client: Option<String>,
    /// The field that holds a request's cost, or none
    #[arg(long, value_name = "FIELD", help_heading = "Reading")]
    cost: Option<String>,
    /// Keep only requests whose path starts with this
    #[arg(long, value_name = "PREFIX", help_heading = "Reading")]
    path: Option<String>,
    /// How to read dates such as 01/02/2024
    #[arg(long, help_heading = "Reading")]
    date_order: Option<Order>,
    /// A proxy to pass over among forwarded addresses; repeatable
    #[arg(long, value_name = "CIDR", help_heading = "Reading")]
    trust_proxy: Vec<String>,

    /// Also find the smallest limits that spare everybody, 99.9% and 99% of clients
    #[arg(long, help_heading = "Output")]
    pub find_limit: bool,
    /// A client that --find-limit need not spare; repeatable
    #[arg(long, value_name = "CLIENT", requires = "find_limit", help_heading = "Output")]
    pub leave_out: Vec<String>,
    /// Print an object by algorithm
    #[arg(long, group = "form", help_heading = "Output")]
    pub json: bool,
    /// Print every refused client as CSV
    #[arg(long, group = "form", conflicts_with = "find_limit", help_heading = "Output")]
    pub csv: bool,
    /// Print the limit as nginx configuration
    #[arg(long, group = "form", conflicts_with = "find_limit", help_heading = "Output")]
    pub nginx: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    DayFirst,
    MonthFirst,
}

impl Flags {
    pub fn choices(&self) -> Choices {
        let pick = |flag: &Option<String>| match flag.as_deref() {
            None => Pick::Detected,
            Some("none") => Pick::Nothing,
            Some(name) => Pick::Field(name.to_owned()),
        };
        Choices {
            time: self.time.clone(),
            client: pick(&self.client),
            cost: pick(&self.cost),
            path_prefix: self.path.clone().unwrap_or_default(),
            date_order: self.date_order.map(|order| match order {
                Order::DayFirst => DateOrder::DayFirst,
                Order::MonthFirst => DateOrder::MonthFirst,
            }),
            trusted_proxies: self.trust_proxy.clone(),
        }
    }

    /// One policy for each algorithm, or one alone if the first limit names its algorithm.
    pub fn policies(&self) -> Result<Vec<Policy>, SettingError> {
        let first = &self.limit[0];
        if first.contains(':') {
            return Ok(vec![self.policy(first.parse::<Limit>()?.algorithm())?]);
        }
        Algorithm::ALL.into_iter().map(|algorithm| self.policy(algorithm)).collect()
    }

    pub fn has_size(&self) -> bool {
        self.limit[0].contains(',')
    }

    fn policy(&self, algorithm: Algorithm) -> Result<Policy, SettingError> {
        let mut policy = Policy::new(limit(&self.limit[0], algorithm)?);
        for text in &self.limit[1..] {
            policy = policy.and(limit(text, algorithm)?)?;
        }
        Ok(self.ban.into_iter().fold(policy, Policy::with_ban))
    }
}

/// A limit that names no algorithm takes `algorithm`, and only a bucket takes its size.
fn limit(text: &str, algorithm: Algorithm) -> Result<Limit, SettingError> {
    let written: Limit = text.parse()?;
    let limit = Limit::new(algorithm, written.rate());
    match (text.contains(':'), algorithm.is_bucket()) {
        (true, _) => Ok(written),
        (false, true) => limit.with_size(written.size()),
        (false, false) => Ok(limit),
    }
}
