use std::{fmt, net::SocketAddr};

use axum::extract::{ConnectInfo, connect_info::MockConnectInfo};
use http::{HeaderName, HeaderValue, Response, StatusCode, header::CONTENT_TYPE, request::Parts};

use super::{AddressError, AddressRule, ClientKey, status};
use crate::{Decision, Verdict, store::StoreError};

/// Why the layer turned a request away. Displays as the body of the default response.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Refusal {
    /// The limiter refused it: 429.
    Limited(Decision),
    /// The store failed, and the choice for that was to refuse: 503.
    Unavailable(StoreError),
    /// There is nobody to charge it to: 400, or 500 if the fault is the server's.
    NoKey(KeyError),
}

impl Refusal {
    /// The status of the default response.
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Limited(decision) => StatusCode::from_u16(status(decision)).unwrap_or_default(),
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::NoKey(KeyError::NoPeerAddress) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::NoKey(_) => StatusCode::BAD_REQUEST,
        }
    }

    /// The default response, in plain text, before the rate-limit fields are added.
    pub fn response(&self) -> Response<String> {
        let mut response = Response::new(self.to_string());
        *response.status_mut() = self.status();
        let plain = const { HeaderValue::from_static("text/plain; charset=utf-8") };
        response.headers_mut().insert(CONTENT_TYPE, plain);
        response
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limited(decision) if matches!(decision.verdict(), Verdict::NeverFits { .. }) => {
                f.write_str("This request costs more than the rate limit ever allows")
            }
            Self::Limited(_) => f.write_str("Too many requests"),
            // The cause may name the store's address, which is not the client's business.
            Self::Unavailable(_) => f.write_str("The rate limiter is unavailable"),
            Self::NoKey(error) => write!(f, "The request cannot be rate limited: {error}"),
        }
    }
}

/// Why a request has no key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyError {
    /// The server did not pass the peer's address on.
    NoPeerAddress,
    /// A trusted proxy forwarded something other than an address.
    Forwarded(AddressError),
    /// This header is missing, empty, repeated or not UTF-8.
    Header(HeaderName),
    /// The closure found none.
    NotFound,
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPeerAddress => f.write_str(
                "the peer's address is unknown; \
                 serve the app with into_make_service_with_connect_info::<SocketAddr>()",
            ),
            Self::Forwarded(error) => write!(f, "in X-Forwarded-For, {error}"),
            Self::Header(name) => write!(f, "it needs exactly one {name} header, with text in it"),
            Self::NotFound => f.write_str("it does not say whose it is"),
        }
    }
}

impl std::error::Error for KeyError {}

impl AddressRule {
    /// The client of a request, whose peer is in axum's `ConnectInfo` or in a `SocketAddr` extension.
    #[inline(always)]
    pub fn client(&self, request: &Parts) -> Result<ClientKey, KeyError> {
        let extensions = &request.extensions;
        let peer = (extensions.get().map(|ConnectInfo(peer)| peer))
            .or_else(|| extensions.get::<SocketAddr>())
            .or_else(|| extensions.get().map(|MockConnectInfo(peer)| peer))
            .ok_or(KeyError::NoPeerAddress)?
            .ip();
        if !self.trusts(peer) {
            return Ok(self.key(peer));
        }
        let lines = request.headers.get_all(const { HeaderName::from_static("x-forwarded-for") });
        self.forwarded(peer, lines).map_err(KeyError::Forwarded)
    }
}
