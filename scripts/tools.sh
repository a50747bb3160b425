# Source this in the project's root. Its functions install what is missing, and say so.

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "error: please install what Debian calls: $*" >&2
        exit 1
    fi
    echo "Installing $*" >&2
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

# Each argument is PROGRAM:PACKAGE.
need() {
    missing=
    for pair in "$@"; do
        command -v "${pair%%:*}" >/dev/null || missing="$missing ${pair#*:}"
    done
    [ -z "$missing" ] || install_packages $missing
}

need_rust() {
    PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    if ! command -v cargo >/dev/null; then
        echo "error: eggcn needs Rust 1.95 or later; see https://rustup.rs" >&2
        exit 1
    fi
    need cc:build-essential
}

need_solver() {
    python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
    . scripts/z3.sh
}

need_radv() {
    need python3:python3 glslangValidator:glslang-tools spirv-cross:spirv-cross
    ls /usr/share/vulkan/icd.d/radeon_icd*.json >/dev/null 2>&1 || install_packages mesa-vulkan-drivers
}

# Each argument is a pinned PyPI package, which goes under target/.
need_python_tools() {
    export PYTHONPATH="$PWD/target/python" PATH="$PWD/target/python/bin:$PATH"
    if [ ! -d target/python ]; then
        echo "Installing $* into target/python" >&2
        python3 -m pip install --quiet --target target/python "$@"
    fi
}
