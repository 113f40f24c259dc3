#include "kafka/cluster.hpp"

#include <absl/strings/str_cat.h>

namespace penstock::kafka {
namespace {

constexpr int timeout_ms = 4000;

absl::Status failure(std::string_view question, rd_kafka_resp_err_t code) {
    return absl::UnavailableError(
        absl::StrCat("cannot get ", question, ": ", rd_kafka_err2str(code)));
}

core::TopicPartition id_of(const rd_kafka_topic_partition_t& entry) {
    return {entry.topic, entry.partition};
}

/// What ListOffsets takes for a position.
std::int64_t timestamp_for(core::Position position) {
    switch (position.kind) {
        case core::Position::Kind::Start:
            return RD_KAFKA_OFFSET_BEGINNING;
        case core::Position::Kind::End:
            return RD_KAFKA_OFFSET_END;
        default:
            return std::max<std::int64_t>(position.value, 0);
    }
}

}  // namespace

/// Left to itself, the client asks the controller about topics, which need not be reachable.
absl::StatusOr<std::int32_t> Cluster::live_broker() const {
    if (const std::int32_t known = broker_; known >= 0) return known;
    const rd_kafka_metadata_t* reply = nullptr;
    const auto code = rd_kafka_metadata(client_, 0, nullptr, &reply, timeout_ms);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return failure("the cluster's metadata", code);
    const Metadata metadata{reply};
    if (reply->orig_broker_id >= 0) return reply->orig_broker_id;
    if (reply->broker_cnt > 0) return reply->brokers[0].id;
    return failure("the cluster's metadata", RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE);
}

absl::StatusOr<Topics> Cluster::topics(std::span<const std::string> names) const {
    if (names.empty()) return Topics{};
    const auto broker = live_broker();
    if (!broker.ok()) return broker.status();
    std::vector<const char*> pointers;
    pointers.reserve(names.size());
    for (const auto& name : names) pointers.push_back(name.c_str());
    const Owned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> collection{
        rd_kafka_TopicCollection_of_topic_names(pointers.data(), pointers.size())};
    const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options{
        rd_kafka_AdminOptions_new(client_, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS)};
    rd_kafka_AdminOptions_set_request_timeout(options.get(), timeout_ms, nullptr, 0);
    rd_kafka_AdminOptions_set_broker(options.get(), *broker, nullptr, 0);
    const Queue replies{rd_kafka_queue_new(client_)};
    rd_kafka_DescribeTopics(client_, collection.get(), options.get(), replies.get());
    const Event reply{rd_kafka_queue_poll(replies.get(), timeout_ms)};
    const auto code = reply ? rd_kafka_event_error(reply.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    broker_ = code == RD_KAFKA_RESP_ERR_NO_ERROR ? *broker : -1;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return failure("the topics' metadata", code);

    std::size_t count = 0;
    const auto* const* described = rd_kafka_DescribeTopics_result_topics(
        rd_kafka_event_DescribeTopics_result(reply.get()), &count);
    Topics topics;
    for (const auto* topic : std::span{described, count}) {
        const char* name = rd_kafka_TopicDescription_name(topic);
        const auto error = rd_kafka_error_code(rd_kafka_TopicDescription_error(topic));
        if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
        if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
            return failure(absl::StrCat("topic ", name), error);
        std::size_t partitions = 0;
        rd_kafka_TopicDescription_partitions(topic, &partitions);
        topics[name] = {rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(topic)),
                        static_cast<std::int32_t>(partitions)};
    }
    return topics;
}

absl::StatusOr<Topics> Cluster::all_topics() const {
    const rd_kafka_metadata_t* reply = nullptr;
    const auto code = rd_kafka_metadata(client_, 1, nullptr, &reply, timeout_ms);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return failure("the list of topics", code);
    const Metadata metadata{reply};
    Topics topics;
    for (const auto& topic : std::span{reply->topics, static_cast<std::size_t>(reply->topic_cnt)}) {
        topics[topic.topic].partitions = topic.partition_cnt;
    }
    return topics;
}

absl::StatusOr<ByPartition<Committed>> Cluster::committed(
    std::span<const core::TopicPartition> partitions) const {
    const auto list = list_of(partitions);
    const auto code = rd_kafka_committed(client_, list.get(), timeout_ms);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return failure("the committed offsets", code);
    ByPartition<Committed> committed;
    for (const auto& entry : entries(*list)) {
        if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
            return failure("the committed offset of " + id_of(entry).name(), entry.err);
        }
        if (entry.offset < 0) continue;
        committed[id_of(entry)] = {entry.offset,
                                   rd_kafka_topic_partition_get_leader_epoch(&entry),
                                   {static_cast<const char*>(entry.metadata), entry.metadata_size}};
    }
    return committed;
}

absl::StatusOr<ByPartition<std::int64_t>> Cluster::offsets(
    std::span<const core::TopicPartition> partitions, core::Position position) const {
    ByPartition<std::int64_t> offsets;
    if (partitions.empty()) return offsets;
    if (position.kind == core::Position::Kind::Timestamp) {
        // The ends come first, so that a record which arrives in between is not passed over.
        auto ends = this->offsets(partitions, {core::Position::Kind::End});
        if (!ends.ok()) return ends;
        offsets = *std::move(ends);
    }
    const auto list = list_of(partitions);
    for (auto& entry : entries(*list)) entry.offset = timestamp_for(position);
    const auto code = rd_kafka_offsets_for_times(client_, list.get(), timeout_ms);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return failure("the partitions' offsets", code);
    for (const auto& entry : entries(*list)) {
        if (entry.err == RD_KAFKA_RESP_ERR_NO_ERROR && entry.offset >= 0) {
            offsets[id_of(entry)] = entry.offset;
        } else if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR || !offsets.contains(id_of(entry))) {
            return failure("the offsets of " + id_of(entry).name(), entry.err);
        }
    }
    return offsets;
}

}  // namespace penstock::kafka
