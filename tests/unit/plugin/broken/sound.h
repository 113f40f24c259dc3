/* A plugin with nothing wrong, for each of its neighbours to break in one way. */
#include <penstock/abi.h>

static inline penstock_code succeed(void* instance, penstock_call* call) {
    (void)instance;
    (void)call;
    return PENSTOCK_DONE;
}

#define BROKEN_BY(fault)                                                                       \
    const penstock_plugin* penstock_plugin_entry(void) {                                       \
        static penstock_plugin plugin = {PENSTOCK_PLUGIN_HEADER, .shape = PENSTOCK_SINGLE,     \
                                         .name = "broken", .version = "1", .handle = succeed}; \
        plugin.fault;                                                                          \
        return &plugin;                                                                        \
    }
