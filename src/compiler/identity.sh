#!/bin/sh
# identity.sh OUTPUT DIRECTORY: defines libraryIdentity, touching OUTPUT only when that changes.
set -eu
hash=$(cd "$2" && find . -type f ! -name '.*' ! -name '*~' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
text="#include \"compiler/identity.hpp\"
const char* const poclstatic::libraryIdentity = \"${hash%% *}\";"
[ -f "$1" ] && [ "$(cat "$1")" = "$text" ] || echo "$text" >"$1"
