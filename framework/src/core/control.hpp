#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace penstock::core {

struct TopicPartition {
    std::string topic;
    std::int32_t partition = 0;

    auto operator<=>(const TopicPartition&) const = default;

    /// As people write it: `orders/3`.
    [[nodiscard]] std::string name() const { return topic + '/' + std::to_string(partition); }
};

/// A place in a partition.
struct Position {
    enum class Kind { Start, End, Offset, Timestamp };

    Kind kind = Kind::Start;
    /// The offset, or milliseconds since the Unix epoch.
    std::int64_t value = 0;
};

/// Something that an operator or a handler's own code asks of a running pipeline.
struct Command {
    enum class Kind { Pause, Resume, Retry, Seek, Skip, Commit };

    Kind kind = Kind::Commit;
    /// Absent for every topic, or for every partition. `Skip` needs both.
    std::optional<std::string> topic;
    std::optional<std::int32_t> partition;
    /// Where to `Seek`, or the offset to `Skip`.
    Position position;
    /// Say what a `Seek` or `Skip` would do, and do nothing.
    bool preview = false;

    [[nodiscard]] bool covers(const TopicPartition& id) const {
        return topic.value_or(id.topic) == id.topic &&
               partition.value_or(id.partition) == id.partition;
    }
};

/// What a command did to one partition, or why it was refused.
struct Effect {
    TopicPartition partition;
    bool refused = false;
    std::string text;
};

/// The handle on a running pipeline that plugins, the embedding API and the command line share.
/// Safe on any thread, and never blocks.
class Control {
public:
    /// Gets one effect for each partition that the command covers and this process owns. Runs on
    /// a polling thread, so must not block.
    using Answer = std::function<void(std::vector<Effect>)>;

    /// `answer` may be empty.
    virtual void submit(Command command, Answer answer) = 0;

    /// Drains and commits, as SIGTERM does, for the whole process.
    virtual void stop() = 0;

protected:
    ~Control() = default;
};

}  // namespace penstock::core
