//! The connection to Redis, made when it is first needed and again when it is lost.

use std::time::{Duration, Instant};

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
    /// The last connection, if it is still good, and when it was made.
    connection: Mutex<Option<(Instant, MultiplexedConnection)>>,
}

impl Single {
    pub(super) fn new(client: Client) -> Self {
        Self { client, connection: Mutex::default() }
    }

    async fn connection(&self) -> RedisResult<(Instant, MultiplexedConnection)> {
        let last = &mut *self.connection.lock().await;
        if let Some(connection) = last {
            return Ok(connection.clone());
        }
        let config = AsyncConnectionConfig::new().set_response_timeout(Some(GIVE_UP_AFTER));
        let connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        Ok(last.insert((Instant::now(), connection)).clone())
    }
}

impl Link for Single {
    fn send<'a>(&'a self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        Box::pin(async move {
            let (made_at, mut connection) = self.connection().await?;
            let answer = command.query_async(&mut connection).await;
            if answer.as_ref().is_err_and(|error| calls_for_another(error, made_at)) {
                self.connection.lock().await.take_if(|(last, _)| *last == made_at);
            }
            answer
        })
    }
}

/// Whether a new connection might do better than one made at `made_at`.
fn calls_for_another(error: &RedisError, made_at: Instant) -> bool {
    match error.code() {
        None => true,
        Some("NOSCRIPT" | "CROSSSLOT" | "OOM") => false,
        // A server that keeps saying no, as a replica does, must not get a connection per request.
        Some(_) => made_at.elapsed() >= Duration::from_millis(250),
    }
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
