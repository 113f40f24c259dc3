#include "kafka/headers.hpp"

#include <gtest/gtest.h>

#include <string>

#include "core/record.hpp"
#include "kafka/mock_cluster.hpp"
#include "unit/core/property.hpp"

namespace penstock::kafka {
namespace {

using namespace std::string_view_literals;

/// As "name=value", or "refused". An exact copy, so that a sanitizer sees any read past its end.
std::string decoded(std::string_view wire) {
    const std::vector<char> copy(wire.begin(), wire.end());
    std::vector<penstock_header> list;
    if (!decode_headers({copy.data(), copy.size()}, list)) return "refused";
    std::string shown;
    for (const auto& [name, value] : list) {
        shown += std::string{core::text(name)} + "=" + core::copy(value).value_or("null") + ";";
    }
    return shown;
}

constexpr auto three_headers = "\6\2a\4xy\2a\0\0\1"sv;

TEST(Headers, KeepRepeatedNamesAndTellEmptyFromNull) {
    EXPECT_EQ(decoded("\0"sv), "");
    EXPECT_EQ(decoded(three_headers), "a=xy;a=;=null;");
}

TEST(Headers, MayHaveLengthsOfSeveralBytes) {
    const std::string value(300, 'v');
    EXPECT_EQ(decoded("\2\2k\xD8\4" + value), "k=" + value + ";");
}

TEST(Headers, AreRefusedIfCutShortOrFollowedByMore) {
    for (std::size_t size = 0; size < three_headers.size(); ++size) {
        EXPECT_EQ(decoded(three_headers.substr(0, size)), "refused") << size;
    }
    EXPECT_EQ(decoded(std::string{three_headers} + "x"), "refused");
}

TEST(Headers, AreRefusedWithAnImpossibleCountOrLength) {
    for (const auto wire :
         {"\1"sv, "\2\1\0"sv, "\2\0\3"sv, "\2\0\xFE\xFF\xFF\xFF\7"sv, "\x80\x80\x80\x80\x80\0"sv}) {
        EXPECT_EQ(decoded(wire), "refused");
    }
}

TEST(Headers, NeverPointOutsideWhatWasFetched) {
    core::expect_property([](const core::Steps& changes) {
        std::string wire{three_headers};
        for (const auto [place, byte] : changes) wire[place % wire.size()] = char(byte % 8);
        std::vector<penstock_header> list;
        decode_headers(wire, list);
        for (const auto& [name, value] : list) {
            for (const auto [data, size] : {name, value}) {
                RC_ASSERT(data == nullptr || data + size <= wire.data() + wire.size());
            }
        }
    });
}

TEST(Headers, AreFoundWhereThisClientFetchedThem) {
    MockCluster cluster{"in", 1};
    cluster.produce("key", "value");
    cluster.flush();
    const Client client =
        make_client(RD_KAFKA_CONSUMER, make_conf({{"bootstrap.servers", cluster.address()},
                                                  {"fetch.wait.max.ms", "10"},
                                                  {"group.id", "g"}}));
    const PartitionList partitions = new_list(1);
    add(partitions, {"in", 0}).offset = 0;
    ASSERT_EQ(rd_kafka_assign(client.get(), partitions.get()), RD_KAFKA_RESP_ERR_NO_ERROR);
    const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message{
        rd_kafka_consumer_poll(client.get(), 30'000)};
    ASSERT_TRUE(message);
    EXPECT_EQ(fetched_headers(*message), "\0"sv) << "this librdkafka needs another HeaderNote";
}

}  // namespace
}  // namespace penstock::kafka
