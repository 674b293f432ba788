//! The [`Store`] on Redis 5 or later, or Valkey.

mod batch;
mod link;

use std::{
    fmt,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use batch::Batcher;
use link::{Cluster, GIVE_UP_AFTER, Given, Single};
use redis::{
    Client, ConnectionInfo, IntoConnectionInfo, aio::ConnectionLike, cluster::ClusterClient,
    io::tcp::TcpSettings,
};

use super::{Snapshot, Store, StoreError, Swap, Swapped};
use crate::SettingError;

/// Records in Redis, one string for each client, each with an expiry.
///
/// It connects when first used, so a service starts while Redis is down. Clones share a connection.
///
/// ```
/// use ratelab::{Limit, Limiter, store::RedisStore};
///
/// let store = RedisStore::open("redis://127.0.0.1:6379")?;
/// let limiter = Limiter::new("100/1m".parse::<Limit>()?).shared("api", store)?;
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone)]
pub struct RedisStore {
    batcher: Arc<Batcher>,
    prefix: Arc<str>,
}

impl RedisStore {
    /// One server, at a `redis://` or `unix://` URL, or at `rediss://` with the `redis-tls` feature.
    pub fn open(url: &str) -> Result<Self, SettingError> {
        let client = Client::open(parse_url(url)?).map_err(|_| invalid_url(url))?;
        Ok(Self::from_client(client))
    }

    /// A Redis Cluster, from the URLs of one or more of its nodes.
    pub fn open_cluster(
        urls: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, SettingError> {
        let nodes: Vec<_> =
            urls.into_iter().map(|url| parse_url(url.as_ref())).collect::<Result<_, _>>()?;
        let builder = ClusterClient::builder(nodes).tcp_settings(no_delay());
        // Enough to follow a slot that is moving. The default is to resend 16 times, for minutes.
        let client =
            builder.retries(3).response_timeout(GIVE_UP_AFTER).build().map_err(|error| {
                let expected = "one or more nodes, alike in their credentials and their use of TLS";
                SettingError::new("Redis Cluster", error, expected)
            })?;
        Ok(Self::new(Batcher::new(Cluster::new(client), false)))
    }

    /// One server, through a client that you have set up, for instance with your own certificates.
    pub fn from_client(client: Client) -> Self {
        Self::new(Batcher::new(Single::new(client), true))
    }

    /// Your own connection, such as a `ConnectionManager` or a `ClusterConnection`.
    ///
    /// Reconnecting is up to it.
    pub fn from_connection(
        connection: impl ConnectionLike + Clone + Send + Sync + 'static,
    ) -> Self {
        Self::new(Batcher::new(Given(connection), true))
    }

    /// Starts every key with `prefix`, in place of `rl:`.
    #[must_use]
    pub fn with_prefix(self, prefix: &str) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Sends each key by itself, as a proxy that shards by a script's first key requires.
    #[must_use]
    pub fn without_batching(self) -> Self {
        self.batcher.batches.store(false, Relaxed);
        self
    }

    fn new(batcher: Arc<Batcher>) -> Self {
        Self { batcher, prefix: "rl:".into() }
    }
}

impl Store for RedisStore {
    async fn load(&self, key: &str) -> Result<Snapshot, StoreError> {
        let read = Swap { expected: None, record: &[], keep_for: Duration::ZERO, claim: None };
        match self.swap(key, read).await? {
            Swapped::Conflict(snapshot) => Ok(snapshot),
            Swapped::Done { .. } => Err(StoreError::new("Redis answered a read as a write")),
        }
    }

    async fn swap(&self, key: &str, swap: Swap<'_>) -> Result<Swapped, StoreError> {
        self.batcher.swap(&self.prefix, key, swap).await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        let mut command = redis::cmd("DEL");
        command.arg([&self.prefix, key].concat());
        self.batcher.send(&command).await.map(drop).map_err(StoreError::new)
    }
}

impl fmt::Debug for RedisStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStore").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}

fn parse_url(url: &str) -> Result<ConnectionInfo, SettingError> {
    let info = url.trim().into_connection_info().map_err(|_| invalid_url(url))?;
    // rustls panics if a program has two providers compiled in and has chosen neither.
    #[cfg(feature = "redis-tls")]
    #[allow(deprecated, reason = "ring builds in seconds, and a program's own choice comes first")]
    if matches!(info.addr(), redis::ConnectionAddr::TcpTls { .. }) {
        _ = rustls::crypto::ring::default_provider().install_default();
    }
    Ok(info.set_tcp_settings(no_delay()))
}

/// Errors end up in logs, so this leaves out wherever a password may stand.
fn invalid_url(url: &str) -> SettingError {
    let shown = url.rsplit_once('@').map_or(url.to_owned(), |(_, host)| format!("***@{host}"));
    let expected = "redis://[user:password@]host[:port][/db], unix:///path, \
                    or rediss://... with the redis-tls feature";
    SettingError::new("Redis URL", shown.split('?').next().unwrap_or_default(), expected)
}

/// The crate leaves Nagle's algorithm on, which holds one batch back until another is acknowledged.
fn no_delay() -> TcpSettings {
    TcpSettings::default().set_nodelay(true)
}
