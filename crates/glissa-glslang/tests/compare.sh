#!/usr/bin/env bash
# Runs two builds of client.cpp on lists of glslang command lines, and prints the cases in which they differ:
#   compare.sh THEIR_CLIENT OUR_CLIENT MODE EVERY FOLDER LIST...
# `src/` in a command line stands for FOLDER. The last line has the counts of equal and of compared cases.
set -u
theirs=$1 ours=$2 mode=$3 every=$4 folder=$5
same=0 compared=0
while read -ra words; do
    words=("${words[@]/#src\//$folder/}")
    mine=$("$ours" "$mode" "${words[@]}")
    status=$?
    # The client does not know one of the flags.
    ((status == 2)) && continue
    ((status == 0)) || { echo "ours failed: ${words[*]}" && exit 1; }
    ((compared++))
    if [[ $mine == "$("$theirs" "$mode" "${words[@]}" 2>/dev/null)" ]]; then
        ((same++))
    else
        echo "differs: ${words[*]#"$folder"/}"
    fi
done < <(cat "${@:6}" | sed -n 's/^glslang\t//p' | sed 's/-[CH] //g' | awk -v every="$every" 'NR % every == 0')
echo "$same $compared"
