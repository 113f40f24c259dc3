// The fastest loop that librdkafka allows: batches from partition queues, with no guarantees.

#include <array>
#include <cstdio>
#include <semaphore>
#include <span>
#include <vector>

#include "client.hpp"
#include "work.hpp"

namespace bench {
namespace {

struct Partitions {
    std::vector<rd_kafka_queue_t*> queues;
    std::counting_semaphore<> filled{0};
};

/// The only member of its group is assigned once and never revoked.
void detach(rd_kafka_t* consumer, rd_kafka_resp_err_t /*event*/,
            rd_kafka_topic_partition_list_t* assigned, void* opaque) {
    auto& partitions = *static_cast<Partitions*>(opaque);
    for (const auto& id : std::span(assigned->elems, assigned->cnt)) {
        auto* queue = rd_kafka_queue_get_partition(consumer, id.topic, id.partition);
        rd_kafka_queue_forward(queue, nullptr);
        rd_kafka_queue_cb_event_enable(
            queue, [](rd_kafka_t*, void* it) { static_cast<Partitions*>(it)->filled.release(); },
            opaque);
        partitions.queues.push_back(queue);
    }
    rd_kafka_assign(consumer, assigned);
}

std::size_t handle_batch(rd_kafka_queue_t* queue, Work& work) {
    std::array<rd_kafka_message_t*, 512> batch;
    const auto count = rd_kafka_consume_batch_queue(queue, 0, batch.data(), batch.size());
    for (auto* taken : std::span(batch.data(), count)) {
        const Message message{taken};
        if (message->err) throw std::runtime_error{rd_kafka_message_errstr(taken)};
        work.handle(value_of(*message));
    }
    return count;
}

[[noreturn]] void run(const Job& job) {
    Board board{job};
    Work work{job, board};
    Partitions partitions;
    auto* conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, &partitions);
    rd_kafka_conf_set_rebalance_cb(conf, detach);
    auto* consumer = make_consumer(job, conf);
    subscribe(consumer, job);
    for (;;) {
        poll(consumer, 0);
        std::size_t handled = 0;
        for (auto* queue : partitions.queues) handled += handle_batch(queue, work);
        if (handled == 0) partitions.filled.try_acquire_for(std::chrono::milliseconds{5});
    }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error{"expected JOB"};
    bench::run(bench::Job{argv[1]});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
