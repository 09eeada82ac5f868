#!/bin/sh
# Builds glissa.wasm and engine.wasm, in glissa/dist. It needs Rust 1.96 with rust-src, and Binaryen's wasm-opt.
set -eu
cd "$(dirname "$0")"
target=${CARGO_TARGET_DIR:-../target}

build() { # FILE CARGO_FLAG...
    file=$1
    shift
    # A panic in this module has nowhere to print, and JavaScript sees only a trap. So the standard library is built again,
    # for size and with panics that trap at once. That leaves out every panic's message and place, and saves 55 kB with gzip.
    # These flags are not stable yet: RUSTC_BOOTSTRAP allows them, and CI and the release name the version of Rust.
    RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zunstable-options -Cpanic=immediate-abort' \
        cargo rustc --quiet -Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size \
        --package glissa-wasm --profile wasm --target wasm32-unknown-unknown --crate-type cdylib "$@" \
        -- -C link-arg=-zstack-size=4194304
    mkdir -p glissa/dist
    # In the order of their names, the copies of a generic function lie together, and compress better. So do functions that
    # are not inlined.
    wasm-opt -Oz --one-caller-inline-max-function-size=20 --reorder-functions-by-name --strip-debug \
        --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
        "$target/wasm32-unknown-unknown/wasm/glissa_wasm.wasm" -o "glissa/dist/$file"
}

build glissa.wasm
build engine.wasm --no-default-features
