#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/call.hpp"
#include "core/options.hpp"
#include "core/snapshot.hpp"

namespace penstock::core {

class Job;
struct Partition;
struct Record;

/// One partition's part of a commit.
struct Commit {
    Partition* partition = nullptr;
    std::int64_t offset = 0;
    std::int32_t leader_epoch = -1;
    std::string metadata;
    /// The tracker's, when this was made.
    std::uint64_t revision = 0;
};

/// What became of a commit. Unless it is `Accepted`, any part of it may or may not have landed.
struct CommitAnswer {
    enum class Kind {
        Accepted,
        Failed,
        /// The connection was given up, so the request may still be on its way.
        Unanswered,
        MetadataTooLarge,
        /// The group no longer counts this consumer as the owner, so a handover need not wait.
        Fenced,
    };

    Kind kind = Kind::Accepted;
    std::string error;
};

/// Something that an operator should be able to read about.
enum class Incident {
    /// These come with the record.
    WillRetry,
    Held,
    DeadLettered,
    DeadLetterRefused,
    Dropped,
    /// These come with none.
    OutageBegan,
    OutageEnded,
    DeadLettersSuspended,
    RepeatedCompletion,
};

/// All that the engine does to the world. No member may call back into the engine.
class Port {
public:
    /// Has a worker run the job, and then hands it to `Engine::job_ended`.
    virtual void run(Job& job) = 0;
    /// Answered by `Engine::commit_answered`.
    virtual void commit(std::span<const Commit> commits) = 0;
    /// Answered by `Engine::delivered`, with the same `cause`.
    virtual void produce(const Message& message, Record& cause) = 0;
    /// The engine has moved the partition: reading must go on from its tracker's `next()`.
    virtual void refetch(Partition& partition) = 0;
    virtual void report(Incident incident, const Record* record) = 0;

protected:
    ~Port() = default;
};

/// What the parts of one engine have in common.
struct Context {
    const Options options;
    Port& port;
    Time now{};
    Totals totals{};
    /// Records finished since the last commit was sent.
    std::size_t uncommitted = 0;
};

}  // namespace penstock::core
