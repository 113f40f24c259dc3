#pragma once

#include <optional>
#include <vector>

#include "runtime/errand.hpp"
#include "runtime/reader.hpp"

namespace penstock::runtime {

/// Keeps up with the cluster on a timer, for what the client does not tell: which topics exist,
/// whether one has been made again, and where the logs end that backpressure keeps it from
/// fetching. Owned by the polling thread.
class Survey {
public:
    Survey(const Station& station, const Reader& reader)
        : station_{station}, reader_{reader}, errand_{station.doorbell} {}

    void step(core::Time now);
    /// Notes the log ends that the client has seen by itself. Call it before a snapshot.
    void note_watermarks() const;
    /// Notes the topics that partitions have just been assigned from.
    void assigned(const kafka::Topics& topics);

    /// The topics as they were first seen, and last; absent until a broker has answered.
    [[nodiscard]] const std::optional<kafka::Topics>& at_start() const { return at_start_; }
    [[nodiscard]] const kafka::Topics& latest() const { return latest_; }
    /// True once each time that `latest` has been brought up to date.
    [[nodiscard]] bool take_news() { return std::exchange(news_, false); }
    [[nodiscard]] bool running() const { return errand_.running(); }

private:
    struct Findings {
        absl::StatusOr<kafka::Topics> topics;
        absl::StatusOr<kafka::ByPartition<std::int64_t>> ends;
    };

    [[nodiscard]] std::vector<std::string> named_topics() const;
    void set_out();
    void note(const kafka::Topics& topics);

    const Station& station_;
    const Reader& reader_;
    std::optional<kafka::Topics> at_start_;
    kafka::Topics latest_;
    bool news_ = false;
    /// The id that each topic had when its owned partitions were last positioned.
    std::map<std::string, std::string> ids_;
    /// An assignment has come since the errand set out, so its topics may be out of date.
    bool overtaken_ = false;
    core::Time due_at_;
    Errand<Findings> errand_;
};

}  // namespace penstock::runtime
