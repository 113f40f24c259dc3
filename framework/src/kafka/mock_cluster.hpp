#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <string>
#include <string_view>

#include "kafka/client.hpp"

namespace penstock::kafka {

/// librdkafka's in-process stand-in for a cluster, with one topic, for the demo. It keeps only the
/// last 5 MiB of a partition.
class MockCluster {
public:
    MockCluster(std::string topic, int partitions);

    [[nodiscard]] std::string address() const {
        return rd_kafka_mock_cluster_bootstraps(cluster());
    }

    void produce(std::string_view key, std::string_view value);
    /// Throws if what was produced has not all arrived within seconds.
    void flush();

private:
    [[nodiscard]] rd_kafka_mock_cluster_t* cluster() const {
        return rd_kafka_handle_mock_cluster(client_.get());
    }

    std::string topic_;
    Client client_;
};

}  // namespace penstock::kafka
