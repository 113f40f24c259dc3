#include "config/units.hpp"

#include "config/pattern.hpp"
#include "fixture.hpp"

namespace penstock::config {

TEST(Units, DurationsAreReadAsPeopleTypeThem) {
    EXPECT_EQ(parse_duration("500ms"), 500ms);
    EXPECT_EQ(parse_duration("1.5s"), 1500ms);
    EXPECT_EQ(parse_duration("2 min"), 2min);
    EXPECT_EQ(parse_duration("1h30m"), 90min);
    EXPECT_EQ(parse_duration("0"), 0s);
    for (const auto* bad : {"", "30", "-1s", "1,5s", "s", "1h30", "inf", "400d", "1e9s"}) {
        EXPECT_THROW(parse_duration(bad), Invalid) << bad;
    }
}

TEST(Units, SizesTellBinaryFromDecimal) {
    EXPECT_EQ(parse_size("64MiB"), 64U << 20);
    EXPECT_EQ(parse_size("1.5 kB"), 1500U);
    EXPECT_EQ(parse_size("4096"), 4096U);
    for (const auto* bad : {"64M", "1,000", "MiB", "-1", "9999999GiB"}) {
        EXPECT_THROW(parse_size(bad), Invalid) << bad;
    }
}

TEST(Units, CountsAreDecimal) {
    EXPECT_EQ(parse_count("010", 1, 100), 10U);
    EXPECT_EQ(parse_count("10_000", 1, 10'000), 10'000U);
    for (const auto* bad : {"0", "101", "1.5", "0x10", "-1", "1,0"}) {
        EXPECT_THROW(parse_count(bad, 1, 100), Invalid) << bad;
    }
}

TEST(Units, RatesNeedAPeriod) {
    EXPECT_EQ(parse_rate("2000/s"), 2000);
    EXPECT_EQ(parse_rate("30 / min"), 0.5);
    EXPECT_EQ(parse_rate("5/100ms"), 50);
    for (const auto* bad : {"2000", "0/s", "1/0", "0/0", "5/", "/s"}) {
        EXPECT_THROW(parse_rate(bad), Invalid) << bad;
    }
}

TEST(Units, OneInstantHasManySpellings) {
    for (const auto* text : {"2026-01-01T00:00:00Z", "2026-01-01 02:00+02:00", "2026-01-01",
                             "2026-01-01 00:00:00.000 UTC", "1767225600000"}) {
        EXPECT_EQ(parse_time(text).value, 1'767'225'600'000) << text;
    }
    EXPECT_EQ(format_time(1'767'225'600'500), "2026-01-01T00:00:00.500Z");
}

TEST(Units, AnAmbiguousTimeIsRefused) {
    for (const auto* bad : {"2026-01-01T09:00:00", "1767225600", "01/02/2026", "2026-02-30"}) {
        EXPECT_THROW(parse_time(bad), Invalid) << bad;
    }
}

TEST(Pattern, JavasShorthandsKeepTheirMeaning) {
    const auto pattern = portable_pattern(R"(^(?:orders|refunds)\.[\w\-]+?-v\d{1,2}$)");
    EXPECT_TRUE(pattern_matches(pattern, "orders.eu-west_1-v12"));
    EXPECT_FALSE(pattern_matches(pattern, "orders.eu-vd"));
    EXPECT_FALSE(pattern_matches(pattern, "old.orders.eu-v1"));
    EXPECT_FALSE(pattern_matches(pattern, "ordersXeu-v1"));
}

TEST(Pattern, WhatCannotBeMatchedCheaplyAndAlikeIsRefused) {
    for (const auto* bad : {"*.orders", "(?!dlq).*", R"((a)\1)", "a(", "a)", "[a", "[z-a]", "a++",
                            "a{2", "((a{99}){99}){99}"}) {
        EXPECT_THROW(portable_pattern(bad), Invalid) << bad;
    }
}

}  // namespace penstock::config
