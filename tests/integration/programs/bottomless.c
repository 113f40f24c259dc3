/* Overflows its stack on the record at offset 2. */

#include <penstock/abi.h>

static char descend(size_t levels) {
    volatile char frame[256] = {0};
    if (levels > 0) frame[0] = descend(levels - 1);
    return frame[0];
}

static penstock_code handle(void* instance, penstock_call* call) {
    (void)instance;
    if (call->records[0]->offset == 2) descend(SIZE_MAX);
    return PENSTOCK_DONE;
}

const penstock_plugin* penstock_plugin_entry(void) {
    static const penstock_plugin plugin = {PENSTOCK_PLUGIN_HEADER, .shape = PENSTOCK_SINGLE,
                                           .name = "bottomless", .version = "1", .handle = handle};
    return &plugin;
}
