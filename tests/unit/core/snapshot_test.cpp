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

TEST(Snapshot, ABlockerRunsOnlyFromWhenAWorkerTakesIt) {
    Rig rig;
    const auto blocker = [&] { return rig.engine.snapshot().partitions.at(0).blocker.value(); };
    rig.feed("a");
    rig.engine.step();
    rig.pass(1min);
    EXPECT_EQ(blocker().stage, Stage::Ready);
    rig.begin();
    EXPECT_EQ(blocker().stage, Stage::Running);
    EXPECT_EQ(blocker().since, dawn + 1min);
}

}  // namespace
}  // namespace penstock::core
