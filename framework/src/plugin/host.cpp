#include "plugin/host.hpp"

#include <absl/strings/ascii.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "plugin/bytes.hpp"
#include "plugin/calls.hpp"
#include "plugin/config_tree.hpp"

penstock_pipeline::penstock_pipeline(const std::string& name,
                                     penstock::core::Control& pipeline_control)
    : logger{spdlog::default_logger()->clone(name)}, control{pipeline_control} {}

namespace penstock::plugin {
namespace {

spdlog::level::level_enum level_of(std::int32_t level) {
    using namespace spdlog::level;
    constexpr std::array levels{debug, info, warn, err};
    return levels[static_cast<std::size_t>(std::clamp<int>(level, PENSTOCK_DEBUG, PENSTOCK_ERROR))];
}

void log(penstock_pipeline* pipeline, std::int32_t level, penstock_bytes text) {
    // A plugin may quote a record, which must not be able to forge a line.
    std::string line{view(text)};
    std::ranges::replace_if(line, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
    pipeline->logger->log(level_of(level), "{}", line);
}

std::optional<core::Command> translate(const penstock_command& raw) {
    using enum core::Command::Kind;
    using Place = core::Position::Kind;
    const auto command = [&](core::Command::Kind kind, Place place = {}) {
        core::Command made{.kind = kind, .position = {place, raw.position}};
        if (raw.topic != nullptr) made.topic = raw.topic;
        if (raw.partition >= 0) made.partition = raw.partition;
        return made;
    };
    // Kafka's clients read negative positions as "the end" and the like.
    if (raw.position < 0) return std::nullopt;
    switch (raw.kind) {
        case PENSTOCK_PAUSE:
            return command(Pause);
        case PENSTOCK_RESUME:
            return command(Resume);
        case PENSTOCK_COMMIT:
            return command(Commit);
        case PENSTOCK_SEEK_OFFSET:
            return command(Seek, Place::Offset);
        case PENSTOCK_SEEK_TIME:
            return command(Seek, Place::Timestamp);
        case PENSTOCK_SEEK_START:
            return command(Seek, Place::Start);
        case PENSTOCK_SEEK_END:
            return command(Seek, Place::End);
        default:
            return std::nullopt;
    }
}

void control(penstock_pipeline* pipeline, const penstock_command* raw) {
    if (raw->kind == PENSTOCK_STOP) return pipeline->control.stop();
    auto command = translate(*raw);
    if (!command) {
        return pipeline->logger->error("the plugin's command {} with position {} is not valid",
                                       raw->kind, raw->position);
    }
    const bool seeks = command->kind == core::Command::Kind::Seek;
    pipeline->control.submit(*command, [logger = pipeline->logger, seeks](const auto& effects) {
        if (seeks && effects.empty()) logger->warn("the plugin's seek names no owned partition");
    });
}

penstock_metric* granted(const penstock_setup* setup, const auto& make) try {
    return &make(setup->pipeline->metrics);
} catch (const std::invalid_argument& refusal) {
    setup->error->reason = refusal.what();
    return nullptr;
}

void offer_metrics(penstock_host& table) {
    table.counter = [](const penstock_setup* setup, penstock_bytes name, penstock_bytes help) {
        return granted(setup,
                       [&](Metrics& all) -> auto& { return all.counter(view(name), view(help)); });
    };
    table.histogram = [](const penstock_setup* setup, penstock_bytes name, penstock_bytes help,
                         const double* bounds, std::size_t count) {
        return granted(setup, [&](Metrics& all) -> auto& {
            return all.histogram(view(name), view(help), {bounds, count});
        });
    };
    table.add = [](penstock_metric* metric, std::uint64_t amount) { metric->add(amount); };
    table.observe = [](penstock_metric* metric, double value) { metric->observe(value); };
}

penstock_host make_host() {
    penstock_host table{.size = sizeof(penstock_host)};
    table.set_error = [](penstock_error* error, penstock_bytes why) { error->reason = view(why); };
    table.log_enabled = [](penstock_pipeline* pipeline, std::int32_t level) {
        return pipeline->logger->should_log(level_of(level)) ? 1 : 0;
    };
    table.log = log;
    table.control = control;
    offer_calls(table);
    offer_metrics(table);
    ConfigTree::offer(table);
    return table;
}

}  // namespace

const penstock_host& host() {
    static const penstock_host table = make_host();
    return table;
}

}  // namespace penstock::plugin
