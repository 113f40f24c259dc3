#pragma once

#include <penstock/abi.h>

/// The scripted plugin in each shape. They are compiled once; each library exports one of them.
namespace penstock::scripted {

extern const penstock_plugin single;
extern const penstock_plugin batch;
extern const penstock_plugin async;

/// `single`, with rebalance hooks. Each appends a line for each partition to the file that `hooks`
/// names: `assigned TOPIC N COMMITTED`, `revoked TOPIC N` or `lost TOPIC N`. The key `start_at`
/// gives an offset at which every partition starts.
extern const penstock_plugin hooked;

}  // namespace penstock::scripted
