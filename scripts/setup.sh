# Installs what the tests and examples need. Source it from the root of the checkout.

CORTEX_M4=thumbv7em-none-eabihf
TOOLS="$PWD/target/tools"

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

# Where rustup cannot download a target, its standard library is built from source, under target/.
need_rust_target() {
  local target=$1 sysroot="$TOOLS/sysroot-$(rustc --version | cut -d' ' -f2)"
  if [ ! -d "$sysroot/lib/rustlib/$target" ]; then
    [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target" || build_sysroot "$target" "$sysroot"
  fi
  if [ -d "$sysroot/lib/rustlib/$target" ]; then
    export "CARGO_TARGET_$(echo "$target" | tr a-z- A-Z_)_RUSTFLAGS=--sysroot=$sysroot"
  fi
}

build_sysroot() {
  local target=$1 sysroot=$2 crates=std,panic_abort,test
  [[ $target != *-none-* ]] || crates=core
  [ -d "$sysroot/source" ] || micromamba create -qy -p "$sysroot/source" -c conda-forge --no-deps "rust-src=${sysroot##*-}"
  mkdir -p "$sysroot/empty/src"
  printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$sysroot/empty/Cargo.toml"
  echo '#![no_std]' >"$sysroot/empty/src/lib.rs"
  RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes __CARGO_TESTS_ONLY_SRC_ROOT="$sysroot/source/lib/rustlib/src/rust/library" \
    cargo build --release --quiet -Zbuild-std="$crates" --target "$target" --manifest-path "$sysroot/empty/Cargo.toml"
  mkdir -p "$sysroot/lib/rustlib/$target/lib"
  cp "$sysroot/empty/target/$target/release/deps/"*.{rlib,rmeta} "$sysroot/lib/rustlib/$target/lib/"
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
