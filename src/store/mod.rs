//! Where keys' states are kept: in this process, or in a store that several servers share.

#[cfg(feature = "shared")]
pub mod conformance;
#[cfg(feature = "shared")]
mod contract;
#[cfg(any(feature = "shared", feature = "sim"))]
pub(crate) mod first_pass;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod memory;
#[cfg(feature = "shared")]
pub(crate) mod record;
#[cfg(feature = "redis")]
mod redis;

#[cfg(feature = "shared")]
pub use contract::{Snapshot, Store, StoreError, Swap, Swapped};
#[cfg(not(target_arch = "wasm32"))]
pub use memory::Usage;

#[cfg(feature = "redis")]
pub use self::redis::RedisStore;

#[cfg(any(feature = "shared", feature = "sim"))]
pub(crate) const MAX_SHARED_LOG: u64 = 10_000;
