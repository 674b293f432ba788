//! Rate limiting over HTTP: whom a request is charged to, and what its response says.
//!
//! The `http-core` feature has the pure parts. The `http` feature adds the tower layer.

mod address;
mod fields;
#[cfg(feature = "http")]
mod layer;
#[cfg(feature = "http")]
mod refusal;
#[cfg(feature = "http")]
mod rules;
#[cfg(feature = "http")]
mod service;

pub use address::{AddressError, AddressRule, ClientKey};
pub use fields::{Field, FieldValue, HeaderMode, status};
#[cfg(feature = "http")]
pub use {
    layer::RateLimitLayer,
    refusal::{KeyError, Refusal},
    service::{RateLimit, ResponseFuture},
};
