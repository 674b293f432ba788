//! What a response says about a decision. Pure, so that the page shows what the layer sends.

use std::{
    fmt::{self, Write},
    str::FromStr,
    time::Duration,
};

use crate::{Decision, Quota, SettingError, setting::period::SECOND};

/// The status of the response: 429 for a refusal, or else 200, standing for the handler's own.
pub fn status(decision: &Decision) -> u16 {
    if decision.is_allowed() { 200 } else { 429 }
}

/// A family of rate-limit header fields. Each but `None` adds `Retry-After` to a refusal.
///
/// ```
/// use ratelab::{Policy, http::HeaderMode};
///
/// let policy = Policy::new("fixed-window:10/1m".parse()?);
/// let decision = policy.check(&mut policy.new_state(), 0, 1);
/// let mut lines = Vec::new();
/// "draft-10".parse::<HeaderMode>()?.fields("api", &decision, |field, value| {
///     lines.push(format!("{}: {value}", field.name()));
/// });
/// assert_eq!(lines, [r#"RateLimit-Policy: "api";q=10;w=60"#, r#"RateLimit: "api";r=9;t=60"#]);
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HeaderMode {
    /// `X-RateLimit-Limit`, `X-RateLimit-Remaining` and `X-RateLimit-Reset`.
    #[default]
    Legacy,
    /// The IETF's draft 6: `RateLimit-Limit`, `-Remaining`, `-Reset` and `-Policy`.
    Draft6,
    /// The IETF's draft 10: `RateLimit-Policy` and `RateLimit`, with an item for each limit.
    Draft10,
    /// No field at all.
    None,
}

impl HeaderMode {
    /// Every mode, in the order of declaration.
    pub const ALL: [Self; 4] = [Self::Legacy, Self::Draft6, Self::Draft10, Self::None];

    /// The name used in text, such as `draft-6`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Legacy => "legacy",
            Self::Draft6 => "draft-6",
            Self::Draft10 => "draft-10",
            Self::None => "none",
        }
    }

    /// Visits each field of the response to `decision`. Draft 10 quotes the `limiter`'s name.
    #[inline(always)]
    pub fn fields(
        self,
        limiter: &str,
        decision: &Decision,
        mut visit: impl FnMut(Field, FieldValue<'_>),
    ) {
        use FieldValue::{List, Number};

        let quota = decision.tightest();
        let retry_after = retry_after(decision);
        match self {
            Self::Legacy => {
                let reset_at = Duration::from_nanos(decision.at()) + quota.reset_after();
                visit(Field::XLimit, Number(quota.rate().count()));
                visit(Field::XRemaining, Number(quota.remaining()));
                visit(Field::XReset, Number(seconds(reset_at)));
            }
            Self::Draft6 => {
                // The draft wants a refusal's reset and Retry-After to name the same moment.
                let reset = retry_after.unwrap_or_else(|| seconds(quota.reset_after()));
                visit(Field::Limit, Number(quota.rate().count()));
                visit(Field::Remaining, Number(quota.remaining()));
                visit(Field::Reset, Number(reset));
                visit(Field::Policy, List(&fmt::from_fn(|f| write_draft_6_policy(f, decision))));
            }
            Self::Draft10 => {
                let policy = items(limiter, decision, |quota| {
                    [('q', quota.rate().count()), ('w', window_seconds(quota))]
                });
                let left = items(limiter, decision, |quota| {
                    let more = seconds(quota.more_after()).min(retry_after.unwrap_or(u64::MAX));
                    [('r', quota.remaining()), ('t', more)]
                });
                visit(Field::Policy, List(&policy));
                visit(Field::RateLimit, List(&left));
            }
            Self::None => return,
        }
        if let Some(seconds) = retry_after {
            visit(Field::RetryAfter, Number(seconds));
        }
    }
}

impl FromStr for HeaderMode {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let expected = "legacy, draft-6, draft-10 or none";
        let mode = Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(text.trim()));
        mode.ok_or_else(|| SettingError::new("header mode", text, expected))
    }
}

