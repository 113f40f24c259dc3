/* Built against the frozen headers. It calls the host's functions from first to last, and emits
 * what it saw, so a member that has moved gives a wrong result. */

#include <penstock/abi.h>
#include <stdio.h>
#include <string.h>

static char seen[256];
static penstock_metric* calls;
static penstock_metric* sizes;

static penstock_bytes text(const char* string) { return (penstock_bytes){string, strlen(string)}; }

static penstock_code create(const penstock_setup* setup, void** instance) {
    const penstock_host* host = setup->host;
    const penstock_config* list = host->config_find(setup->config, text("values"));
    int64_t integer = 0, nanoseconds = 0;
    double number = 0;
    int boolean = 0;
    host->config_integer(host->config_at(list, 0), &integer);
    host->config_number(host->config_at(list, 1), &number);
    host->config_boolean(host->config_at(list, 2), &boolean);
    host->config_duration(host->config_at(list, 3), &nanoseconds);
    snprintf(seen, sizeof seen, "%s %s %lld %.1f %d %lld", setup->pipeline_name, list->path,
             (long long)integer, number, boolean, (long long)nanoseconds);
    calls = host->counter(setup, text("calls"), text(""));
    sizes = host->histogram(setup, text("sizes"), text(""), NULL, 0);
    *instance = seen;
    return PENSTOCK_DONE;
}

static penstock_code handle(void* instance, penstock_call* call) {
    const penstock_host* host = call->host;
    const penstock_record* record = call->records[0];
    if (record->attempt == 2 || host->cancelled(record, call->deadline_ns)) {
        host->explain(call, text("second try"), 0);
        return PENSTOCK_REJECT;
    }
    const penstock_outcome later = {PENSTOCK_RETRY, text("later"), 0};
    host->fail(call, 1, &later);
    const penstock_message message = {text(record->topic), record->key,          text(instance),
                                      record->headers,     record->header_count, record->timestamp};
    host->emit(call, 0, &message);
    host->add(calls, 1);
    host->observe(sizes, (double)record->value.size);
    if (host->log_enabled(call->pipeline, PENSTOCK_DEBUG)) {
        host->log(call->pipeline, PENSTOCK_DEBUG, text("handled"));
    }
    const penstock_command commit = {PENSTOCK_COMMIT, NULL, -1, 0};
    host->control(call->pipeline, &commit);
    return PENSTOCK_DONE;
}

static penstock_code on_lost(void* shared, const penstock_rebalance* rebalance) {
    (void)shared;
    rebalance->host->set_error(rebalance->error, text(rebalance->partitions[1].topic));
    return PENSTOCK_RETRY;
}

const penstock_plugin* penstock_plugin_entry(void) {
    static const penstock_plugin plugin = {
        PENSTOCK_PLUGIN_HEADER,   .shape = PENSTOCK_BATCH, .name = "frozen", .version = "1",
        .default_concurrency = 3, .create = create,        .handle = handle, .on_lost = on_lost,
    };
    return &plugin;
}
