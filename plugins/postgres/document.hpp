#pragma once

#include <memory>
#include <penstock/plugin.hpp>
#include <span>
#include <string>
#include <string_view>

namespace postgres {

/// The JSON of one record's value at a time, read in place. Numbers keep their own text, so that
/// none is rounded on its way to a `numeric`. What is not JSON throws `penstock::Undecodable`.
class Document {
public:
    Document();
    ~Document();

    void parse(const penstock::Record& record);

    /// What `path` leads to, valid until the next call; with no data if it is missing or null.
    /// A string comes unescaped, unless `as_json`.
    std::string_view find(std::span<const std::string> path, bool as_json);

private:
    struct Parsers;
    std::unique_ptr<Parsers> parsers_;
};

}  // namespace postgres
