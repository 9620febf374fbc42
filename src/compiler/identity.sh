#!/bin/sh
# identity.sh OUTPUT VERSIONS DIRECTORY...: defines libraryIdentity, touching OUTPUT only when that changes.
set -eu
output=$1
versions=$2
shift 2

hash=$(
  {
    echo "$versions"
    for directory; do
      (cd "$directory" && find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum)
    done
  } | sha256sum
)
text="#include \"compiler/identity.hpp\"
const char* const poclstatic::libraryIdentity = \"${hash%% *}\";"
[ -f "$output" ] && [ "$(cat "$output")" = "$text" ] || echo "$text" >"$output"
