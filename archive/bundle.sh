#!/bin/sh
# bundle.sh OUTPUT LD NM OBJCOPY AR OBJECTS [LIBRARY...]
# Makes an archive of one object, which holds ours and what they need of the libraries, and whose only
# global symbols are the entry points.
set -eu
output=$1
ld=$2
nm=$3
objcopy=$4
ar=$5
objects=$6
shift 6

work=$output.parts
mkdir -p "$work"
trap 'rm -r "$work"' EXIT

"$nm" --defined-only --extern-only --format=just-symbols "$objects" |
  grep -E '^(cl[A-Z]|poclstatic_)[A-Za-z0-9_]*$' >"$work/exports"
sed 's/^/-u /' "$work/exports" >"$work/roots"

"$ld" -r --gc-sections --force-group-allocation --wrap=__cxa_atexit -T "$(dirname "$0")/merge.ld" \
  "@$work/roots" --whole-archive "$objects" --no-whole-archive --start-group "$@" --end-group \
  -o "$work/poclstatic.o"
# gdb finds generated code through the two local symbols that are kept.
"$objcopy" --keep-global-symbols="$work/exports" --strip-unneeded \
  --keep-symbol=__jit_debug_descriptor --keep-symbol=__jit_debug_register_code "$work/poclstatic.o"
rm -f "$output"
"$ar" rcsD "$output" "$work/poclstatic.o"
