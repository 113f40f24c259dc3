# The toolchain and libraries that ./dev installs. ConcurrentQueue is not on conda-forge: see
# cmake/Dependencies.cmake.
name: penstock
channels: [conda-forge, nodefaults]
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - ccache
  - pkg-config
  - patchelf
  # Framework
  - librdkafka>=2.14.1
  - tbb-devel
  - prometheus-cpp
  - yaml-cpp
  - mimalloc
  - spdlog
  - cli11
  - cpp-httplib
  - nlohmann_json
  - libabseil
  # Plugins and examples
  - simdjson
  - libcurl
  - libpq
  # Tests
  - gtest
  - rapidcheck
  - postgresql
  - prometheus
  - python=3.12
  - pytest
  - pytest-xdist
  - python-confluent-kafka
  - pytest-timeout
  - jsonschema
  - pyyaml
  # Linters and fuzzing
  - clangxx=22
  - compiler-rt=22
  - clang-tools=22
  - shellcheck
  - ruff
  - mypy
