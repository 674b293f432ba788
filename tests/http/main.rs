//! Header fields, client keys, the layer, and real `examples/server` processes.

#![cfg(not(target_arch = "wasm32"))]

mod addresses;
mod fields;
#[path = "../support/garble.rs"]
mod garble;
mod layer;
#[path = "../support/logs.rs"]
mod logs;
#[path = "../support/redis.rs"]
mod server;
mod servers;
