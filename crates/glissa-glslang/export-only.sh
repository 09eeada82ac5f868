#!/bin/sh
# Makes a static library whose only global symbols are those of the C interface: export-only.sh FROM TO PATTERN...
# Cargo's has those of Rust's runtime too, which clash with the copy in any other static library of Rust's.
set -eu
from=$1 to=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
printf '%s\n' "$@" >"$scratch/patterns"

# Symbols can be hidden only within one object, so all objects are joined first.
if [ "${SYSTEM:-$(uname)}" = Darwin ]; then
    sed 's/^/_/' "$scratch/patterns" >"$scratch/exports"
    "${CC:-cc}" -r -nostdlib -Wl,-force_load,"$from" -Wl,-exported_symbols_list,"$scratch/exports" -o "$scratch/glissa.o"
else
    "${LD:-ld}" -r --whole-archive "$from" -o "$scratch/glissa.o"
    # A linker keeps one of the groups that share a name, and would leave the other library without its section.
    "${OBJCOPY:-objcopy}" --wildcard --keep-global-symbols="$scratch/patterns" \
        --remove-section=.group --remove-section=.llvmbc --remove-section=.llvmcmd "$scratch/glissa.o"
fi
rm -f "$to"
"${AR:-ar}" rcs "$to" "$scratch/glissa.o"
