#!/usr/bin/env bash
# Makes an archive of the release build that runs wherever it is unpacked, and prints its path.
# Run it as ./dev package [FOLDER], which builds first and puts the toolchain on the PATH.
set -euo pipefail

build=build/release
output=$(realpath -m "${1:-build/package}")
version=$("$build/bin/penstock" --version)
name=penstock-${version##* }-linux-$(uname -m)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$build" --prefix "$scratch/$name" >/dev/null
python scripts/bundle.py "$scratch/$name" "$CMAKE_PREFIX_PATH"

mkdir -p "$output"
tar -C "$scratch" --owner=0 --group=0 --sort=name -czf "$output/$name.tar.gz" "$name"
(cd "$output" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$output/$name.tar.gz"
