//! Replays an access log under any policy, to see whom it would have refused.

mod nginx;
#[cfg(feature = "remote")]
mod outbox;
pub mod protocol;
#[cfg(feature = "remote")]
mod remote;

pub use nginx::{NginxError, nginx_config};
#[cfg(feature = "remote")]
pub use remote::Remote;
