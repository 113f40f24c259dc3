#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <cstdint>

namespace penstock::kafka {

/// Watches one consumer's requests and their answers, on the client's own threads. It must outlive
/// the client.
///
/// It counts fetched bytes, which the client's statistics give only as JSON that grows with the
/// partitions. And it recovers an assignment that was lost with a heartbeat's answer. Under KIP-848
/// the broker sends each assignment once, and the client asks again after a broken connection but
/// not after a timeout. The group would then wait `max.poll.interval.ms` for partitions that this
/// member does not know it should give up. So after a timeout, the next heartbeat's connection is
/// broken.
class Traffic {
public:
    /// Call it before the client is made from `conf`.
    void watch(rd_kafka_conf_t* conf);

    [[nodiscard]] std::uint64_t fetched_bytes() const { return fetched_bytes_.load(); }

private:
    void sent(std::int16_t api, int socket) const;
    void ended(std::int16_t api, std::size_t size, rd_kafka_resp_err_t code);

    std::atomic<std::uint64_t> fetched_bytes_ = 0;
    std::atomic<bool> heartbeat_lost_ = false;
};

}  // namespace penstock::kafka
