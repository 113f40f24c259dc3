#pragma once

#include <cstddef>

/// Past any of these a configuration is refused at once. docs/configuration.md lists them.
namespace penstock::config::limits {

/// Of the YAML, a properties file, or a file that `${file:...}` reads.
inline constexpr std::size_t file_bytes = 1 << 20;
inline constexpr std::size_t depth = 32;
/// With every alias and `${...}` expanded.
inline constexpr std::size_t nodes = 100'000;
inline constexpr std::size_t expanded_bytes = 8 << 20;
inline constexpr std::size_t pipelines = 100;
/// In one map or file.
inline constexpr std::size_t properties = 1'000;
/// Characters of a topic pattern, with counted repeats written out.
inline constexpr std::size_t pattern_size = 1'000;
/// Reading stops after this many errors.
inline constexpr std::size_t errors = 100;

}  // namespace penstock::config::limits
