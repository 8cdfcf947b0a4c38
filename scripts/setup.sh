# Installs what the tests and examples need. Source it from the root of the checkout.

CORTEX_M4=thumbv7em-none-eabihf
TOOLS="$PWD/target/tools"
# The newest Rust of which conda-forge has the library's source. A compiler can build only its own.
CROSS_RUST=1.96.0
CROSS="$TOOLS/rust-$CROSS_RUST"

# need_program PROGRAM PACKAGE...
need_program() {
  command -v "$1" >/dev/null || { apt_get update && apt_get install -y --no-install-recommends "${@:2}"; }
}

apt_get() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Please do the equivalent of: apt-get $*" >&2
    return 1
  fi
  local run=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$(id -u)" = 0 ] || run=(sudo "${run[@]}")
  "${run[@]}" "$@" >/dev/null
}

# After need_rust_target TARGET, `for_target COMMAND...` runs a command with a toolchain that has the target.
# That is your own, unless rustup cannot download the target. Then its standard library is built from source.
need_rust_target() {
  local target=$1
  TARGET_PATH=
  [ ! -d "$(rustc --print target-libdir --target "$target")" ] || return 0
  if [ ! -d "$CROSS/lib/rustlib/$target" ]; then
    rustup target add "$target" && return
    build_standard_library "$target"
  fi
  TARGET_PATH=$CROSS/bin:
}

for_target() { PATH="$TARGET_PATH$PATH" "$@"; }

build_standard_library() {
  local target=$1 crates=std,panic_abort,test
  [[ $target != *-none-* ]] || crates=core
  echo "Building the standard library for $target, with Rust $CROSS_RUST from conda-forge." >&2
  [ -d "$CROSS/bin" ] ||
    micromamba create -qy -p "$CROSS" -c conda-forge --no-deps {rust,rust-src,"rust-std-$(rustc --print host-tuple)"}="$CROSS_RUST"
  mkdir -p "$CROSS/empty/src"
  printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$CROSS/empty/Cargo.toml"
  echo '#![no_std]' >"$CROSS/empty/src/lib.rs"
  PATH="$CROSS/bin:$PATH" RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes cargo build --release --quiet -Zbuild-std="$crates" \
    --target "$target" --manifest-path "$CROSS/empty/Cargo.toml" --target-dir "$CROSS/empty/target"
  mkdir -p "$CROSS/lib/rustlib/$target/lib"
  cp "$CROSS/empty/target/$target/release/deps/"*.{rlib,rmeta} "$CROSS/lib/rustlib/$target/lib/"
}

# need_emulator PROGRAM PACKAGE
# Debian's QEMU can conflict with packages that are installed, so it is unpacked under target/ and nothing is removed.
need_emulator() {
  local program=$1 package=$2 home="$TOOLS/$2"
  export PATH="$PATH:$TOOLS/bin"
  command -v "$program" >/dev/null && return
  apt_get update
  mkdir -p "$home" "$TOOLS/bin"
  (
    cd "$home"
    apt-get install -s --no-install-recommends "$package" | awk '$1 == "Inst" { print $2 }' | xargs apt-get -qq -o APT::Sandbox::User="$(id -un)" download
    for archive in *.deb; do dpkg -x "$archive" . && rm "$archive"; done
  )
  local libraries
  libraries=$(find "$home" -type d -name '*-linux-gnu' -printf '%p:')
  printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "${libraries%:}" "$home/usr/bin/$program" >"$TOOLS/bin/$program"
  chmod +x "$TOOLS/bin/$program"
}

# Activates a Python environment under target/ that has the linters and the SDKs.
need_python_tools() {
  need_program python3 python3
  python3 -c 'import ensurepip' 2>/dev/null || { apt_get update && apt_get install -y python3-venv; }
  [ -x "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"
  source "$TOOLS/python/bin/activate"
  pip install --quiet --disable-pip-version-check -r py/tests/requirements.txt
}

need_node_tools() {
  need_program npm npm
  npm ci --prefix node --ignore-scripts --silent
  export PATH="$PWD/node/node_modules/.bin:$PATH"
}

# need_cargo_tool CRATE VERSION
need_cargo_tool() {
  export PATH="$TOOLS/bin:$PATH"
  [ -x "$TOOLS/bin/$1" ] || cargo install --locked --quiet --debug --root "$TOOLS" --version "^$2" "$1"
}

# The firmware's driver and the C tests' helper. With the tests' own choice of packages, no dependency is built again.
build_beside_tests() {
  cargo build --locked --quiet --workspace --exclude groundgate-oracles --bin groundgate-driver --example c-script
}
