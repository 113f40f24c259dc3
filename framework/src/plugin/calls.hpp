#pragma once

#include <penstock/abi.h>

#include <memory>

#include "core/call.hpp"

namespace penstock::plugin {

/// Makes a core handler of one instance of a plugin, which it destroys in the end. `plugin` and
/// `pipeline` must outlive it.
std::unique_ptr<core::Handler> adapt(const penstock_plugin& plugin, penstock_pipeline& pipeline,
                                     void* instance);

/// Fills in the functions that a plugin uses during a call.
void offer_calls(penstock_host& table);

}  // namespace penstock::plugin
