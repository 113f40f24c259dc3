#pragma once

#include "observe/diagnosis.hpp"

namespace penstock::observe {

using namespace std::chrono_literals;

/// A consumer with one partition, which has long been caught up at offset 100, for a test to alter.
struct Moment {
    core::Time now = core::Time{} + 24h;
    core::Options options{.concurrency = 4};
    core::Snapshot consumer{.joined = true};
    core::PartitionSnapshot partition{.id = {"orders", 3},
                                      .committed = 100,
                                      .commit_point = 100,
                                      .next = 100,
                                      .log_end = 100,
                                      .readable_end = 100};
    /// How far the snapshot lags behind `now`.
    core::Duration silence{};

    /// Admits 50 records, of which the first has been unfinished for `age`.
    core::Blocker& hold(core::Stage stage, core::Duration age = 10s) {
        partition.log_end = partition.readable_end = partition.next = 150;
        partition.backlog = 50;
        partition.window.records = 50;
        return partition.blocker.emplace(
            core::Blocker{.offset = 100, .admitted_at = now - age, .stage = stage, .since = now});
    }

    void run_for(core::Duration age) {
        hold(core::Stage::Running, age).since = now - age;
        consumer.longest_call = age;
    }

    core::Blocker& fail(const std::string& error, core::Duration age = 10s) {
        auto& blocker = hold(core::Stage::BackingOff, age);
        blocker.failures = 3;
        blocker.last_error = error;
        return blocker;
    }

    [[nodiscard]] Snapshots snapshots(int partitions = 1) const {
        auto snapshot = std::make_shared<core::Snapshot>(consumer);
        snapshot->taken_at = now - silence;
        for (int i = 0; i < partitions; ++i) {
            snapshot->partitions.emplace_back(partition).id.partition += i;
        }
        return {snapshot};
    }

    [[nodiscard]] Diagnosis diagnosis(int partitions = 1) const {
        return diagnose(snapshots(partitions), options, now);
    }

    [[nodiscard]] std::string_view state() const {
        return info(diagnosis().partitions.at(0).finding.state).name;
    }
};

}  // namespace penstock::observe
