#include "observe/logging.hpp"

#include <absl/strings/str_replace.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <array>

#include "observe/text.hpp"

namespace penstock::observe {
namespace {

using Format = config::Log::Format;

/// Writes the pipeline and the message: the parts of a line that may hold users' text.
class Body final : public spdlog::custom_flag_formatter {
public:
    explicit Body(Format format) : format_{format} {}

    void format(const spdlog::details::log_msg& entry, const std::tm&,
                spdlog::memory_buf_t& line) override {
        const auto out = std::back_inserter(line);
        const bool json = format_ == Format::Json;
        if (const auto pipeline = escaped(entry.logger_name); !pipeline.empty()) {
            fmt::format_to(out, fmt::runtime(json ? R"("pipeline":"{}",)" : "[{}] "), pipeline);
        }
        fmt::format_to(out, fmt::runtime(json ? R"("message":"{}")" : "{}"),
                       escaped(entry.payload));
    }

    [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
        return std::make_unique<Body>(format_);
    }

private:
    [[nodiscard]] std::string escaped(spdlog::string_view_t raw) const {
        auto text = printable({raw.data(), raw.size()});
        if (format_ == Format::Json) absl::StrReplaceAll({{"\\", "\\\\"}, {"\"", "\\\""}}, &text);
        return text;
    }

    Format format_;
};

}  // namespace

void set_up_logging(const config::Log& log) {
    auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
    formatter->add_flag<Body>('*', log.format)
        .set_pattern(log.format == Format::Json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%*})"
                                                : "%Y-%m-%dT%T.%eZ %-7l %*");

    constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                spdlog::level::err};
    auto logger =
        std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger->set_formatter(std::move(formatter));
    logger->set_level(levels.at(static_cast<std::size_t>(log.level)));
    spdlog::set_default_logger(std::move(logger));
}

void log_remarks(const config::Settings& settings) {
    for (const auto& notice : settings.notices) spdlog::info("{}", notice);
    for (const auto& warning : settings.warnings) spdlog::warn("{}", warning);
}

}  // namespace penstock::observe
