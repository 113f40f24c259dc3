#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

TEST(Snapshot, APartitionWithNothingInHandHasNotAdvanced) {
    Rig rig;
    rig.pass(1min);
    EXPECT_EQ(rig.engine.snapshot().partitions.at(0).advanced_at, dawn);
    rig.feed("a");
    rig.work();
    rig.pass(1s);
    rig.pass(1min);
    EXPECT_EQ(rig.engine.snapshot().partitions.at(0).advanced_at, dawn + 61s);
}

}  // namespace
}  // namespace penstock::core
