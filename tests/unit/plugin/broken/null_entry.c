#include <penstock/abi.h>

const penstock_plugin* penstock_plugin_entry(void) { return NULL; }
