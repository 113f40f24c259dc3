#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/report.hpp"
#include "config/settings.hpp"

namespace penstock::config {

/// One property of the Kafka client.
struct Property {
    /// As the user wrote it, for messages.
    std::string name;
    std::string value;
    std::string place = "default";
    /// Where a relative path in the value starts.
    std::filesystem::path directory;

    /// Zero if the value is not a number, which has then been reported.
    [[nodiscard]] std::int64_t number() const;
};

/// Properties by librdkafka's name for them, or by Java's if it has none.
class PropertySet {
public:
    using Map = std::map<std::string, Property, std::less<>>;

    /// Null if it is not set.
    [[nodiscard]] Property* find(std::string_view name);
    [[nodiscard]] std::string value(std::string_view name, std::string_view otherwise = "") const;

    /// Removes it, because Penstock gives it its meaning.
    std::optional<Property> take(std::string_view name);

    void set(const std::string& name, std::string value, std::string place = "default");
    void set_default(const std::string& name, std::string value);

    Map entries;
};

/// Reads the syntax of `java.util.Properties`. The result is in the order of the file.
std::vector<Property> parse_properties(std::string_view bytes, const std::string& name,
                                       Report& report);

/// The entries of a YAML map, which may be null.
std::vector<Property> properties_of(const Node* map, Report& report);

/// The value as it may be shown to whoever runs `validate --print`.
std::string shown_value(std::string_view name, const std::string& value);

inline constexpr auto hidden = "<hidden>";

}  // namespace penstock::config
