#pragma once

#include <penstock/abi.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace penstock {

/// One partition. As the target of a command it may be `{"orders"}` for all of a topic's
/// partitions, or `{}` for all that this process owns.
struct Partition {
    std::string topic{};
    std::int32_t partition = -1;

    bool operator==(const Partition&) const = default;
};

/// A partition that is about to be read.
struct Assigned : Partition {
    /// The group's offset, if it has one.
    std::optional<std::int64_t> committed{};
    /// Set this to start there, whatever is committed.
    std::optional<std::int64_t> start{};
};

/// The handle on a running pipeline. Cheap to copy, and safe on any thread. Each member returns at
/// once and takes effect soon after; a refusal is logged.
class Control {
public:
    Control(const penstock_host* host, penstock_pipeline* pipeline)
        : host_{host}, pipeline_{pipeline} {}

    void pause(const Partition& target = {}) const { send(PENSTOCK_PAUSE, target); }
    void resume(const Partition& target = {}) const { send(PENSTOCK_RESUME, target); }

    void seek(const Partition& target, std::int64_t offset) const {
        send(PENSTOCK_SEEK_OFFSET, target, offset);
    }
    /// To the first record at or after `time`.
    void seek(const Partition& target, std::chrono::system_clock::time_point time) const {
        send(PENSTOCK_SEEK_TIME, target,
             std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count());
    }
    void seek_to_start(const Partition& target) const { send(PENSTOCK_SEEK_START, target); }
    void seek_to_end(const Partition& target) const { send(PENSTOCK_SEEK_END, target); }

    /// Commits what is finished now, rather than at the next interval.
    void request_commit() const { send(PENSTOCK_COMMIT, {}); }

    /// Drains and commits every pipeline, as SIGTERM does.
    void stop() const { send(PENSTOCK_STOP, {}); }

private:
    void send(std::int32_t kind, const Partition& target, std::int64_t position = 0) const {
        const char* topic = target.topic.empty() ? nullptr : target.topic.c_str();
        const penstock_command command{kind, topic, target.partition, position};
        host_->control(pipeline_, &command);
    }

    const penstock_host* host_;
    penstock_pipeline* pipeline_;
};

}  // namespace penstock
