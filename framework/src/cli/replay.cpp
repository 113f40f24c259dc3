#include "cli/replay.hpp"

#include <spdlog/fmt/fmt.h>

#include <condition_variable>
#include <limits>
#include <mutex>
#include <set>

#include "cli/serve.hpp"
#include "plugin/loader.hpp"

namespace penstock::cli {
namespace {

/// The same pipeline, reading its dead-letter topic.
config::Pipeline turned_to_letters(const LetterBox& box) {
    config::Pipeline pipeline = box.pipeline();
    pipeline.topics.clear();
    pipeline.pattern.reset();
    pipeline.assign = {{box.topic()}};
    pipeline.start_from = core::Position{};
    pipeline.consumers = 1;
    // A letter that fails again still names the pipeline's group, while commits go elsewhere.
    pipeline.group = pipeline.group.value_or("");
    pipeline.consumer_properties["group.id"] = box.replay_group();
    // Held letters would keep the replay from ending, and these are dead letters already.
    pipeline.options.dead_letter->max_consecutive = std::numeric_limits<std::size_t>::max();
    return pipeline;
}

/// A plugin's hooks, seeks and pauses are about its source's partitions. Applied to those of the
/// dead-letter topic they would skip letters, or store offsets that mean something else.
class Blinkered {
public:
    static penstock_plugin copy_of(const penstock_plugin& plugin) {
        original = plugin;
        penstock_plugin copy = plugin;
        copy.on_assigned = copy.on_revoked = copy.on_lost = nullptr;
        if (copy.create != nullptr) copy.create = construct<&penstock_plugin::create>;
        if (copy.create_shared != nullptr) {
            copy.create_shared = construct<&penstock_plugin::create_shared>;
        }
        return copy;
    }

private:
    template <auto constructor>
    static penstock_code construct(const penstock_setup* setup, void** made) {
        if (real_host == nullptr) {
            real_host = setup->host;
            host = *real_host;
            host.control = control;
        }
        penstock_setup lent = *setup;
        lent.host = &host;
        return (original.*constructor)(&lent, made);
    }

    static void control(penstock_pipeline* pipeline, const penstock_command* command) {
        if (command->kind == PENSTOCK_COMMIT || command->kind == PENSTOCK_STOP) {
            real_host->control(pipeline, command);
        }
    }

    // The ABI's functions carry no state of ours, and a process replays once.
    static inline penstock_plugin original{};
    static inline penstock_host host{};
    static inline const penstock_host* real_host = nullptr;
};

/// Turns a letter back into the record that it was. Owned by the one polling thread.
class Restorer {
public:
    explicit Restorer(const LetterBox& box) : box_{box} {}

    bool operator()(penstock_record& record) {
        letter_ = box_.due(record);
        if (!letter_) return false;
        record.topic = topics_.emplace(letter_->topic).first->c_str();
        record.partition = letter_->partition;
        record.offset = letter_->offset;
        record.timestamp = letter_->timestamp;
        record.headers = letter_->headers.data();
        record.header_count = letter_->headers.size();
        return true;
    }

private:
    const LetterBox& box_;
    /// Holds the headers until the engine has copied them.
    std::optional<Letter> letter_;
    /// The engine copies no topic's name.
    std::set<std::string> topics_;
};

void summarise_at_end(const std::stop_token& stop, std::span<observe::Observed* const> pipelines) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait(lock, stop, [] { return false; });
    const auto snapshot = pipelines.front()->snapshots().front();
    if (!snapshot) return;
    core::TopicTotals totals;
    if (!snapshot->totals.topics.empty()) totals = snapshot->totals.topics.begin()->second;
    fmt::print(stderr, "replayed {}: {} done, {} dead-lettered again\n",
               totals.done + totals.dead_lettered, totals.done, totals.dead_lettered);
}

}  // namespace

Exit replay(config::Settings settings, const LetterBox& box) {
    config::Pipeline pipeline = turned_to_letters(box);
    const penstock_plugin plugin = Blinkered::copy_of(plugin::load(pipeline.handler, nullptr));
    pipeline.handler.plugin = plugin.name;
    settings.pipelines = {std::move(pipeline)};
    settings.listen.reset();  // The address is a running worker's.
    settings.control_socket = false;

    Restorer restorer{box};
    const runtime::RunOptions options{
        .until_end = true, .embedded = {&plugin}, .intercept = std::ref(restorer)};
    return serve(settings, options, summarise_at_end, [&](runtime::Ending ending) {
        try {
            box.settle();
        } catch (const std::runtime_error& error) {
            fmt::print(stderr, "progress is saved only for this filter: {}\n", error.what());
            return Exit::Failure;
        }
        return ending == runtime::Ending::Clean ? Exit::Clean : Exit::Failure;
    });
}

}  // namespace penstock::cli
