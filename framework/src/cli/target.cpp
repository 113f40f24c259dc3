#include "cli/target.hpp"

#include <charconv>
#include <string_view>

#include "cli/commands.hpp"

namespace penstock::cli {
namespace {

/// Takes `mark` and the number after it off the front of `rest`, if they are there.
template <typename Number>
std::optional<Number> take(char mark, std::string_view& rest) {
    if (!rest.starts_with(mark)) return {};
    Number number{};
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), number);
    if (error != std::errc{} || number < 0) return {};
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return number;
}

}  // namespace

Target parse_target(const std::string& text) {
    Target target{.topic = text.substr(0, text.find_first_of("/@: "))};
    auto rest = std::string_view{text}.substr(target.topic.size());
    target.partition = take<std::int32_t>('/', rest);
    if (target.partition) target.offset = take<std::int64_t>('@', rest);
    if (target.topic.empty() || !rest.empty()) {
        throw UsageError{'"' + text +
                         "\" is not TOPIC, TOPIC/PARTITION or TOPIC/PARTITION@OFFSET, such as "
                         "orders/3@1042"};
    }
    return target;
}

}  // namespace penstock::cli
