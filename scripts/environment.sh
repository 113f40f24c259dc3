# shellcheck shell=bash
# Installs the toolchain and libraries into a cache outside the checkout. Sourced by ./dev.

export PENSTOCK_CACHE=${PENSTOCK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/penstock}
prefix=$PENSTOCK_CACHE/env

fetch_micromamba() {
  local platform=linux-64 binary=$PENSTOCK_CACHE/micromamba url
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  url=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-$platform
  if [[ ! -x $binary ]]; then
    curl -fsSL -o "$binary" "$url" || return
    echo "$(curl -fsSL "$url.sha256" | cut -d' ' -f1)  $binary" | sha256sum --check --quiet >&2 || return
    chmod +x "$binary"
  fi
  echo "$binary"
}

# create_environment PREFIX FILE: does nothing if PREFIX was already made from this FILE.
create_environment() {
  cmp -s "$2" "$1/.made-from" && return
  echo "Installing $2 into $1" >&2
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda || fetch_micromamba)
  rm -rf "$1"
  "$installer" env create --quiet --yes --prefix "$1" --file "$2" >&2
  cp "$2" "$1/.made-from"
}

# unpack_debian PATH PACKAGE...: copies usr/PATH out of the first of those packages that Debian has,
# without root. On other systems it does nothing.
unpack_debian() {
  [[ ! -e $prefix/$1 ]] && command -v apt-get >/dev/null || return 0
  local scratch package
  scratch=$(mktemp -d)
  local apt=(apt-get -qq -o "Dir::State::Lists=$scratch" -o "Dir::Cache=$scratch"
    -o "APT::Sandbox::User=$(id -un)")
  mkdir "$scratch/partial"
  "${apt[@]}" update >&2 || true
  for package in "${@:2}"; do
    (cd "$scratch" && "${apt[@]}" download "$package" 2>/dev/null && dpkg -x "$package"_*.deb . &&
      cp -r "usr/$1" "$prefix/$1") && break
  done
  rm -rf "$scratch"
}

activate() {
  mkdir -p "$PENSTOCK_CACHE"
  create_environment "$prefix" environment.yml
  # Where this finds nothing, CMake fetches the library itself.
  unpack_debian include/concurrentqueue libconcurrentqueue-dev
  local triple
  triple=$(uname -m)-conda-linux-gnu
  export PATH=$prefix/bin:$PATH CC=$triple-gcc CXX=$triple-g++
  export CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  export LDFLAGS="-Wl,-rpath-link,$prefix/lib"
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=$PENSTOCK_CACHE/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  export PYTHONPATH=$PWD/tests TSAN_OPTIONS=suppressions=$PWD/tests/support/tsan.supp
}

# Kafka runs on the machine's own Java and Maven, if it has them.
activate_java() {
  command -v mvn >/dev/null && java --version 2>/dev/null | grep -qE '^\S+ (1[7-9]|[2-9][0-9])' && return
  create_environment "$PENSTOCK_CACHE/java" tests/support/kafka/environment.yml
  export JAVA_HOME=$PENSTOCK_CACHE/java/lib/jvm PATH=$PATH:$PENSTOCK_CACHE/java/bin
  export PATH=$JAVA_HOME/bin:$PATH
}
