#!/bin/sh
# Builds glissa/dist/glissa.wasm. It needs Rust's wasm32-unknown-unknown target and Binaryen's wasm-opt.
set -eu
cd "$(dirname "$0")"
target=${CARGO_TARGET_DIR:-../target}

cargo rustc --quiet --package glissa-wasm --profile wasm --target wasm32-unknown-unknown --crate-type cdylib \
    -- -C link-arg=-zstack-size=4194304
mkdir -p glissa/dist
# In the order of their names, the copies of a generic function lie together, and compress better. So do functions that
# are not inlined.
wasm-opt -Oz --one-caller-inline-max-function-size=20 --reorder-functions-by-name --strip-debug \
    --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
    "$target/wasm32-unknown-unknown/wasm/glissa_wasm.wasm" -o glissa/dist/glissa.wasm