impl fmt::Display for HeaderMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A header field that some [`HeaderMode`] sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// `X-RateLimit-Limit`: the count of the limit with the least remaining.
    XLimit,
    /// `X-RateLimit-Remaining`: what is left of it.
    XRemaining,
    /// `X-RateLimit-Reset`: when it is whole again, in Unix seconds.
    XReset,
    /// `RateLimit-Limit`: the count of the limit with the least remaining.
    Limit,
    /// `RateLimit-Remaining`: what is left of it.
    Remaining,
    /// `RateLimit-Reset`: the seconds until it is whole again or, on a refusal, until a retry.
    Reset,
    /// `RateLimit-Policy`: the count and window of each limit.
    Policy,
    /// `RateLimit`: what is left of each limit, and the seconds until more comes.
    RateLimit,
    /// `Retry-After`: the seconds until a refused request would pass.
    RetryAfter,
}

impl Field {
    /// Every field, in the order of declaration.
    pub const ALL: [Self; 9] = [
        Self::XLimit,
        Self::XRemaining,
        Self::XReset,
        Self::Limit,
        Self::Remaining,
        Self::Reset,
        Self::Policy,
        Self::RateLimit,
        Self::RetryAfter,
    ];

    /// The field's usual name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::XLimit => "X-RateLimit-Limit",
            Self::XRemaining => "X-RateLimit-Remaining",
            Self::XReset => "X-RateLimit-Reset",
            Self::Limit => "RateLimit-Limit",
            Self::Remaining => "RateLimit-Remaining",
            Self::Reset => "RateLimit-Reset",
            Self::Policy => "RateLimit-Policy",
            Self::RateLimit => "RateLimit",
            Self::RetryAfter => "Retry-After",
        }
    }
}

/// The value of a [`Field`]. It displays as it is sent, in printable ASCII.
#[derive(Clone, Copy)]
pub enum FieldValue<'a> {
    /// A whole number.
    Number(u64),
    /// A structured list.
    List(&'a dyn fmt::Display),
}

impl fmt::Display for FieldValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::List(list) => list.fmt(f),
        }
    }
}

/// The draft forbids two items with one count, so only the longer window of such a pair is listed.
fn write_draft_6_policy(f: &mut fmt::Formatter<'_>, decision: &Decision) -> fmt::Result {
    let rates = || decision.quotas().map(|quota| (quota.rate().count(), window_seconds(quota)));
    let mut separator = "";
    for (index, (count, window)) in rates().enumerate() {
        let mut others = rates().enumerate();
        if !others.any(|(other, rate)| rate.0 == count && (rate.1, other) > (window, index)) {
            write!(f, "{separator}{count};w={window}")?;
            separator = ", ";
        }
    }
    Ok(())
}

/// A draft 10 list: `"api";q=10;w=60`, or `"api-1";..., "api-2";...` for several limits.
fn items(
    limiter: &str,
    decision: &Decision,
    parameters: impl Fn(&Quota) -> [(char, u64); 2],
) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, quota) in decision.quotas().enumerate() {
            f.write_str(if index == 0 { "\"" } else { ", \"" })?;
            for character in limiter.chars() {
                let plain = matches!(character, ' '..='~') && !matches!(character, '"' | '\\');
                f.write_char(if plain { character } else { '_' })?;
            }
            if decision.quotas().nth(1).is_some() {
                write!(f, "-{}", index + 1)?;
            }
            let [(a, a_value), (b, b_value)] = parameters(quota);
            write!(f, "\";{a}={a_value};{b}={b_value}")?;
        }
        Ok(())
    })
}

fn retry_after(decision: &Decision) -> Option<u64> {
    decision.wait().map(|wait| seconds(wait).max(1))
}

fn window_seconds(quota: &Quota) -> u64 {
    quota.rate().window().nanos().div_ceil(SECOND)
}

/// Rounds up, so that a client that waits this long is never early.
fn seconds(span: Duration) -> u64 {
    span.as_secs() + u64::from(span.subsec_nanos() > 0)
}
