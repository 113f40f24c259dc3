#include "config/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "config/limits.hpp"
#include "config/report.hpp"

namespace penstock::config {

std::string plain_text(std::string_view bytes) {
    if (bytes.size() > limits::file_bytes) {
        throw Invalid{absl::StrCat("is past the limit of ", limits::file_bytes >> 20, " MiB")};
    }
    const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    auto text = wide ? to_utf8(bytes, "UTF-16") : std::string{bytes};
    if (!text || text->find('\0') != std::string::npos) {
        throw Invalid{"is not text; save it as UTF-8"};
    }
    if (text->starts_with("\xEF\xBB\xBF")) text->erase(0, 3);
    return absl::StrReplaceAll(*text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::string settings_text(std::string_view bytes, const std::string& name, Report& report) {
    constexpr std::pair<std::string_view, std::string_view> traces[] = {
        {"\u00A0", "this line has a no-break space; type an ordinary space in its place"},
        {"\u200B", "this line has an invisible zero-width space; type the line again"},
        {"\u201C", "this line has curly quotes; type straight ones in their place"},
        {"```", "``` is Markdown's, and no part of the file; remove such lines"},
    };
    std::string text;
    try {
        text = plain_text(bytes);
    } catch (const Invalid& fault) {
        report.fail(name, absl::StrCat("the file ", fault.what()));
    }
    for (const auto& [trace, hint] : traces) {
        const auto before = std::string_view{text}.substr(0, text.find(trace));
        if (before.size() == text.size()) continue;
        report.hint(absl::StrCat(name, ":", std::ranges::count(before, '\n') + 1), hint);
    }
    return text;
}

std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
    std::string text(2 * bytes.size(), '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (in_left != 0) return std::nullopt;
    text.resize(text.size() - out_left);
    return text;
}

std::vector<std::string> split_list(std::string_view text) {
    std::vector<std::string> items = absl::StrSplit(text, ',', absl::SkipWhitespace{});
    for (auto& item : items) absl::StripAsciiWhitespace(&item);
    return items;
}

}  // namespace penstock::config
