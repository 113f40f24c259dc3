#pragma once

#include <librdkafka/rdkafka.h>
#include <penstock/record.h>

#include <optional>
#include <string_view>
#include <vector>

namespace penstock::kafka {

/// Replaces `list` with a consumed message's headers, which stay valid as long as the message.
///
/// The client allocates for each header that it is asked for, and even to say that there are none,
/// which can cost more than all the rest of a record's way. So they are read where they were
/// fetched, and the client is asked only if that fails.
rd_kafka_resp_err_t list_headers(const rd_kafka_message_t& message,
                                 std::vector<penstock_header>& list);

/// A message's headers as they were fetched, if the client keeps them where it is known to.
std::optional<std::string_view> fetched_headers(const rd_kafka_message_t& message);

/// Appends the headers that `wire` encodes. False unless it is exactly that.
bool decode_headers(std::string_view wire, std::vector<penstock_header>& list);

}  // namespace penstock::kafka
