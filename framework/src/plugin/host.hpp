#pragma once

#include <penstock/abi.h>
#include <spdlog/fwd.h>

#include <memory>
#include <string>

#include "core/control.hpp"
#include "plugin/metrics.hpp"

struct penstock_error {
    std::string reason = "it gave no reason";
};

/// What a plugin may reach of the pipeline that runs it.
struct penstock_pipeline {
    penstock_pipeline(const std::string& name, penstock::core::Control& pipeline_control);

    std::shared_ptr<spdlog::logger> logger;
    penstock::core::Control& control;
    penstock::plugin::Metrics metrics;
};

namespace penstock::plugin {

/// The table of functions that every plugin is given.
const penstock_host& host();

}  // namespace penstock::plugin
