#include "kafka/mock_cluster.hpp"

#include <stdexcept>

namespace penstock::kafka {
namespace {

void check(rd_kafka_resp_err_t code) {
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return;
    throw std::runtime_error{std::string{"the embedded cluster failed: "} + rd_kafka_err2str(code)};
}

}  // namespace

MockCluster::MockCluster(std::string topic, int partitions)
    : topic_{std::move(topic)},
      client_{make_client(RD_KAFKA_PRODUCER, make_conf({{"test.mock.num.brokers", "1"},
                                                        {"enable.idempotence", "true"}}))} {
    rd_kafka_mock_group_initial_rebalance_delay_ms(cluster(), 0);
    check(rd_kafka_mock_topic_create(cluster(), topic_.c_str(), partitions, 1));
}

void MockCluster::produce(std::string_view key, std::string_view value) {
    check(rd_kafka_producev(client_.get(), RD_KAFKA_VTYPE_TOPIC, topic_.c_str(),  //
                            RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY,         //
                            RD_KAFKA_VTYPE_KEY, key.data(), key.size(),           //
                            RD_KAFKA_VTYPE_VALUE, value.data(), value.size(), RD_KAFKA_VTYPE_END));
}

void MockCluster::flush() { check(rd_kafka_flush(client_.get(), 30'000)); }

}  // namespace penstock::kafka
