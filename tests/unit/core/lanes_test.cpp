#include "core/lanes.hpp"

#include <algorithm>
#include <map>

#include "core/ready_queue.hpp"
#include "unit/core/notation.hpp"
#include "unit/core/property.hpp"

namespace penstock::core {
namespace {

/// Which of these records lead, as "yn" for yes and no. Each is a key and a partition.
std::string leaders(Ordering ordering, std::initializer_list<std::pair<const char*, int>> keys) {
    Records records;
    Lanes lanes{ordering};
    std::string shown;
    for (const auto& [key, partition] : keys) {
        Record& record = records.make(0, key, partition);
        lanes.append(record);
        shown += record.leads ? 'y' : 'n';
    }
    return shown;
}

TEST(Lanes, NullKeysAreUnorderedAndEmptyOnesAreNot) {
    EXPECT_EQ(leaders(Ordering::Key, {{"_", 0}, {"_", 0}, {"", 0}, {"", 0}}), "yyyn");
}

TEST(Lanes, FollowTheOrdering) {
    EXPECT_EQ(leaders(Ordering::Key, {{"a", 0}, {"a", 1}, {"b", 0}, {"a", 0}}), "yyyn");
    EXPECT_EQ(leaders(Ordering::Partition, {{"a", 0}, {"a", 1}, {"b", 0}, {"_", 0}}), "yynn");
    EXPECT_EQ(leaders(Ordering::None, {{"a", 0}, {"a", 0}}), "yy");
}

TEST(Lanes, KeepTheirRecordsAsTheTableGrows) {
    Records records;
    Lanes lanes{Ordering::Key};
    std::vector<Record*> all;
    for (int i = 0; i < 4000; ++i) {
        lanes.append(*all.emplace_back(&records.make(i, std::to_string(i % 2000), 0)));
    }
    EXPECT_EQ(lanes.size(), 2000);
    for (int i = 0; i < 4000; ++i) {
        ASSERT_EQ(lanes.remove(*all[i]), i < 2000 ? all[i + 2000] : nullptr);
    }
    EXPECT_EQ(lanes.size(), 0);
}

TEST(Lanes, AgreeWithAQueueForEachKey) {
    expect_property([](const Steps& steps) {
        Records records;
        Lanes lanes{Ordering::Key};
        std::map<int, std::vector<Record*>> model;
        std::int64_t offset = 0;
        for (const auto& [operation, choice] : steps) {
            auto& queue = model[choice % 6];
            if (operation % 8 < 5 || queue.empty()) {
                queue.push_back(&records.make(offset++, std::to_string(choice % 3), choice % 2));
                lanes.append(*queue.back());
            } else if (operation % 8 < 7) {
                RC_ASSERT(lanes.remove(*queue.front()) == (queue.size() > 1 ? queue[1] : nullptr));
                queue.erase(queue.begin());
            } else {
                const auto odd = [](const Record& record) { return record.position % 2 == 1; };
                lanes.prune(*queue.front(), odd);
                std::erase_if(queue, [&](const Record* record) { return odd(*record); });
            }
            std::erase_if(model, [](const auto& lane) { return lane.second.empty(); });

            RC_ASSERT(lanes.size() == model.size());
            for (const auto& [key, lane] : model) {
                for (std::size_t i = 0; i < lane.size(); ++i) {
                    RC_ASSERT(lane[i]->leads == (i == 0));
                    RC_ASSERT(lane[i]->next_in_lane ==
                              (i + 1 < lane.size() ? lane[i + 1] : nullptr));
                }
            }
        }
    });
}

TEST(ReadyQueue, AgreesWithASortedMap) {
    expect_property([](const Steps& steps) {
        Records records;
        ReadyQueue queue;
        std::map<std::uint64_t, Record*> model;
        for (const auto& [operation, turn] : steps) {
            if (operation % 8 < 5 || model.empty()) {
                if (!model.contains(turn)) queue.push(*(model[turn] = &records.make(turn)));
            } else if (operation % 8 == 5) {
                RC_ASSERT(&queue.pop() == model.extract(model.begin()).mapped());
            } else if (operation % 8 == 6) {
                RC_ASSERT(model.erase(queue.pop_probe().turn) == 1U);
            } else {
                queue.remove_if([](const Record& record) { return record.turn % 3 == 0; });
                std::erase_if(model, [](const auto& entry) { return entry.first % 3 == 0; });
            }
            RC_ASSERT(queue.size() == model.size());
            if (!model.empty()) RC_ASSERT(&queue.front() == model.begin()->second);
        }
    });
}

TEST(ReadyQueue, ProbesWithTheNewestRecordThatHasNeverFailed) {
    Records records;
    ReadyQueue queue;
    for (const int turn : {1, 2}) queue.push(records.make(turn));
    Record& failed = records.make(3);
    failed.past();
    queue.push(failed);
    EXPECT_EQ(queue.pop_probe().turn, 2);
}

}  // namespace
}  // namespace penstock::core
