#include "mapping.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <libpq-fe.h>

#include <algorithm>
#include <map>

namespace postgres {
namespace {

std::string read_dsn(const penstock::Config& config) {
    std::string dsn = config.string();
    // libpq's own explanation quotes the text.
    PQconninfoOption* options = PQconninfoParse(dsn.c_str(), nullptr);
    if (options == nullptr) {
        config.fail("must be like postgresql://user@host/database, or host=... dbname=...");
    }
    PQconninfoFree(options);
    return dsn;
}

std::string read_table(const penstock::Config& config) {
    const std::vector<std::string> parts = absl::StrSplit(config.string(), '.');
    if (parts.size() > 2 || std::ranges::count(parts, "") > 0) {
        config.fail("must be TABLE or SCHEMA.TABLE");
    }
    return parts.size() == 1 ? identifier(parts[0])
                             : identifier(parts[0]) + '.' + identifier(parts[1]);
}

Column read_column(const penstock::Config& config) {
    const std::map<std::string, Source> words{
        {"key", Source::Key},       {"value", Source::Value},
        {"topic", Source::Topic},   {"partition", Source::Partition},
        {"offset", Source::Offset}, {"timestamp", Source::Timestamp}};
    const std::string text = config.string();
    if (words.contains(text)) return {config.key(), words.at(text)};
    if (!text.empty() && text[0] != '/') {
        config.fail(
            "must be a JSON pointer such as /order/total, or one of key, value, topic, partition, "
            "offset and timestamp");
    }
    Column column{config.key()};
    for (const std::string_view step : absl::StrSplit(text, '/')) {
        column.path.push_back(absl::StrReplaceAll(step, {{"~1", "/"}, {"~0", "~"}}));
    }
    column.path.erase(column.path.begin());
    return column;
}

}  // namespace

Mapping::Mapping(const penstock::Config& config)
    : dsn{read_dsn(config.at("dsn"))}, table{read_table(config.at("table"))} {
    for (const auto& column : config.map("columns")) columns.push_back(read_column(column));
    if (columns.empty()) config.at("columns").fail("needs a column, such as {id: key}");
    if (config.has("conflict")) conflict.emplace();
    for (const auto& name : config.list("conflict")) {
        if (std::ranges::count(columns, name.string(), &Column::name) == 0) {
            name.fail("must be one of `columns`");
        }
        conflict->push_back(name.string());
    }
}

std::string identifier(std::string_view name) {
    return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
}

}  // namespace postgres
