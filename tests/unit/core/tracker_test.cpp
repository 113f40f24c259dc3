#include <map>
#include <set>

#include "unit/core/notation.hpp"
#include "unit/core/property.hpp"

namespace penstock::core {
namespace {

struct Tracker : OffsetTracker {
    Tracker() = default;
    explicit Tracker(const Checkpoint& checkpoint) { start(checkpoint); }

    /// Whether it has to run.
    bool deliver(const Incoming& record) {
        if (!read(record)) return false;
        add(*(running[record.position] = &Record::copy_of(record)));
        return true;
    }

    void finish_at(std::int64_t offset) {
        Record& record = *running.extract(offset).mapped();
        finish(record);
        Record::destroy(record);
    }

    void rewind_to(std::int64_t offset) {
        RecordList dropped;
        rewind(offset, dropped);
        running.erase(running.lower_bound(offset), running.end());
    }

    std::map<std::int64_t, Record*> running;
};

TEST(OffsetTracker, CommitWaitsForTheLowestUnfinishedRecord) {
    Tracker tracker;
    for (const int offset : {10, 11, 15, 16}) tracker.deliver(incoming(offset));
    for (const int offset : {16, 10, 15}) tracker.finish_at(offset);
    EXPECT_EQ(show(tracker.checkpoint()), "11 +12..17");
}

TEST(OffsetTracker, InheritedRangesStayInTheCheckpointUntilPassed) {
    Tracker tracker{{.offset = 3, .finished = {{5, 9}}, .newest = {-1, 0}}};
    tracker.deliver(incoming(3));
    EXPECT_EQ(show(tracker.checkpoint()), "3 +5..9");
    EXPECT_EQ(tracker.unread(20), 12);
}

TEST(OffsetTracker, ARecordNewerByEpochOrTimestampVoidsTheInheritedRanges) {
    for (const Newest newest : {Newest{4, 100}, Newest{3, 101}}) {
        Tracker tracker{{.offset = 5, .finished = {{5, 7}, {8, 9}}, .newest = {3, 100}}};
        EXPECT_FALSE(tracker.deliver(incoming(5)));
        Incoming reused = incoming(6);
        reused.leader_epoch = newest.leader_epoch;
        reused.view.timestamp = newest.timestamp;
        EXPECT_TRUE(tracker.deliver(reused));
        EXPECT_EQ(show(tracker.checkpoint()), "6");
    }
}

TEST(OffsetTracker, ForgetsWhatLiesPastTheEndOfTheLog) {
    Tracker tracker{{.offset = 0, .finished = {{2, 6}, {8, 9}}}};
    tracker.forget_from(4);
    EXPECT_EQ(show(tracker.checkpoint()), "0 +2..4");
}

TEST(OffsetTracker, AgreesWithASetOfFinishedOffsets) {
    expect_property([](const Steps& steps) {
        Tracker tracker;
        // Offsets that held no record count as finished.
        std::set<std::int64_t> finished;
        std::int64_t next = 0;
        std::int64_t highest = 0;
        for (const auto& [operation, choice] : steps) {
            const auto before = std::pair{tracker.revision(), show(tracker.checkpoint())};
            const auto& running = tracker.running;
            if (operation % 8 < 4 || running.empty()) {
                while (next >= highest && choice % 4 == 0 && next % 5 != 0) finished.insert(next++);
                RC_ASSERT(tracker.deliver(incoming(next)) == !finished.contains(next));
                RC_ASSERT(!tracker.deliver(incoming(next)));
                highest = std::max(highest, ++next);
            } else if (const auto offset =
                           std::next(running.begin(), choice % std::ssize(running))->first;
                       operation % 8 < 7) {
                tracker.finish_at(offset);
                finished.insert(offset);
            } else {
                tracker.rewind_to(next = offset);
                // A new owner knows all that the old one did.
                if (running.empty()) tracker.start(tracker.checkpoint());
            }

            const Checkpoint checkpoint = tracker.checkpoint();
            std::set<std::int64_t> claimed;
            for (std::int64_t i = 0; i < checkpoint.offset; ++i) claimed.insert(i);
            for (const Range& range : checkpoint.finished) {
                for (std::int64_t i = range.begin; i < range.end; ++i) claimed.insert(i);
            }
            RC_ASSERT(claimed == finished);
            RC_ASSERT(checkpoint.offset == (running.empty() ? next : running.begin()->first));
            RC_ASSERT(tracker.revision() != before.first || show(checkpoint) == before.second);
        }
    });
}

}  // namespace
}  // namespace penstock::core
