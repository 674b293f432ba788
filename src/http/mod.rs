//! Rate limiting over HTTP: whom a request is charged to, and what its response says.

mod address;
mod fields;

pub use address::{AddressError, AddressRule, ClientKey};
pub use fields::{Field, FieldValue, HeaderMode, status};
