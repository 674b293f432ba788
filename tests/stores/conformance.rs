use ratelab::store::conformance;

use crate::{
    server::RedisServer,
    simulated::{Fault, Simulated},
    sqlite::SqliteStore,
};

#[tokio::test(flavor = "multi_thread")]
async fn redis_conforms() {
    let redis = RedisServer::start();
    conformance::run(redis.store()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sqlite_example_conforms() {
    let folder = tempfile::tempdir().unwrap();
    conformance::run(SqliteStore::open(folder.path().join("limits.db")).unwrap()).await;
}

async fn run_with(fault: Option<Fault>) {
    let store = Simulated::new();
    store.server().fault = fault;
    conformance::run(store).await;
}

#[tokio::test(start_paused = true)]
async fn the_simulated_store_conforms_with_or_without_claims() {
    run_with(None).await;
    run_with(Some(Fault::IgnoresClaims)).await;
}

#[tokio::test(start_paused = true)]
#[should_panic = "a swap must be atomic"]
async fn the_suite_catches_a_swap_that_is_not_atomic() {
    run_with(Some(Fault::NotAtomic)).await;
}

#[tokio::test(start_paused = true)]
#[should_panic = "an expired record must be absent"]
async fn the_suite_catches_a_record_that_never_expires() {
    run_with(Some(Fault::NeverExpires)).await;
}
