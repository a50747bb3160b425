# Source this in the project's root before building with `--features smt`.
# It installs z3's own wheel under target/, because distributions ship a z3 too old for the crate.

z3_version=5.5.0
z3_home="$PWD/target/z3-$z3_version"
if [ ! -d "$z3_home/z3/lib" ]; then
    echo "Installing z3 $z3_version into $z3_home" >&2
    python3 -m pip install --quiet --no-deps --only-binary :all: --target "$z3_home" \
        "z3-solver==$z3_version.0"
fi
export Z3_NO_PKG_CONFIG=1 Z3_LIBRARY_PATH_OVERRIDE="$z3_home/z3/lib" Z3_SYS_Z3_VERSION="$z3_version"
