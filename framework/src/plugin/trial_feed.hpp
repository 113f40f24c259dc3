#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/engine.hpp"
#include "plugin/plugin.hpp"
#include "plugin/trial.hpp"

namespace penstock::plugin {

/// Stands in for the broker's log in a trial: the samples, by partition.
///
/// The engine knows a sample by its index among all of them. So samples run in the order given,
/// whatever offsets they show to the handler.
class TrialFeed {
public:
    /// Names each of `fates`.
    TrialFeed(const config::Pipeline& pipeline, std::span<const Sample> samples,
              std::span<Fate> fates);

    [[nodiscard]] std::vector<core::TopicPartition> partitions() const;
    /// Leaves out the samples before the start that a hook chose.
    void assign(core::Engine& engine, const Assigned& partition);
    /// Admits all that the engine has room for.
    void fill(core::Engine& engine);
    void refetch(const core::Partition& partition);

    /// Whether every sample has been admitted, and has finished.
    [[nodiscard]] bool finished() const;
    /// The indexes of the samples that have finished.
    [[nodiscard]] std::vector<std::size_t> finished_samples() const;

private:
    struct Entry {
        std::int64_t index;
        std::int64_t offset;
    };

    struct Log {
        std::vector<Entry> entries;
        std::size_t next = 0;
        core::Partition* partition = nullptr;
    };

    void admit(core::Engine& engine, core::Partition& partition, Entry entry) const;

    std::span<const Sample> samples_;
    std::span<Fate> fates_;
    std::int64_t now_;
    std::map<core::TopicPartition, Log> logs_;
};

}  // namespace penstock::plugin
