use std::{fmt, sync::Arc};

use http::{HeaderName, Response, request::Parts};
use tower_layer::Layer;

use super::{
    Field, HeaderMode, RateLimit, Refusal,
    rules::{Choice, KeySource, Rules},
};
use crate::{AsyncLimiter, Decision, Key, SettingError};

/// A tower layer that answers 429 to clients over their limit.
///
/// By default each request costs 1, is charged to its peer's address, and gets the `legacy` fields.
/// A request that a leaky bucket queued is held back for its delay.
///
/// ```no_run
/// use std::net::SocketAddr;
/// use axum::{Router, routing::get};
/// use ratelab::{Limit, Limiter, http::RateLimitLayer};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let limit: Limit = "token-bucket:100/1m".parse()?;
/// let app = Router::new()
///     .route("/", get(async || "hello"))
///     .layer(RateLimitLayer::new(Limiter::new(limit)));
///
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
/// axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct RateLimitLayer(Rules);

impl RateLimitLayer {
    /// Limits every request with a [`Limiter`](crate::Limiter) or an [`AsyncLimiter`].
    pub fn new(limiter: impl Into<AsyncLimiter>) -> Self {
        Self(Rules::new(Choice::Always(limiter.into())))
    }

    /// Chooses a limiter for each request, by its plan or its route. `None` lets it pass uncounted.
    pub fn choosing(
        choose: impl Fn(&Parts) -> Option<AsyncLimiter> + Send + Sync + 'static,
    ) -> Self {
        Self(Rules::new(Choice::By(Arc::new(choose))))
    }

    /// Lets the requests for which `skip` holds, such as health checks, pass uncounted.
    pub fn skip_if(self, skip: impl Fn(&Parts) -> bool + Send + Sync + 'static) -> Self {
        Self(Rules { skip: Some(Arc::new(skip)), ..self.0 })
    }

    /// Believes the `X-Forwarded-For` of a network such as `10.0.0.0/8`, or of one address.
    pub fn trust_proxy(self, network: &str) -> Result<Self, SettingError> {
        Ok(Self(Rules { addresses: self.0.addresses.trust_proxy(network)?, ..self.0 }))
    }

    /// Takes IPv6 addresses that share their first `bits` as one client, in place of 56.
    pub fn with_ipv6_prefix(self, bits: u8) -> Result<Self, SettingError> {
        Ok(Self(Rules { addresses: self.0.addresses.with_ipv6_prefix(bits)?, ..self.0 }))
    }

    /// Charges each request to the value of a header. A request without exactly one gets a 400.
    ///
    /// Verify the value in an outer layer, or a client gets a new quota by making one up.
    pub fn key_by_header(self, name: HeaderName) -> Self {
        Self(Rules { key: KeySource::Header(name), ..self.0 })
    }

    /// Charges each request to the key that `key` finds. A request with none gets a 400.
    pub fn key_by<K: Key>(self, key: impl Fn(&Parts) -> Option<K> + Send + Sync + 'static) -> Self {
        let key = move |request: &Parts| key(request).map(|key| key.id().into_owned());
        Self(Rules { key: KeySource::By(Arc::new(key)), ..self.0 })
    }

    /// Gives each request its own cost.
    pub fn cost_by(self, cost: impl Fn(&Parts) -> u64 + Send + Sync + 'static) -> Self {
        Self(Rules { cost: Some(Arc::new(cost)), ..self.0 })
    }

    /// Chooses the family of fields that responses carry.
    pub fn with_headers(self, mode: HeaderMode) -> Self {
        Self(Rules { mode, ..self.0 })
    }

    /// Sends one of the mode's fields under another name.
    pub fn rename_field(mut self, field: Field, name: HeaderName) -> Self {
        self.0.names[field as usize] = Some(name);
        self
    }

    /// Leaves one of the mode's fields out.
    pub fn without_field(mut self, field: Field) -> Self {
        self.0.names[field as usize] = None;
        self
    }

    /// Makes your own response for a request that is turned away. The mode's fields are added to it.
    pub fn on_refusal(
        self,
        respond: impl Fn(&Parts, &Refusal) -> Response<String> + Send + Sync + 'static,
    ) -> Self {
        Self(Rules { respond: Some(Arc::new(respond)), ..self.0 })
    }

    /// Shows `observe` each decision, for metrics or logs.
    pub fn on_decision(self, observe: impl Fn(&Parts, &Decision) + Send + Sync + 'static) -> Self {
        Self(Rules { observe: Some(Arc::new(observe)), ..self.0 })
    }

    /// Counts as usual but refuses nothing, delays nothing and adds no field.
    ///
    /// What would have been refused is reported through `tracing` and [`on_decision`](Self::on_decision).
    pub fn dry_run(self) -> Self {
        Self(Rules { dry_run: true, ..self.0 })
    }
}

impl<S> Layer<S> for RateLimitLayer {
    type Service = RateLimit<S>;

    fn layer(&self, inner: S) -> RateLimit<S> {
        RateLimit::new(inner, Arc::new(self.0.clone()))
    }
}

impl fmt::Debug for RateLimitLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RateLimitLayer").field("headers", &self.0.mode).finish_non_exhaustive()
    }
}
