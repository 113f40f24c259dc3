#include "unit/plugin/fixture.hpp"

namespace penstock::plugin {
namespace {

using namespace std::string_view_literals;

TEST(Decode, ReadsJavasBigEndianNumbers) {
    EXPECT_EQ(decode::int16("\xFF\xFE"sv), -2);
    EXPECT_EQ(decode::int32("\x00\x01\x00\x02"sv), 65538);
    EXPECT_EQ(decode::int64("\x80\0\0\0\0\0\0\0"sv), INT64_MIN);
    EXPECT_EQ(decode::float32("\x3F\xC0\0\0"sv), 1.5F);
    EXPECT_EQ(decode::float64("\xC0\x04\0\0\0\0\0\0"sv), -2.5);
    EXPECT_THROW(decode::int32("12345"), Undecodable);
    EXPECT_THROW(decode::int64({}), Undecodable);
}

TEST(Decode, ReadsASchemaFrame) {
    const auto [id, payload] = decode::schema_frame("\0\0\0\x01\x02rest"sv);
    EXPECT_EQ(id, 258);
    EXPECT_EQ(payload, "rest");
    EXPECT_THROW(decode::schema_frame("\0\0\0\0"sv), Undecodable);
    EXPECT_THROW(decode::schema_frame("{\"json\": 1}"), Undecodable);
}

TEST(Decode, TellsUtf8FromOtherBytesAtAnyPosition) {
    for (std::string before; before.size() < 10; before += 'a') {
        for (const char* good : {"", "\x7F", "é", "€", "\xED\x9F\xBF", "😀", "\xF4\x8F\xBF\xBF"}) {
            EXPECT_TRUE(is_utf8(before + good));
            EXPECT_TRUE(is_utf8(before + good + "and some more"));
        }
        for (const char* bad : {"\x80", "\xC3", "\xC0\xAF", "\xE0\x9F\xBF", "\xED\xA0\x80",
                                "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xFF"}) {
            EXPECT_FALSE(is_utf8(before + bad));
            EXPECT_FALSE(is_utf8(before + bad + "and some more"));
        }
    }
}

}  // namespace
}  // namespace penstock::plugin
