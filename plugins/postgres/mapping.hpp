#pragma once

#include <optional>
#include <penstock/plugin.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace postgres {

/// The part of a record that a column takes.
enum class Source { Pointer, Key, Value, Topic, Partition, Offset, Timestamp };

struct Column {
    std::string name;
    Source source = Source::Pointer;
    /// The steps of a JSON pointer, unescaped.
    std::vector<std::string> path;
};

/// The checked configuration. The DSN may hold a password, so no message quotes it.
struct Mapping {
    explicit Mapping(const penstock::Config& config);

    std::string dsn;
    /// Quoted, and so fit for SQL.
    std::string table;
    std::vector<Column> columns;
    /// Absent for the table's primary key.
    std::optional<std::vector<std::string>> conflict;
};

/// A name as SQL, with its case and every character kept.
std::string identifier(std::string_view name);

}  // namespace postgres
