#!/bin/sh
# Builds and runs a crate outside the checkout that depends on the last commit by git URL,
# and checks that none of the library's features brings in the page's crates.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT
cd "$crate"
export CARGO_TARGET_DIR="$crate/target"

cargo init --quiet --vcs none --name service
cargo add --quiet ratelab --git "file://$checkout"
cat >src/main.rs <<'RUST'
fn main() -> Result<(), ratelab::SettingError> {
    let limit: ratelab::Limit = "token-bucket:1/1h".parse()?;
    let limiter = ratelab::Limiter::new(limit);
    assert!(limiter.check(&"alice").is_allowed());
    assert!(!limiter.check(&"alice").is_allowed());
    Ok(())
}
RUST
cargo run --quiet

cargo add --quiet ratelab --git "file://$checkout" --features http,redis-tls
cargo tree --prefix none >tree.txt
if grep -E '^(leptos|plotters)' tree.txt; then
    echo "error: the library depends on the page's crates" >&2
    exit 1
fi
echo "ok: a service builds against the git URL, with no Leptos or plotters"
