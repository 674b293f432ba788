//! Replays an access log under any policy, to see whom it would have refused.
//!
//! | feature | adds |
//! |---|---|
//! | `replay-protocol` | the answers as plain data, and the nginx export |
//! | `replay` | reading logs and answering questions about them |
//! | `worker` | the same inside a web worker |
//! | `remote` | a page's handle on that worker, with no readers |
//!
//! ```
//! # #[cfg(feature = "replay")] {
//! use ratelab::replay::{Caps, protocol::Choices, read};
//!
//! let csv = "time,client\n1700000000.1,ada\n1700000000.2,ada\n1700000000.3,grace\n";
//! let (log, summary) = read(&[("log.csv", csv)], &Choices::default(), Caps::default(), |_| {})?;
//! assert_eq!((summary.requests, summary.clients), (3, 2));
//!
//! let policies = [ratelab::Policy::new("sliding-log:1/1s".parse()?)];
//! assert_eq!(log.replay(&policies).most_affected[0].client.name, "ada");
//! assert_eq!(log.find_limit(&policies, false, &[]).curves[0].spares_all, Some(2));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "replay")]
mod export;
#[cfg(feature = "replay")]
mod log;
#[cfg(feature = "replay")]
mod need;
mod nginx;
#[cfg(feature = "remote")]
mod outbox;
#[cfg(feature = "replay")]
mod outcome;
pub mod protocol;
#[cfg(feature = "replay")]
mod read;
#[cfg(feature = "remote")]
mod remote;
#[cfg(feature = "replay")]
mod search;
#[cfg(feature = "replay")]
mod session;
#[cfg(feature = "replay")]
mod top;
#[cfg(feature = "worker")]
pub mod worker;

pub use nginx::{NginxError, nginx_config};
#[cfg(feature = "remote")]
pub use remote::Remote;
#[cfg(feature = "replay")]
pub use {
    log::Log,
    read::{Caps, Source, read},
    session::Session,
};
