#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/engine.hpp"
#include "plugin/plugin.hpp"
#include "plugin/trial.hpp"

namespace penstock::plugin {

/// Stands in for the broker's log in a trial.
///
/// The engine knows a sample by its index among all of them. So samples are read in the order
/// given, whatever offsets they show to the handler.
class TrialFeed {
public:
    /// Names each of `fates`.
    TrialFeed(const config::Pipeline& pipeline, std::span<const Sample> samples,
              std::span<Fate> fates);

    [[nodiscard]] std::vector<core::TopicPartition> partitions() const;
    /// Leaves out the samples before the start that a hook chose.
    void assign(core::Engine& engine, const Assigned& partition);
    /// Admits samples until one has no room.
    void fill(core::Engine& engine);
    /// Goes back to what the engine has given up.
    void refetch(const core::Partition& partition);

    /// Whether every sample has been read, and none is unfinished.
    [[nodiscard]] bool finished() const;
    /// The indexes of the samples that have finished.
    [[nodiscard]] std::vector<std::size_t> finished_samples() const;

private:
    struct Log {
        core::Partition* partition = nullptr;
        std::int64_t start = 0;
        std::int64_t last_offset = -1;
    };

    struct Entry {
        Log* log;
        std::int64_t offset;
    };

    [[nodiscard]] bool admitted(std::size_t index) const;
    void admit(core::Engine& engine, std::size_t index) const;

    std::span<const Sample> samples_;
    std::span<Fate> fates_;
    std::map<core::TopicPartition, Log> logs_;
    /// One for each sample.
    std::vector<Entry> entries_;
    std::size_t next_ = 0;
};

}  // namespace penstock::plugin
