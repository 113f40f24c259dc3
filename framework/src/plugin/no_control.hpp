#pragma once

#include <spdlog/spdlog.h>

#include "core/control.hpp"

namespace penstock::plugin {

/// For a plugin that is only being tested or validated, and so has no pipeline to steer.
struct NoControl final : core::Control {
    void submit(core::Command command, Answer /*answer*/) override {
        if (command.kind == core::Command::Kind::Commit) return;
        spdlog::info("the plugin asked to pause, resume or seek, which does nothing here");
    }
    void stop() override { spdlog::info("the plugin asked to stop, which does nothing here"); }
};

}  // namespace penstock::plugin
