#pragma once

#include <penstock/abi.h>

#include <cstdint>
#include <penstock/sdk/record.hpp>
#include <sstream>

namespace penstock {

/// Writes to Penstock's log, under the pipeline's name. The arguments are joined as a stream
/// joins them, and only if the level is on. Cheap to copy, and safe on any thread.
class Log {
public:
    Log(const penstock_host* host, penstock_pipeline* pipeline)
        : host_{host}, pipeline_{pipeline} {}

    void debug(const auto&... parts) const { write(PENSTOCK_DEBUG, parts...); }
    void info(const auto&... parts) const { write(PENSTOCK_INFO, parts...); }
    void warn(const auto&... parts) const { write(PENSTOCK_WARN, parts...); }
    void error(const auto&... parts) const { write(PENSTOCK_ERROR, parts...); }

private:
    void write(std::int32_t level, const auto&... parts) const {
        if (host_->log_enabled(pipeline_, level) == 0) return;
        std::ostringstream line;
        (line << ... << parts);
        host_->log(pipeline_, level, detail::bytes(line.str()));
    }

    const penstock_host* host_;
    penstock_pipeline* pipeline_;
};

}  // namespace penstock
