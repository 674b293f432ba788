//! Where keys' states are kept.

pub mod first_pass;
