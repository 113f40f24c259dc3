#include "support/scripted/handlers.hpp"

PENSTOCK_EXPORT const penstock_plugin* penstock_plugin_entry() { return &penstock::scripted::KIND; }
