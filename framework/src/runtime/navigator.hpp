#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "runtime/errand.hpp"
#include "runtime/reader.hpp"

namespace penstock::runtime {

/// A command, and who waits to hear what it did.
struct Request {
    core::Command command;
    core::Control::Answer answer;
};

/// Carries out commands in the order given, and makes every move of a position: a seek, or the
/// recovery from an offset that is no longer in its log. Both need the broker's word on where the
/// log begins and ends. Owned by the polling thread.
class Navigator {
public:
    Navigator(const Station& station, Reader& reader)
        : station_{station}, reader_{reader}, errand_{station.doorbell} {}

    void submit(Request request) { requests_.push_back(std::move(request)); }
    /// A seek waits while `rebalancing`, since it may be meant for partitions on their way.
    void step(core::Time now, bool rebalancing);
    /// Answers what is still waiting, with no effects.
    void dismiss();

    [[nodiscard]] bool running() const { return errand_.running(); }

private:
    using Offsets = kafka::ByPartition<std::int64_t>;

    struct Bounds {
        Offsets starts;
        Offsets ends;
        Offsets targets;
    };

    void look_up(std::vector<core::TopicPartition> partitions, core::Position target);
    void finish_seek(const absl::StatusOr<Bounds>& bounds);
    core::Effect seek(core::Partition& partition, const core::Command& command,
                      const Bounds& bounds);
    void recover(const Reader::Stray& stray, const Bounds& bounds);
    void answer(std::vector<core::Effect> effects);

    const Station& station_;
    Reader& reader_;
    std::deque<Request> requests_;
    /// The errand is for the reader's strays, and not for the first request.
    bool recovering_ = false;
    core::Time retry_at_;
    Errand<absl::StatusOr<Bounds>> errand_;
};

}  // namespace penstock::runtime
