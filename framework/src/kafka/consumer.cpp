#include "kafka/consumer.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <cstring>

namespace penstock::kafka {
namespace {

/// What a user's properties may override.
const Properties defaults{
    // Reading does not wake the fetcher, and a fetch for idle partitions holds up the next one for
    // their busy neighbour, so both waits are short.
    {"fetch.queue.backoff.ms", "1"},
    {"fetch.wait.max.ms", "10"},
    {"check.crcs", "true"},
    // The client also waits half of this before it looks for the group's coordinator.
    {"reconnect.backoff.ms", "20"},
    // New partitions and matching topics are found this soon.
    {"topic.metadata.refresh.interval.ms", "10000"},
    // The client cannot assign without one. A consumer with no group never joins or commits to it.
    {"group.id", "penstock-standalone"},
};

/// What the guarantees depend on.
const Properties fixed{
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    // Only the end event tells the offset beyond a transaction marker or a compacted tail.
    {"enable.partition.eof", "true"},
    {"auto.offset.reset", "error"},
};

bool names_eager_assignor(const Properties& properties) {
    const auto protocol = properties.find("group.protocol");
    if (protocol != properties.end() && protocol->second == "consumer") return false;
    const auto strategy = properties.find("partition.assignment.strategy");
    return strategy == properties.end() || !absl::StrContains(strategy->second, "cooperative");
}

PartitionList positions_of(Consumer::Partitions partitions) {
    auto list = new_list(partitions.size());
    for (const core::Partition* partition : partitions) {
        auto& entry = add(list, partition->id);
        entry.offset = partition->tracker.next();
        rd_kafka_topic_partition_set_leader_epoch(&entry, partition->tracker.next_leader_epoch());
    }
    return list;
}

absl::Status status_of(rd_kafka_resp_err_t code) {
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ? absl::OkStatus()
                                              : absl::InternalError(rd_kafka_err2str(code));
}

absl::Status status_of(const Error& error) {
    return error ? absl::InternalError(rd_kafka_error_string(error.get())) : absl::OkStatus();
}

/// The first error of a request, or of any partition in it.
rd_kafka_resp_err_t first_error(rd_kafka_resp_err_t code,
                                const rd_kafka_topic_partition_list_t* list) {
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR || list == nullptr) return code;
    const auto failed = std::ranges::find_if(entries(*list), &rd_kafka_topic_partition_t::err);
    return failed == entries(*list).end() ? code : failed->err;
}

core::CommitAnswer answer_for(rd_kafka_resp_err_t code) {
    using enum core::CommitAnswer::Kind;
    switch (code) {
        case RD_KAFKA_RESP_ERR_NO_ERROR:
            return {};
        case RD_KAFKA_RESP_ERR_OFFSET_METADATA_TOO_LARGE:
            return {MetadataTooLarge, rd_kafka_err2str(code)};
        case RD_KAFKA_RESP_ERR__TIMED_OUT:
        case RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE:
        case RD_KAFKA_RESP_ERR__TRANSPORT:
        case RD_KAFKA_RESP_ERR__WAIT_COORD:
        case RD_KAFKA_RESP_ERR__DESTROY_BROKER:
            return {Unanswered, rd_kafka_err2str(code)};
        case RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID:
        case RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID:
        case RD_KAFKA_RESP_ERR_FENCED_MEMBER_EPOCH:
        case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
        case RD_KAFKA_RESP_ERR__FATAL:
            return {Fenced, rd_kafka_err2str(code)};
        default:
            return {Failed, rd_kafka_err2str(code)};
    }
}

Rebalance rebalance_of(const Event& event) {
    Rebalance rebalance{rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS};
    for (const auto& entry : entries(*rd_kafka_event_topic_partition_list(event.get()))) {
        rebalance.partitions.push_back({entry.topic, entry.partition});
    }
    std::ranges::sort(rebalance.partitions);
    return rebalance;
}

}  // namespace

Consumer::Consumer(Properties properties, spdlog::logger& log, Listener& listener)
    : bootstrap_{properties["bootstrap.servers"]},
      eager_assignor_{names_eager_assignor(properties)},
      client_{connect(std::move(properties), log)},
      events_{rd_kafka_queue_get_consumer(client()), listener} {
    rd_kafka_poll_set_consumer(client());
}

Client Consumer::connect(Properties properties, spdlog::logger& log) {
    properties.insert(defaults.begin(), defaults.end());
    for (const auto& [name, value] : fixed) properties[name] = value;
    Conf conf = make_conf(properties, &log);
    rd_kafka_conf_set_events(
        conf.get(), RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_OFFSET_COMMIT | RD_KAFKA_EVENT_ERROR);
    traffic_.watch(conf.get());
    return make_client(RD_KAFKA_CONSUMER, std::move(conf));
}

absl::Status Consumer::subscribe(std::span<const std::string> names) {
    const auto list = new_list(names.size());
    for (const auto& name : names) add(list, {name, RD_KAFKA_PARTITION_UA});
    eager_ = eager_assignor_;
    return status_of(rd_kafka_subscribe(client(), list.get()));
}

