#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under ASan and UBSan, each for SECONDS (60 by default).
#
#   scripts/fuzz.sh [SECONDS [commit_metadata | configuration | properties | records]]
#
# What a run learns, and any input that fails, stay in build/fuzz for the next run.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/environment.sh
source scripts/environment.sh
activate

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=(commit_metadata configuration properties records)
build=build/fuzz

[[ -f $build/build.ninja ]] ||
  CC=clang CXX=clang++ cmake -B $build -G Ninja --log-level=WARNING -DPENSTOCK_FUZZ=ON \
    -DPENSTOCK_SANITIZE=address,undefined,fuzzer-no-link -DCMAKE_CXX_FLAGS="-O1 -g1"
cmake --build $build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- "${targets[@]/#/fuzz_}"

for target in "${targets[@]}"; do
  echo "Fuzzing $target for $seconds s"
  mkdir -p "$build/corpus/$target"
  # An empty environment, so that ${VAR} in an input means the same everywhere.
  env -i PATH="$PATH" "$build/bin/fuzz_$target" "$build/corpus/$target" "tests/fuzz/seeds/$target" \
    -max_total_time="$seconds" -max_len=8192 -timeout=10 -malloc_limit_mb=256 \
    -artifact_prefix="$build/$target-" -verbosity=0 -print_funcs=0 -print_final_stats=1
done
