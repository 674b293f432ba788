//! Five rate-limiting algorithms, exact to the nanosecond.
//!
//! A `Limiter` enforces a limit on each client:
//!
//! ```
//! # #[cfg(not(target_arch = "wasm32"))] {
//! let limit: ratelab::Limit = "token-bucket:100/1m".parse()?;
//! let limiter = ratelab::Limiter::new(limit);
//! assert!(limiter.check("alice").is_allowed());
//! # }
//! # Ok::<(), ratelab::SettingError>(())
//! ```
//!
//! The `redis` feature shares its counts between servers, and `http` makes a tower layer of it.
//!
//! A [`Limit`] is an [`Algorithm`] and a [`Rate`]. A [`Policy`] stacks limits and adds a [`Ban`].
//! Deciding is a pure function of the policy, a key's state, the time and the cost: it reads no
//! clock and uses no floats, so the same requests always get the same answers.

pub mod algorithm;
#[cfg(not(target_arch = "wasm32"))]
mod clock;
#[cfg(feature = "http-core")]
pub mod http;
mod key;
#[cfg(not(target_arch = "wasm32"))]
mod limiter;
pub mod policy;
#[cfg(feature = "replay-protocol")]
pub mod replay;
pub mod setting;
#[cfg(feature = "sim")]
pub mod sim;
pub mod store;
#[cfg(feature = "ui")]
pub mod ui;

#[cfg(not(target_arch = "wasm32"))]
pub use clock::ManualClock;
pub use key::{Key, KeyId};
#[cfg(not(target_arch = "wasm32"))]
pub use limiter::Limiter;
#[cfg(feature = "shared")]
pub use limiter::{AsyncLimiter, Outage, Sharing};
pub use policy::{Decision, Policy, Quota, Verdict};
pub use setting::{Algorithm, Ban, Limit, Period, Rate, SettingError};

/// A time or a span in nanoseconds. Windows are aligned to zero, the Unix epoch in a service.
pub type Nanos = u64;

/// Compiles and runs the manual's examples.
#[cfg(all(doctest, feature = "http", feature = "redis"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/stores.md")]
#[doc = include_str!("../docs/middleware.md")]
struct Manual;
