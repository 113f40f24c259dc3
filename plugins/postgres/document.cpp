#include "document.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <simdjson.h>

namespace postgres {
namespace {

namespace json = simdjson::ondemand;

static_assert(penstock::Record::padding >= simdjson::SIMDJSON_PADDING);

[[noreturn]] void refuse(simdjson::error_code error) {
    throw penstock::Undecodable{std::string{"the value is not JSON: "} +
                                simdjson::error_message(error)};
}

/// simdjson's own pointers compare names with their escapes still in, and so miss "caf\u00e9".
template <typename Node>
std::string_view walk(Node& node, std::span<const std::string> path, bool as_json) {
    const json::json_type type = node.type();
    if (path.empty()) {
        if (type == json::json_type::null) return {};
        if (type == json::json_type::string && !as_json) return node.get_string();
        return absl::StripAsciiWhitespace(node.raw_json().value());
    }
    if (type == json::json_type::object) {
        for (json::field field : node.get_object()) {
            if (field.unescaped_key(false).value() != path.front()) continue;
            return walk(field.value(), path.subspan(1), as_json);
        }
    }
    std::size_t index = 0;
    if (type == json::json_type::array && absl::SimpleAtoi(path.front(), &index)) {
        for (json::value item : node.get_array()) {
            if (index-- == 0) return walk(item, path.subspan(1), as_json);
        }
    }
    return {};
}

}  // namespace

struct Document::Parsers {
    /// Reading on demand checks only what it reads, so a damaged value could pass for a row.
    simdjson::dom::parser checker;
    json::parser reader;
    json::document document;
};

Document::Document() : parsers_{std::make_unique<Parsers>()} {}

Document::~Document() = default;

void Document::parse(const penstock::Record& record) {
    const std::string_view value = record.value();
    auto error = parsers_->checker.parse(value.data(), value.size(), false).error();
    if (error != simdjson::SUCCESS && error != simdjson::BIGINT_ERROR) refuse(error);
    error = parsers_->reader.iterate(value, value.size() + penstock::Record::padding)
                .get(parsers_->document);
    if (error != simdjson::SUCCESS) refuse(error);
}

std::string_view Document::find(std::span<const std::string> path, bool as_json) try {
    parsers_->document.rewind();
    return walk(parsers_->document, path, as_json);
} catch (const simdjson::simdjson_error& error) {
    refuse(error.error());
}

}  // namespace postgres
