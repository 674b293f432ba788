//! A rate-limited web server, in memory or on Redis.
//!
//! ```text
//! cargo run --example server -- --limit sliding-log:10/1s --ban 5/1h
//! curl -i http://127.0.0.1:3000/
//! ```

use std::{error::Error, io::IsTerminal, net::SocketAddr, process::ExitCode};

use axum::{Router, routing::get};
use clap::{Parser, ValueEnum};
use ratelab::{
    AsyncLimiter, Ban, Limit, Limiter, Outage, Period, Policy, SettingError, Sharing,
    http::{HeaderMode, RateLimitLayer},
    store::RedisStore,
};
use tokio::net::TcpListener;

/// Answers `GET /` within a rate limit, and `GET /health` always.
#[derive(Parser)]
struct Options {
    /// The address to serve on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: SocketAddr,
    /// A limit on each client; repeat it to stack limits
    #[arg(long, default_value = "token-bucket:10/1s")]
    limit: Vec<Limit>,
    /// Bans a client that is refused too often: 5/1h bans for an hour at the fifth refusal
    #[arg(long)]
    ban: Option<Ban>,
    /// Shares the count through this Redis
    #[arg(long, value_name = "URL")]
    redis: Option<String>,
    /// Shares the count through the Redis Cluster of this node; repeatable
    #[arg(long, value_name = "URL", conflicts_with = "redis")]
    redis_cluster: Vec<String>,
    /// How long Redis may take to answer [default: 250ms]
    #[arg(long)]
    deadline: Option<Period>,
    /// What requests get while Redis is down
    #[arg(long, default_value = "local")]
    outage: OnOutage,
    /// Believes X-Forwarded-For from this network; repeatable
    #[arg(long, value_name = "CIDR")]
    trust_proxy: Vec<String>,
    /// legacy, draft-6, draft-10 or none
    #[arg(long, value_name = "MODE", default_value_t)]
    headers: HeaderMode,
    /// Logs what would be refused, and refuses nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnOutage {
    Local,
    Allow,
    Refuse,
}

#[tokio::main]
async fn main() -> ExitCode {
    let colour = std::io::stderr().is_terminal();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(colour).init();
    match serve(Options::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(options: Options) -> Result<(), Box<dyn Error>> {
    let mut layer = RateLimitLayer::new(limiter(&options)?)
        .with_headers(options.headers)
        .skip_if(|request| request.uri.path() == "/health");
    for network in &options.trust_proxy {
        layer = layer.trust_proxy(network)?;
    }
    if options.dry_run {
        layer = layer.dry_run();
    }
    let app = Router::new()
        .route("/", get(async || "Hello\n"))
        .route("/health", get(async || "OK\n"))
        .layer(layer);

    let address = options.listen;
    let listener = TcpListener::bind(address).await;
    let listener = listener.map_err(|error| format!("cannot listen on {address}: {error}"))?;
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).await?)
}

fn limiter(options: &Options) -> Result<AsyncLimiter, SettingError> {
    let mut policy = Policy::new(options.limit[0]);
    for &limit in &options.limit[1..] {
        policy = policy.and(limit)?;
    }
    if let Some(ban) = options.ban {
        policy = policy.with_ban(ban);
    }
    let store = match (&options.redis, options.redis_cluster.as_slice()) {
        (None, []) => return Ok(Limiter::new(policy).named("api")?.into()),
        (None, nodes) => RedisStore::open_cluster(nodes)?,
        (Some(url), _) => RedisStore::open(url)?,
    };
    let mut sharing = Sharing::new().on_outage(match options.outage {
        OnOutage::Local => Outage::Local,
        OnOutage::Allow => Outage::Allow,
        OnOutage::Refuse => Outage::Refuse,
    });
    if let Some(deadline) = options.deadline {
        sharing = sharing.with_deadline(deadline)?;
    }
    Limiter::new(policy).shared_with("api", store, sharing)
}
