#!/bin/sh
# script.sh OUTPUT LLVM_BINDIR PATTERNS LIBRARY...
# Writes a linker script that replaces the matching functions, so that what only they use is dropped.
set -eu
output=$1
tools=$2
patterns=$3
shift 3
export LC_ALL=C
trap 'rm -f "$output.symbols" "$output.names" "$output.patterns"' EXIT

sed -n 's/^[^#]/^&/p' "$patterns" >"$output.patterns"
"$tools/llvm-nm" --defined-only --extern-only --no-sort --quiet "$@" | sed -n 's/^[0-9a-f]* T //p' >"$output.symbols"
"$tools/llvm-cxxfilt" <"$output.symbols" >"$output.names"
paste "$output.names" "$output.symbols" | grep -Ef "$output.patterns" |
  sed 's/.*\t\(.*\)/HIDDEN(\1 = poclstaticLeftOut);/' >"$output"
