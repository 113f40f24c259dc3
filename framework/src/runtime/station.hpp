#pragma once

#include "config/settings.hpp"
#include "core/engine.hpp"
#include "kafka/consumer.hpp"
#include "plugin/plugin.hpp"
#include "runtime/consumer_log.hpp"
#include "runtime/doorbell.hpp"
#include "runtime/finish_line.hpp"
#include "runtime/service.hpp"

namespace penstock::runtime {

/// What a pipeline lends to each of its consumers.
struct Commons {
    const config::Pipeline& settings;
    const RunOptions& run;
    plugin::Plugin& plugin;
    /// Null unless `run.until_end`.
    FinishLine* finish_line;
};

/// What the parts of one polling thread have in common.
struct Station : Commons {
    /// Which of the pipeline's consumers this is, from 0.
    std::size_t index;
    Doorbell& doorbell;
    ConsumerLog& log;
    kafka::Consumer& consumer;
    core::Engine& engine;
};

}  // namespace penstock::runtime
