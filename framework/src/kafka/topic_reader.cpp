#include "kafka/topic_reader.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include <cstring>
#include <semaphore>
#include <stdexcept>

#include "kafka/partition_queue.hpp"

namespace penstock::kafka {
namespace {

constexpr std::chrono::seconds longest_silence{30};

struct Arrivals final : Listener {
    void notify() override { count.release(); }

    std::counting_semaphore<> count{0};
};

template <typename Value>
Value required(absl::StatusOr<Value> answer) {
    if (!answer.ok()) throw std::runtime_error{std::string{answer.status().message()}};
    return *std::move(answer);
}

void require(rd_kafka_resp_err_t code, std::string_view action) {
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return;
    throw std::runtime_error{absl::StrCat("cannot ", action, ": ", rd_kafka_err2str(code))};
}

Client connect(Properties properties, const std::string& group) {
    properties["group.id"] = group;
    properties["enable.auto.commit"] = "false";
    properties["enable.partition.eof"] = "true";
    properties["auto.offset.reset"] = "earliest";
    properties["fetch.wait.max.ms"] = properties["fetch.queue.backoff.ms"] = "10";
    properties.try_emplace("check.crcs", "true");
    return make_client(RD_KAFKA_CONSUMER, make_conf(properties));
}

}  // namespace

TopicReader::TopicReader(Properties properties, const std::string& group, const std::string& topic)
    : client_{connect(std::move(properties), group)}, cluster_{client_.get()} {
    const Topics topics = required(cluster_.topics({&topic, 1}));
    if (topics.empty()) throw std::runtime_error{"the topic " + topic + " does not exist"};
    for (std::int32_t i = 0; i < topics.at(topic).partitions; ++i)
        partitions_.push_back({topic, i});
    starts_ = required(cluster_.offsets(partitions_, {core::Position::Kind::Start}));
    ends_ = required(cluster_.offsets(partitions_, {core::Position::Kind::End}));
}

Checkpoints TopicReader::checkpoints() const {
    Checkpoints checkpoints;
    for (const auto& id : partitions_) checkpoints[id.partition] = {};
    for (const auto& [id, commit] : required(cluster_.committed(partitions_))) {
        checkpoints[id.partition] = core::decode_metadata(commit.offset, commit.metadata)
                                        .value_or(core::Checkpoint{.offset = commit.offset});
    }
    return checkpoints;
}

void TopicReader::commit(const Checkpoints& checkpoints) const {
    if (checkpoints.empty()) return;
    const auto list = new_list(checkpoints.size());
    for (const auto& [partition, checkpoint] : checkpoints) {
        auto& entry = add(list, partitions_.at(partition));
        const std::string metadata = core::encode_metadata(checkpoint);
        entry.offset = checkpoint.offset;
        entry.metadata = strdup(metadata.c_str());  // The list frees it.
        entry.metadata_size = metadata.size();
    }
    require(rd_kafka_commit(client_.get(), list.get(), 0), "commit");
    for (const auto& entry : entries(*list)) require(entry.err, "commit");
}

void TopicReader::read(std::int32_t partition, std::int64_t offset, const Visitor& visit) const {
    const core::TopicPartition& id = partitions_.at(partition);
    const std::int64_t end = ends_.at(id);
    offset = std::max(offset, starts_.at(id));
    if (offset >= end) return;

    Arrivals arrivals;
    PartitionQueue queue{client_.get(), id, arrivals};
    const auto list = new_list(1);
    add(list, id).offset = offset;
    require(rd_kafka_assign(client_.get(), list.get()), "read " + id.name());
    const absl::Cleanup unassign = [this] { rd_kafka_assign(client_.get(), nullptr); };
    for (bool more = true; more;) {
        const auto outcome = queue.read(PartitionQueue::largest_read, [&](const auto& incoming) {
            more = more && incoming.position < end && visit(incoming);
        });
        if (outcome.error) {
            throw std::runtime_error{"cannot read " + id.name() + ": " + outcome.error->text};
        }
        if (outcome.end) return;
        if (outcome.taken == 0 && !arrivals.count.try_acquire_for(longest_silence)) {
            require(RD_KAFKA_RESP_ERR__TIMED_OUT, "read " + id.name());
        }
    }
}

}  // namespace penstock::kafka
