#include "kafka/traffic.hpp"

#include <sys/socket.h>

namespace penstock::kafka {
namespace {

constexpr std::int16_t fetch_api = 1;
constexpr std::int16_t consumer_group_heartbeat_api = 68;

}  // namespace

void Traffic::watch(rd_kafka_conf_t* conf) {
    static constexpr auto on_request = [](rd_kafka_t*, int socket, const char*, std::int32_t,
                                          std::int16_t api, std::int16_t, std::int32_t, std::size_t,
                                          void* self) {
        static_cast<Traffic*>(self)->sent(api, socket);
        return RD_KAFKA_RESP_ERR_NO_ERROR;
    };
    static constexpr auto on_response =
        [](rd_kafka_t*, int, const char*, std::int32_t, std::int16_t api, std::int16_t,
           std::int32_t, std::size_t size, std::int64_t, rd_kafka_resp_err_t code, void* self) {
            static_cast<Traffic*>(self)->ended(api, size, code);
            return RD_KAFKA_RESP_ERR_NO_ERROR;
        };
    constexpr auto on_new = [](rd_kafka_t* client, const rd_kafka_conf_t*, void* self, char*,
                               std::size_t) {
        rd_kafka_interceptor_add_on_request_sent(client, "penstock", on_request, self);
        return rd_kafka_interceptor_add_on_response_received(client, "penstock", on_response, self);
    };
    rd_kafka_conf_interceptor_add_on_new(conf, "penstock", on_new, this);
}

void Traffic::sent(std::int16_t api, int socket) const {
    // The request still arrives, and keeps the session alive.
    if (api == consumer_group_heartbeat_api && heartbeat_lost_) shutdown(socket, SHUT_RDWR);
}

void Traffic::ended(std::int16_t api, std::size_t size, rd_kafka_resp_err_t code) {
    if (api == fetch_api) fetched_bytes_ += size;
    // One that was answered in spite of the break, or never sent, changes nothing.
    if (api != consumer_group_heartbeat_api || code == RD_KAFKA_RESP_ERR_NO_ERROR ||
        code == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE) {
        return;
    }
    heartbeat_lost_ = code == RD_KAFKA_RESP_ERR__TIMED_OUT;
}

}  // namespace penstock::kafka
