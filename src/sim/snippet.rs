use super::Settings;
use crate::{Algorithm, Limit, http::HeaderMode, store::MAX_SHARED_LOG};

/// A Rust program that serves HTTP under exactly the policy of `algorithm`'s lane.
///
/// Servers that count together get Redis, which is atomic and has the first pass.
pub fn snippet(settings: &Settings, algorithm: Algorithm) -> String {
    let policy = settings.policy(algorithm);
    let (first, others) = (policy.limits()[0], &policy.limits()[1..]);
    let mut built = format!("Policy::new(\"{first}\".parse()?)");
    for limit in others {
        built += &format!("\n        .and(\"{limit}\".parse()?)?");
    }
    if let Some(ban) = policy.ban() {
        built += &format!("\n        .with_ban(\"{ban}\".parse()?)");
    }

    let (features, import, store, sharing) = match settings.has_store() {
        true => (
            "\"http\" and \"redis\"",
            ", store::RedisStore",
            "\n    let store = RedisStore::open(\"redis://127.0.0.1\")?;",
            format!(".shared(\"{}\", store)?", settings.limiter_name()),
        ),
        false => ("\"http\"", "", "", String::new()),
    };
    let headers = match settings.headers {
        HeaderMode::Legacy => String::new(),
        mode => format!(".with_headers(\"{mode}\".parse()?)"),
    };
    let is_too_long = |limit: &Limit| limit.count() > MAX_SHARED_LOG;
    let mut warning = String::new();
    if settings.has_store()
        && algorithm == Algorithm::SlidingLog
        && policy.limits().iter().any(is_too_long)
    {
        warning = format!(
            "// A shared log travels whole, so `shared` refuses a count over {MAX_SHARED_LOG}.\n"
        );
    }
    format!(
        r#"{warning}// Needs axum, tokio with "full", and ratelab with {features}.
use axum::{{Router, routing::get}};
use ratelab::{{Limiter, Policy, SettingError, http::RateLimitLayer{import}}};
use std::{{error::Error, net::SocketAddr}};

pub fn policy() -> Result<Policy, SettingError> {{
    Ok({built})
}}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {{{store}
    let limiter = Limiter::new(policy()?){sharing};
    let app = Router::new()
        .route("/", get(async || "hello"))
        .layer(RateLimitLayer::new(limiter){headers});

    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).await?;
    Ok(())
}}
"#
    )
}
