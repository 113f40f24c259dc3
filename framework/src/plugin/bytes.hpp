#pragma once

#include <penstock/record.h>

#include <optional>
#include <string>
#include <string_view>

namespace penstock::plugin {

inline std::string_view view(penstock_bytes bytes) {
    return bytes.data == nullptr ? std::string_view{} : std::string_view{bytes.data, bytes.size};
}

inline std::optional<std::string> copy(penstock_bytes bytes) {
    if (bytes.data == nullptr) return std::nullopt;
    return std::string{bytes.data, bytes.size};
}

}  // namespace penstock::plugin
