/* Counts the bytes of each value, and rejects one that is too long. */

#include <penstock/abi.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t max_bytes;
    penstock_metric* bytes_seen;
} Sizes;

static penstock_bytes text(const char* string) { return (penstock_bytes){string, strlen(string)}; }

static penstock_code create(const penstock_setup* setup, void** instance) {
    const penstock_host* host = setup->host;
    Sizes sizes = {.max_bytes = 1024};

    const penstock_config* limit = host->config_find(setup->config, text("max_bytes"));
    if (limit != NULL && host->config_integer(limit, &sizes.max_bytes) != NULL) {
        host->set_error(setup->error, text("max_bytes must be a whole number"));
        return PENSTOCK_RETRY;
    }

    sizes.bytes_seen = host->counter(setup, text("bytes"), text("Bytes in accepted values."));
    if (sizes.bytes_seen == NULL) return PENSTOCK_RETRY;

    *instance = malloc(sizeof sizes);
    if (*instance == NULL) return PENSTOCK_RETRY;
    *(Sizes*)*instance = sizes;
    return PENSTOCK_DONE;
}

static penstock_code handle(void* instance, penstock_call* call) {
    const Sizes* sizes = instance;
    const size_t size = call->records[0]->value.size;
    if ((int64_t)size > sizes->max_bytes) {
        call->host->explain(call, text("the value is too long"), 0);
        return PENSTOCK_REJECT;
    }
    call->host->add(sizes->bytes_seen, size);
    return PENSTOCK_DONE;
}

const penstock_plugin* penstock_plugin_entry(void) {
    static const penstock_plugin plugin = {
        PENSTOCK_PLUGIN_HEADER, .shape = PENSTOCK_SINGLE, .name = "sizes",  .version = "1.0.0",
        .create = create,       .destroy = free,          .handle = handle,
    };
    return &plugin;
}
