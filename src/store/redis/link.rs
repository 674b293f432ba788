//! The connection to Redis, made when it is first needed and again when it is lost.

use std::time::Duration;

use redis::{
    AsyncConnectionConfig, Client, Cmd, RedisError, RedisFuture, RedisResult, Value,
    aio::{ConnectionLike, MultiplexedConnection},
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
};
use tokio::sync::{Mutex, OnceCell};

/// How long a command may take before its connection is given up. Deadlines are the limiter's.
pub(super) const GIVE_UP_AFTER: Duration = Duration::from_secs(5);

pub(super) trait Link: Send + Sync {
    fn send<'a>(&'a self, command: &'a Cmd) -> RedisFuture<'a, Value>;
}

/// One server.
///
/// The crate's `ConnectionManager` keeps a connection that times out, or whose server has become a
/// replica, and never retries a connection that Redis turned away. This lets go after any error.
pub(super) struct Single {
    client: Client,
    /// How many connections have been made, and the last if it is still good.
    connection: Mutex<(u64, Option<MultiplexedConnection>)>,
}

impl Single {
    pub(super) fn new(client: Client) -> Self {
        Self { client, connection: Mutex::default() }
    }

    async fn connection(&self) -> RedisResult<(u64, MultiplexedConnection)> {
        let (made, last) = &mut *self.connection.lock().await;
        if let Some(connection) = last {
            return Ok((*made, connection.clone()));
        }
        let config = AsyncConnectionConfig::new().set_response_timeout(Some(GIVE_UP_AFTER));
        let connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        *made += 1;
        Ok((*made, last.insert(connection).clone()))
    }
}

impl Link for Single {
    fn send<'a>(&'a self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        Box::pin(async move {
            let (used, mut connection) = self.connection().await?;
            let answer = command.query_async(&mut connection).await;
            if answer.as_ref().is_err_and(|error| !is_routine(error)) {
                let (made, last) = &mut *self.connection.lock().await;
                last.take_if(|_| *made == used);
            }
            answer
        })
    }
}

fn is_routine(error: &RedisError) -> bool {
    matches!(error.code(), Some("NOSCRIPT" | "CROSSSLOT" | "OOM"))
}

/// A cluster, whose connection follows its nodes by itself once it is made.
pub(super) struct Cluster {
    client: ClusterClient,
    connection: OnceCell<ClusterConnection>,
}

impl Cluster {
    pub(super) fn new(client: ClusterClient) -> Self {
        Self { client, connection: OnceCell::new() }
    }
}

impl Link for Cluster {
    fn send<'a>(&'a self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        Box::pin(async move {
            let connect = || self.client.get_async_connection();
            command.query_async(&mut self.connection.get_or_try_init(connect).await?.clone()).await
        })
    }
}

/// The user's own connection.
pub(super) struct Given<C>(pub(super) C);

impl<C: ConnectionLike + Clone + Send + Sync> Link for Given<C> {
    fn send<'a>(&'a self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        Box::pin(async move { command.query_async(&mut self.0.clone()).await })
    }
}
