#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace penstock::core {

/// Steps for a model test to take: which operation, and on what. They shrink to a short failure.
using Steps = std::vector<std::pair<std::uint8_t, std::uint8_t>>;

template <typename Property>
void expect_property(Property property) {
    EXPECT_TRUE(rc::check(property));
}

}  // namespace penstock::core
