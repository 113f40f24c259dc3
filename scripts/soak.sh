#!/usr/bin/env bash
# The long runs. `./dev soak` calls this, with the toolchain on the PATH and the release built.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

usage() {
  cat >&2 <<'TEXT'
usage: ./dev soak [PART [ARGUMENT...]]

With no PART, runs each of these in turn.

  tests [PYTEST_ARGUMENT...]   the integration tests that are too slow for ./dev test
  simulation [FIRST [COUNT]]   100,000 seeds of the simulation, or those given; one alone is traced
  mutants [ARGUMENT...]        plants bugs one at a time, and expects each to be caught
  chaos [--help | OPTION...]   three brokers and three workers, under 30 minutes of faults
  fuzz [SECONDS [TARGET...]]   each fuzzer, for ten minutes
TEXT
  exit 2
}

run_part() {
  local part=$1
  shift
  case $part in
    tests) pytest -q -m soak "$@" ;;
    simulation)
      (($#)) || set -- 1 100000
      build/release/bin/simulation "$@"
      ;;
    mutants) scripts/mutants.sh "$@" ;;
    chaos) exec python -m chaos "$@" ;; # So that a signal reaches what has processes to end.
    fuzz) scripts/fuzz.sh "${@:-600}" ;;
    *) usage ;;
  esac
}

if (($#)); then
  run_part "$@"
  exit
fi

failed=()
for part in tests simulation mutants chaos fuzz; do
  echo "== $part"
  (run_part "$part") || failed+=("$part")
done
if ((${#failed[@]})); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "All passed"
