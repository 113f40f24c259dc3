#include "client.hpp"
#include "commands.hpp"
#include "work.hpp"

namespace bench {

void bare_loop(const Job& job) {
    Board board{job};
    Work work{job, board};
    auto* consumer = make_consumer(job);
    subscribe(consumer, job);
    for (;;) {
        if (const auto message = poll(consumer, 1000)) work.handle(value_of(*message));
    }
}

void forward_loop(const Job& job) {
    Producer producer{job, job.text("destination")};
    auto* consumer = make_consumer(job);
    subscribe(consumer, job);
    for (auto left = job.number("records"); left > 0;) {
        if (const auto message = poll(consumer, 1000)) {
            producer.send(RD_KAFKA_PARTITION_UA, key_of(*message), value_of(*message));
            --left;
        }
    }
    producer.flush();
}

}  // namespace bench
