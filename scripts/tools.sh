# shellcheck shell=bash
# Finds or installs the tools that `dev` needs. What is on the machine comes first. What is added
# goes into .tools, but for rustup's wasm32 target and Debian's packages, which are announced.

readonly TOOLS=$PWD/.tools
readonly CONDA_RUST=1.96.0
export PATH=$TOOLS/bin:$PATH:/usr/sbin:$TOOLS/conda/bin:$TOOLS/python/bin

has() { command -v "$1" >/dev/null; }

give_up() {
    echo "dev: $*" >&2
    exit 1
}

first_of() {
    local name
    for name; do command -v "$name" && return; done
    return 1
}

# conda PREFIX PACKAGE...: fails if the machine has no conda.
conda_install() {
    local conda action=create
    conda=$(first_of micromamba mamba conda) || return 1
    [[ -d $1/conda-meta ]] && action=install
    echo "dev: installing ${*:2} into ${1#"$PWD"/}" >&2
    "$conda" "$action" --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

apt_install() {
    has apt-get || return 1
    local as_root=(env)
    ((EUID == 0)) || as_root=(sudo)
    echo "dev: installing $* with apt-get" >&2
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

cargo_install() {
    echo "dev: building $1 into .tools, which takes a few minutes" >&2
    cargo install --locked --force --root "$TOOLS" "$@"
}

# need COMMAND DEBIAN_PACKAGE [CONDA_PACKAGE]
need() {
    has "$1" || { [[ -n ${3:-} ]] && conda_install "$TOOLS/conda" "$3"; } || apt_install "$2" ||
        give_up "$1 is missing, and could not be installed. Put it on the PATH and try again."
}

need_rust_tool() { has "$1" || conda_install "$TOOLS/conda" "$1" || cargo_install "$1"; }

# Runs a command with a Rust that has the wasm32 target: the machine's, or else conda's.
with_wasm() { PATH=$TOOLS/rust/bin:$PATH "$@"; }

need_wasm_target() {
    has cargo || give_up "Rust is missing. Install it from https://rustup.rs and try again."
    [[ -d $(with_wasm rustc --print target-libdir --target wasm32-unknown-unknown) ]] ||
        conda_install "$TOOLS/rust" "rust=$CONDA_RUST" "rust-std-wasm32-unknown-unknown=$CONDA_RUST" ||
        { has rustup && rustup target add wasm32-unknown-unknown; } ||
        give_up "Rust's wasm32-unknown-unknown target is missing, and neither rustup nor conda could add it."
}

need_page_tools() {
    need_wasm_target
    need_rust_tool trunk
    # Without conda, Trunk fetches wasm-opt by itself.
    has wasm-opt || conda_install "$TOOLS/conda" binaryen || true
    local version
    version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/.*"\(.*\)"/\1/p;}' Cargo.lock)
    [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version"* ]] ||
        cargo_install wasm-bindgen-cli --version "$version"
}

need_wasm_test_tools() {
    need_page_tools
    need_rust_tool wasm-pack
    need chromedriver chromium-driver
}

need_servers() {
    need redis-server redis-server redis-server
    need nginx nginx-light nginx
    need openssl openssl openssl
}

need_node() {
    need npm npm nodejs
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_browser_tools() {
    need_node
    local mac="/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
    CHROME=$(first_of ${CHROME:+"$CHROME"} google-chrome chromium chromium-browser "$mac") ||
        { need chromium chromium && CHROME=$(command -v chromium); }
    export CHROME
}

need_firefox() {
    FIREFOX=$(first_of ${FIREFOX:+"$FIREFOX"} firefox firefox-esr) ||
        { need firefox-esr firefox-esr && FIREFOX=$(command -v firefox-esr); }
    export FIREFOX
}

need_lint_tools() {
    need_node
    need shellcheck shellcheck shellcheck
    if [[ ! -x $TOOLS/python/bin/mypy ]]; then
        python3 -m venv "$TOOLS/python"
        "$TOOLS/python/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0 limits==5.8.0
    fi
    PATH=$TOOLS/python/bin:$PATH
}
