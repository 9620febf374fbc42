# shellcheck shell=bash
# For the tests that build the example outside the checkout. A case is a function named case_*.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export POCLSTATIC_CACHE_DIR=$work/cache

# A step with one outlier on each side, and what a median makes of it.
printf 'P2\n6 1\n255\n10 99 10 10 80 80\n' >"$work/step.pgm"
printf 'P5\n6 1\n255\n\12\12\12\120\120\120' >"$work/expected.pgm"

filters() {
  "$1" "$work/step.pgm" out.pgm | grep -x 'platform: poclstatic'
  cmp out.pgm "$work/expected.pgm"
}

filters_without_a_loader() {
  filters "$1"
  [[ $(readelf -d "$1") != *libOpenCL* ]]
}

estimates_pi() { [[ $("$@") == 'pi is about 3.1416' ]]; }

# run_cases OUTCOMES: runs the script's cases in the order of the file, each in an empty directory.
run_cases() {
  local name outcome status=0
  : >"$1"
  while read -r name <&3; do
    mkdir "$work/$name"
    # Not a condition, where Bash would ignore -e.
    set +e
    (
      set -ex
      cd "$work/$name" || exit
      "case_$name"
    ) >"$work/log" 2>&1
    outcome=$?
    set -e
    if ((outcome != 0)); then
      status=1
      cat "$work/log" >&2
    fi
    echo ":test-result: $( ((outcome == 0)) && echo PASS || echo FAIL) ${name//_/ }" | tee -a "$1"
    rm -rf "${work:?}/$name"
  done 3< <(sed -n 's/^case_\(.*\)() {$/\1/p' "$0")
  return "$status"
}
