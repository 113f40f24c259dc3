#include "plugin/plugin.hpp"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <mutex>

#include "plugin/calls.hpp"
#include "plugin/config_tree.hpp"
#include "plugin/crash_report.hpp"
#include "plugin/host.hpp"
#include "plugin/loader.hpp"

namespace penstock::plugin {
namespace {

using Constructor = decltype(penstock_plugin::create);
using Hook = decltype(penstock_plugin::on_assigned);

std::vector<penstock_partition> lend(std::span<const core::TopicPartition> partitions) {
    std::vector<penstock_partition> raw;
    for (const auto& id : partitions) raw.push_back({id.topic.c_str(), id.partition, -1, -1});
    return raw;
}

core::Shape shape_of(const penstock_plugin& plugin) {
    if (plugin.shape == PENSTOCK_ASYNC) return core::Shape::Async;
    return plugin.shape == PENSTOCK_BATCH ? core::Shape::Batch : core::Shape::Single;
}

std::optional<std::size_t> concurrency_of(const config::Pipeline& settings,
                                          const penstock_plugin& plugin) {
    constexpr std::size_t default_async_calls = 1'000;
    constexpr std::size_t most_threads = 10'000;
    const std::size_t calls = settings.concurrency.value_or(plugin.default_concurrency);
    if (plugin.shape == PENSTOCK_ASYNC) return calls > 0 ? calls : default_async_calls;
    if (calls <= most_threads) return calls > 0 ? std::optional{calls} : std::nullopt;
    throw config::Error{fmt::format(
        "{}: plugin \"{}\" blocks a thread for each call, so concurrency must be at most {}; "
        "lower it, or write an asynchronous handler",
        settings.handler.place, plugin.name, most_threads)};
}

}  // namespace

struct Plugin::State {
    State(const config::Pipeline& settings, const std::filesystem::path& folder,
          core::Control& control, const penstock_plugin* embedded, Purpose purpose)
        : plugin{load(settings.handler, embedded)},
          concurrency{concurrency_of(settings, plugin)},
          batch_records{settings.batch_records.value_or(plugin.default_batch_records)},
          pipeline_name{settings.name},
          directory{std::filesystem::absolute(folder.empty() ? "." : folder)},
          place{settings.handler.place},
          tree{settings.handler.config, "config", place},
          pipeline{settings.name, control},
          validating{purpose == Purpose::Validate} {
        note_loaded(plugin);
        shared = construct(plugin.create_shared);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        if (plugin.destroy_shared != nullptr) plugin.destroy_shared(shared);
    }

    void* construct(Constructor constructor) {
        if (constructor == nullptr) return nullptr;
        penstock_error error;
        const penstock_setup setup{.host = &host(),
                                   .pipeline = &pipeline,
                                   .error = &error,
                                   .config = &tree,
                                   .pipeline_name = pipeline_name.c_str(),
                                   .directory = directory.c_str(),
                                   .shared = shared,
                                   .data = plugin.data,
                                   .validating = validating ? 1 : 0};
        void* made = nullptr;
        const penstock_code code = constructor(&setup, &made);
        if (code == PENSTOCK_DONE) return made;
        auto lines = tree.unread(plugin.name, true);
        lines.push_back(code == PENSTOCK_REJECT
                            ? fmt::format("{} (plugin \"{}\")", error.reason, plugin.name)
                            : fmt::format("{}: plugin \"{}\" could not start: {}", place,
                                          plugin.name, error.reason));
        throw config::Error{absl::StrJoin(lines, "\n")};
    }

    std::optional<std::string> notify(Hook hook, std::span<penstock_partition> partitions) {
        if (hook == nullptr) return std::nullopt;
        penstock_error error;
        const penstock_rebalance event{&host(), &error, partitions.data(), partitions.size()};
        const std::scoped_lock lock{hooks};
        if (hook(shared, &event) == PENSTOCK_DONE) return std::nullopt;
        return error.reason;
    }

    const penstock_plugin plugin;
    const std::optional<std::size_t> concurrency;
    const std::size_t batch_records;
    const std::string pipeline_name;
    const std::filesystem::path directory;
    const std::string place;
    const ConfigTree tree;
    penstock_pipeline pipeline;
    const bool validating;
    void* shared = nullptr;
    std::mutex hooks;
};

Plugin::Plugin(const config::Pipeline& pipeline, const std::filesystem::path& directory,
               core::Control& control, const penstock_plugin* embedded, Purpose purpose)
    : state_{std::make_unique<State>(pipeline, directory, control, embedded, purpose)} {}

Plugin::~Plugin() = default;

std::string Plugin::name() const { return state_->plugin.name; }

std::string Plugin::version() const { return state_->plugin.version; }

void Plugin::settle(core::Options& options, std::size_t cores) const {
    options.shape = shape_of(state_->plugin);
    options.concurrency = state_->concurrency.value_or(cores);
    if (state_->batch_records > 0) options.batch.limit.records = state_->batch_records;
}

std::unique_ptr<core::Handler> Plugin::make_handler() {
    auto handler =
        adapt(state_->plugin, state_->pipeline, state_->construct(state_->plugin.create));
    const auto unread = state_->tree.unread(name());
    if (!unread.empty()) throw config::Error{absl::StrJoin(unread, "\n")};
    return handler;
}

bool Plugin::has_hooks() const {
    const penstock_plugin& plugin = state_->plugin;
    return plugin.on_assigned != nullptr || plugin.on_revoked != nullptr ||
           plugin.on_lost != nullptr;
}

std::optional<std::string> Plugin::on_assigned(std::span<Assigned> partitions) {
    std::vector<penstock_partition> raw;
    for (const auto& [id, committed, start] : partitions) {
        raw.push_back({id.topic.c_str(), id.partition, committed.value_or(-1), -1});
    }
    if (auto failure = state_->notify(state_->plugin.on_assigned, raw)) return failure;
    for (std::size_t i = 0; i < raw.size(); ++i) {
        if (raw[i].start >= 0) partitions[i].start = raw[i].start;
    }
    return std::nullopt;
}

std::optional<std::string> Plugin::on_revoked(std::span<const core::TopicPartition> partitions) {
    auto raw = lend(partitions);
    return state_->notify(state_->plugin.on_revoked, raw);
}

std::optional<std::string> Plugin::on_lost(std::span<const core::TopicPartition> partitions) {
    auto raw = lend(partitions);
    return state_->notify(state_->plugin.on_lost, raw);
}

std::vector<prometheus::MetricFamily> Plugin::metrics() const {
    return state_->pipeline.metrics.collect();
}

}  // namespace penstock::plugin
