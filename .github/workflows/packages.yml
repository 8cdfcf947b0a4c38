name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: npm ci && node --test tests/api.test.mjs
        working-directory: node
      - uses: actions/upload-artifact@v4
        with:
          name: node-binary-${{ matrix.os }}
          path: node/dist/native/*.node
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --manifest-path py/Cargo.toml --out wheels
      - run: pip install wheels/*.whl && python examples/agent.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheels

  # The package picks its platform's binary when it is loaded, so one tarball carries them all.
  tarball:
    needs: build
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: actions/download-artifact@v4
        with:
          pattern: node-binary-*
          merge-multiple: true
          path: node/dist/native
      - run: npm ci --ignore-scripts && npm pack
        working-directory: node
      - uses: actions/upload-artifact@v4
        with:
          name: node-tarball
          path: node/*.tgz
