// The C++ SDK for handlers. It is all headers, and needs only a C++20 compiler.
#pragma once

#include <penstock/abi.h>

#include <penstock/sdk/adapter.hpp>
#include <penstock/sdk/decode.hpp>

/// Makes this library a plugin whose handler is the class `Handler`. Use it once, at file scope.
#define PENSTOCK_PLUGIN(Handler, name, version)                                                 \
    PENSTOCK_EXPORT const penstock_plugin* penstock_plugin_entry() {                            \
        static constexpr penstock_plugin plugin = ::penstock::describe<Handler>(name, version); \
        return &plugin;                                                                         \
    }