std::optional<Consumer::News> Consumer::poll() {
    if (refusal_) return *std::exchange(refusal_, std::nullopt);
    while (const Event event = events_.poll()) {
        switch (rd_kafka_event_type(event.get())) {
            case RD_KAFKA_EVENT_REBALANCE:
                rebalance_waiting_ = true;
                return rebalance_of(event);
            case RD_KAFKA_EVENT_OFFSET_COMMIT:
                return answer_for(first_error(rd_kafka_event_error(event.get()),
                                              rd_kafka_event_topic_partition_list(event.get())));
            case RD_KAFKA_EVENT_ERROR:
                return explain(event, bootstrap_);
            default:
                break;
        }
    }
    return std::nullopt;
}

bool Consumer::member() const {
    const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> group{
        rd_kafka_consumer_group_metadata(client())};
    return group && rd_kafka_consumer_group_metadata_generation_id(group.get()) > 0;
}

bool Consumer::assignment_lost() const { return rd_kafka_assignment_lost(client()) != 0; }

absl::Status Consumer::assign(Partitions partitions) {
    rebalance_waiting_ = false;
    const auto list = positions_of(partitions);
    return eager_ ? status_of(rd_kafka_assign(client(), list.get()))
                  : status_of(Error{rd_kafka_incremental_assign(client(), list.get())});
}

absl::Status Consumer::unassign(std::span<const core::TopicPartition> partitions) {
    rebalance_waiting_ = false;
    if (eager_) return status_of(rd_kafka_assign(client(), nullptr));
    return status_of(Error{rd_kafka_incremental_unassign(client(), list_of(partitions).get())});
}

bool Consumer::seek(Partitions partitions) {
    if (partitions.empty()) return true;
    const auto list = positions_of(partitions);
    // This waits for the client's own thread, and not for a broker.
    const Error error{rd_kafka_seek_partitions(client(), list.get(), 1000)};
    return first_error(rd_kafka_error_code(error.get()), list.get()) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

absl::Status Consumer::restart(Partitions stopped, Partitions all) {
    if (eager_) return assign(all);
    const Error error{rd_kafka_incremental_unassign(client(), positions_of(stopped).get())};
    return error ? status_of(error) : assign(stopped);
}

void Consumer::pause(std::span<const core::TopicPartition> partitions) {
    if (!partitions.empty()) rd_kafka_pause_partitions(client(), list_of(partitions).get());
}

void Consumer::resume(std::span<const core::TopicPartition> partitions) {
    if (!partitions.empty()) rd_kafka_resume_partitions(client(), list_of(partitions).get());
}

void Consumer::nudge(std::span<const core::TopicPartition> partitions) {
    if (partitions.empty()) return;
    const auto list = list_of(partitions);
    for (auto& entry : entries(*list)) entry.offset = RD_KAFKA_OFFSET_SPEC_LATEST;
    // Any request to a partition's leader will do; `poll` drops the answer.
    rd_kafka_ListOffsets(client(), list.get(), nullptr, events_.get());
}

void Consumer::commit(std::span<const core::Commit> commits) {
    const auto list = new_list(commits.size());
    for (const core::Commit& commit : commits) {
        auto& entry = add(list, commit.partition->id);
        entry.offset = commit.offset;
        rd_kafka_topic_partition_set_leader_epoch(&entry, commit.leader_epoch);
        // The list frees it.
        entry.metadata = rd_kafka_mem_malloc(client(), commit.metadata.size() + 1);
        entry.metadata_size = commit.metadata.size();
        std::memcpy(entry.metadata, commit.metadata.c_str(), commit.metadata.size() + 1);
    }
    const auto code = rd_kafka_commit_queue(client(), list.get(), events_.get(), nullptr, nullptr);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) refusal_ = answer_for(code);
}

std::optional<std::int64_t> Consumer::high_watermark(const core::TopicPartition& id) const {
    std::int64_t low = -1;
    std::int64_t high = -1;
    rd_kafka_get_watermark_offsets(client(), id.topic.c_str(), id.partition, &low, &high);
    return high >= 0 ? std::optional{high} : std::nullopt;
}

bool Consumer::close(core::Time deadline) {
    const Queue queue{rd_kafka_queue_new(client())};
    // It refuses after a fatal error, when there is no group left to leave.
    if (Error{rd_kafka_consumer_close_queue(client(), queue.get())}) return true;
    while (rd_kafka_consumer_closed(client()) == 0) {
        if (std::chrono::steady_clock::now() >= deadline) return false;
        // While closing, the client takes this as the answer under every protocol.
        if (rebalance_waiting_) rd_kafka_assign(client(), nullptr);
        const Event event{rd_kafka_queue_poll(queue.get(), 5)};
        rebalance_waiting_ = rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE;
    }
    return true;
}

}  // namespace penstock::kafka
