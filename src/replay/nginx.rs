use std::fmt;

use crate::{
    Algorithm, Limit, Policy, Rate,
    setting::period::{MINUTE, SECOND},
};

/// The nginx `limit_req` configuration that does what a policy of buckets does, for an `http` block.
///
/// Comments in it say where nginx differs.
///
/// ```
/// let policy = ratelab::Policy::new("token-bucket:10/1s,size=20".parse()?);
/// let config = ratelab::replay::nginx_config(&policy)?;
/// assert!(config.contains("rate=10r/s;") && config.contains("burst=19 nodelay;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn nginx_config(policy: &Policy) -> Result<String, NginxError> {
    let (mut zones, mut rules) = (String::new(), String::new());
    for (index, limit) in policy.limits().iter().enumerate() {
        let zone = if index == 0 { "ratelab".to_owned() } else { format!("ratelab{}", index + 1) };
        let options = options(limit)?;
        zones += &zone_lines(&zone, limit)?;
        rules += &format!("limit_req zone={zone}{options};\n");
    }
    let ban = policy.ban().map(|ban| format!("# nginx has no bans, so {ban} is left out.\n"));
    Ok(format!(
        "# In the http block. nginx counts every request as 1, and each IPv6 address on its own.\n\
         {zones}\n# In the http, server or location block to limit.\n\
         {rules}limit_req_status 429;\n{}",
        ban.unwrap_or_default()
    ))
}

/// Why nginx cannot do what a policy does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NginxError {
    /// `limit_req` is a bucket, and this algorithm is not.
    NotABucket(Algorithm),
    /// The rate is no whole number of requests per second or per minute.
    Rate(Rate),
}

impl fmt::Display for NginxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotABucket(algorithm) => {
                write!(f, "nginx has no {algorithm}: limit_req is a token or leaky bucket")
            }
            Self::Rate(rate) => write!(
                f,
                "nginx cannot express {rate}: it takes a whole number of requests per second or \
                 per minute"
            ),
        }
    }
}

impl std::error::Error for NginxError {}

fn zone_lines(zone: &str, limit: &Limit) -> Result<String, NginxError> {
    let per = |unit: u64| {
        let (scaled, window) = (u128::from(limit.count()) * u128::from(unit), limit.window_nanos());
        let count = scaled.is_multiple_of(window.into()).then(|| scaled / u128::from(window))?;
        u64::try_from(count).ok().filter(|&count| count <= Rate::MAX_COUNT)
    };
    let mut lines = format!("# {limit}\n");
    let rate = match (per(SECOND), per(MINUTE)) {
        (Some(count), _) => format!("{count}r/s"),
        (_, Some(count)) => {
            // nginx keeps a rate in whole thousandths of a request per second.
            let thousandths = count * 1000 / 60;
            if thousandths * 60 != count * 1000 {
                let (whole, part) = (thousandths * 6 / 100, thousandths * 6 % 100);
                lines += &format!("# nginx rounds this rate down to {whole}.{part:02} a minute.\n");
            }
            format!("{count}r/m")
        }
        _ => return Err(NginxError::Rate(limit.rate())),
    };
    Ok(lines + &format!("limit_req_zone $binary_remote_addr zone={zone}:10m rate={rate};\n"))
}

/// nginx's burst is what may come on top of the first request, and it refuses `burst=0`.
fn options(limit: &Limit) -> Result<String, NginxError> {
    match (limit.algorithm(), limit.size() - 1) {
        (algorithm, _) if !algorithm.is_bucket() => Err(NginxError::NotABucket(algorithm)),
        (_, 0) => Ok(String::new()),
        (Algorithm::TokenBucket, burst) => Ok(format!(" burst={burst} nodelay")),
        (_, burst) => Ok(format!(" burst={burst}")),
    }
}
