#include "kafka/group_owners.hpp"

#include <chrono>
#include <span>
#include <stdexcept>

#include "kafka/client.hpp"

namespace penstock::kafka {
namespace {

Event await(rd_kafka_queue_t* replies, const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{5};
    while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) {
        Event reply{rd_kafka_queue_poll(replies, 20)};
        if (!reply) continue;
        if (rd_kafka_event_error(reply.get()) == RD_KAFKA_RESP_ERR_NO_ERROR) return reply;
        throw std::runtime_error{rd_kafka_event_error_string(reply.get())};
    }
    throw std::runtime_error{"the coordinator did not answer"};
}

std::string describe(const rd_kafka_MemberDescription_t* member) {
    // The broker writes an address as Java does, after a slash.
    const std::string host = rd_kafka_MemberDescription_host(member);
    const char* instance = rd_kafka_MemberDescription_group_instance_id(member);
    return std::string{"client "} + rd_kafka_MemberDescription_client_id(member) + " on " +
           host.substr(host.find('/') + 1) +
           (instance != nullptr && *instance != '\0' ? std::string{", instance "} + instance : "");
}

}  // namespace

std::map<core::TopicPartition, std::string> group_owners(
    const std::map<std::string, std::string>& properties, const std::string& group,
    const std::stop_token& stop) {
    const auto client = make_client(RD_KAFKA_PRODUCER, make_conf(properties));
    const Queue replies{rd_kafka_queue_new(client.get())};
    const char* name = group.c_str();
    rd_kafka_DescribeConsumerGroups(client.get(), &name, 1, nullptr, replies.get());
    const auto reply = await(replies.get(), stop);

    std::size_t count = 0;
    auto* const* groups = rd_kafka_DescribeConsumerGroups_result_groups(
        rd_kafka_event_DescribeConsumerGroups_result(reply.get()), &count);
    std::map<core::TopicPartition, std::string> owners;
    for (const auto* each : std::span{groups, count}) {
        if (const auto* error = rd_kafka_ConsumerGroupDescription_error(each)) {
            throw std::runtime_error{rd_kafka_error_string(error)};
        }
        for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(each); ++i) {
            const auto* member = rd_kafka_ConsumerGroupDescription_member(each, i);
            const auto* owned =
                rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member));
            if (owned == nullptr) continue;
            for (const auto& entry : entries(*owned)) {
                owners[{entry.topic, entry.partition}] = describe(member);
            }
        }
    }
    return owners;
}

}  // namespace penstock::kafka
