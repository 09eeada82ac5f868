# Builds the archives, the wheels and the npm tarball, and keeps them as artifacts of the run. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm, windows-2025, windows-11-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: llvm-tools
      - run: cargo xtask dist
      - name: Compile a shader with the archive
        run: |
          mkdir unpacked
          tar xf target/dist/*.tar.gz -C unpacked --strip-components=1
          unpacked/bin/glissa -V examples/lambert.frag -o lambert.spv
      - name: Make the wheel of the archive
        run: |
          pipx install wheel
          cargo xtask wheel target/dist/*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/glissa-*

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      # web/build-wasm.sh uses flags that a later Rust may change.
      - uses: dtolnay/rust-toolchain@1.96.0
        with:
          targets: wasm32-unknown-unknown
          components: rust-src
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: web
          create-args: -c conda-forge binaryen nodejs
      - shell: bash -el {0}
        working-directory: web
        run: npm ci && npm run build && npm test && npm run bundle && npm pack --workspace glissa
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: |
            web/*.tgz
            web/playground/dist
