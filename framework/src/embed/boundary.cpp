#include "embed/boundary.hpp"

#include <penstock/runtime.h>

#include <mutex>

#include "observe/logging.hpp"
#include "plugin/host.hpp"

namespace penstock::embed {

std::string& last_error() {
    thread_local std::string error;
    return error;
}

void start_logging(const config::Settings& settings) {
    static std::once_flag once;
    std::call_once(once, observe::set_up_logging, settings.log);
}

}  // namespace penstock::embed

const char* penstock_last_error() { return penstock::embed::last_error().c_str(); }

const penstock_host* penstock_host_table() { return &penstock::plugin::host(); }
