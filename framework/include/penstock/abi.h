/* The plugin ABI, in plain C. C++ authors include <penstock/plugin.hpp> instead.
 *
 * A plugin is a shared library that exports `penstock_plugin_entry`. It links to nothing of
 * Penstock's: all that it may call arrives in a `penstock_host` table.
 *
 * Compatibility: within one ABI version, structs and tables grow only at the end, and those that
 * are passed in arrays do not grow at all. So a plugin runs on every later host of its version.
 *
 * Ownership: a pointer is borrowed for the length of the function that receives it, unless its
 * comment says otherwise. Neither side frees the other's memory, and nothing unwinds across. */
#ifndef PENSTOCK_ABI_H
#define PENSTOCK_ABI_H

#include <penstock/record.h>

#define PENSTOCK_ABI_VERSION 1

/* This many bytes after the end of a record's value may be read. Their content is unspecified. */
#define PENSTOCK_VALUE_PADDING 64

#ifdef __cplusplus
extern "C" {
#define PENSTOCK_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define PENSTOCK_EXPORT __attribute__((visibility("default")))
#endif

typedef struct penstock_host penstock_host;

/* Owned by the host. Safe on any thread, and valid until `destroy_shared` has returned. */
typedef struct penstock_pipeline penstock_pipeline;
typedef struct penstock_metric penstock_metric;

/* Where a function that fails leaves its reason, with `set_error`. */
typedef struct penstock_error penstock_error;

/* Zero is not among them, so that a forgotten result is a failure. Any other value counts as a
 * retry, with the value in its reason. */
typedef int32_t penstock_code;
enum { PENSTOCK_DONE = 1, PENSTOCK_RETRY = 2, PENSTOCK_UNAVAILABLE = 3, PENSTOCK_REJECT = 4 };

typedef struct penstock_outcome {
    penstock_code code;
    penstock_bytes reason;
    int64_t retry_after_ms; /* The least wait before the next attempt, or 0. */
} penstock_outcome;

/* A record to produce. The host copies it. */
typedef struct penstock_message {
    penstock_bytes topic;
    penstock_bytes key;
    penstock_bytes value;
    const penstock_header* headers;
    size_t header_count;
    int64_t timestamp; /* Milliseconds since the Unix epoch; 0 for the time of sending. */
} penstock_message;

/* The right to finish one asynchronous call. Copy it out of the call, and use that one copy, from
 * one thread at a time, until `complete`. */
typedef struct penstock_completion {
    void* sink;
    uint64_t ticket;
    void* emitted;
} penstock_completion;

typedef struct penstock_call {
    const penstock_host* host;
    penstock_pipeline* pipeline;
    const penstock_record* const* records; /* Exactly one, except in a batch. */
    size_t count;
    int64_t deadline_ns;            /* On CLOCK_MONOTONIC. */
    penstock_completion completion; /* For `handle_async` only. */
} penstock_call;

enum { PENSTOCK_NULL, PENSTOCK_SCALAR, PENSTOCK_LIST, PENSTOCK_MAP };

/* A part of the handler's configuration. Owned by the host, and valid as long as the pipeline. */
typedef struct penstock_config {
    int32_t kind;
    const char* key;     /* Empty unless it is in a map. */
    penstock_bytes text; /* Of a scalar. Also terminated by NUL. */
    size_t size;         /* Of a list or a map. */
    const char* place;   /* As in `app.yaml:14:5`. */
    const char* path;    /* As in `config.columns.id`. */
} penstock_config;

typedef struct penstock_setup {
    const penstock_host* host; /* Valid for the life of the process. */
    penstock_pipeline* pipeline;
    penstock_error* error;
    const penstock_config* config; /* Never NULL. A key that nobody reads stops the start. */
    const char* pipeline_name;
    const char* directory; /* Of the configuration file: relative paths start here. */
    void* shared;          /* What `create_shared` made, or NULL. */
    void* data;            /* `penstock_plugin.data`. */
    int validating; /* It is only being checked, and will get no record: create and change nothing.
                     */
} penstock_setup;

typedef struct penstock_partition {
    const char* topic;
    int32_t partition;
    int64_t committed; /* In `on_assigned`: the group's offset, or -1. */
    int64_t start;     /* -1. `on_assigned` may set an offset, to start there instead. */
} penstock_partition;

typedef struct penstock_rebalance {
    const penstock_host* host;
    penstock_error* error;
    penstock_partition* partitions;
    size_t count;
} penstock_rebalance;

enum { PENSTOCK_DEBUG, PENSTOCK_INFO, PENSTOCK_WARN, PENSTOCK_ERROR };

enum {
    PENSTOCK_PAUSE = 1,
    PENSTOCK_RESUME,
    PENSTOCK_COMMIT,
    PENSTOCK_STOP, /* Drains and commits, as SIGTERM does, for the whole process. */
    PENSTOCK_SEEK_OFFSET,
    PENSTOCK_SEEK_TIME,
    PENSTOCK_SEEK_START,
    PENSTOCK_SEEK_END
};

typedef struct penstock_command {
    int32_t kind;
    const char* topic; /* NULL for every topic. */
    int32_t partition; /* -1 for every partition. */
    int64_t position;  /* An offset, or milliseconds since the Unix epoch. */
} penstock_command;

/* What the host offers. A function is safe on any thread, unless it takes a call or a setup. */
struct penstock_host {
    size_t size; /* Of this table, in bytes. */

    void (*set_error)(penstock_error* error, penstock_bytes reason);

    /* Gives the reason and the wait for the code that `handle` is about to return. */
    void (*explain)(penstock_call* call, penstock_bytes reason, int64_t retry_after_ms);
    /* Gives one record of a batch an outcome of its own. */
    void (*fail)(penstock_call* call, size_t index, const penstock_outcome* outcome);
    /* Sent if the record ends as done, which then finishes only when the broker acknowledges. */
    void (*emit)(penstock_call* call, size_t index, const penstock_message* message);
    /* Non-zero once the deadline has passed, or the record's partition was taken away or moved. */
    int (*cancelled)(const penstock_record* record, int64_t deadline_ns);

    /* As `emit`, for an asynchronous call. */
    void (*emit_async)(penstock_completion* completion, const penstock_message* message);
    /* Ends an asynchronous call. A second time it finishes nothing, and is reported. */
    void (*complete)(penstock_completion* completion, const penstock_outcome* outcome);

    /* Each marks the child as read, and returns NULL if there is none. */
    const penstock_config* (*config_find)(const penstock_config* map, penstock_bytes key);
    const penstock_config* (*config_at)(const penstock_config* parent, size_t index);
    /* Each returns NULL, or static text that says what the value must be. */
    const char* (*config_integer)(const penstock_config* node, int64_t* value);
    const char* (*config_number)(const penstock_config* node, double* value);
    const char* (*config_boolean)(const penstock_config* node, int* value);
    const char* (*config_duration)(const penstock_config* node, int64_t* nanoseconds);

    int (*log_enabled)(penstock_pipeline* pipeline, int32_t level);
    void (*log)(penstock_pipeline* pipeline, int32_t level, penstock_bytes text);

    /* One name gives one metric, whichever instance asks. NULL, with the setup's error set, if
     * the name or the bounds are not valid. */
    penstock_metric* (*counter)(const penstock_setup* setup, penstock_bytes name,
                                penstock_bytes help);
    penstock_metric* (*histogram)(const penstock_setup* setup, penstock_bytes name,
                                  penstock_bytes help, const double* bounds, size_t count);
    void (*add)(penstock_metric* counter, uint64_t amount);
    void (*observe)(penstock_metric* histogram, double value);

    /* Returns at once; the command takes effect soon after. A refusal is logged. */
    void (*control)(penstock_pipeline* pipeline, const penstock_command* command);
};

enum { PENSTOCK_SINGLE = 1, PENSTOCK_BATCH, PENSTOCK_ASYNC };

/* What a plugin offers. Owned by the plugin, and valid while it is loaded. Begin it with
 * PENSTOCK_PLUGIN_HEADER. Only the name, the version, the shape and its handler are required. */
typedef struct penstock_plugin {
    uint32_t abi_version;
    uint32_t size;      /* Of this struct, as the plugin was compiled. */
    uint32_t host_size; /* Of `penstock_host`, likewise. An older host refuses the plugin. */
    int32_t shape;
    const char* name;
    const char* version;
    size_t default_concurrency; /* 0 leaves it to the host. */
    void* data;

    /* Once for each pipeline, before and after all its instances. A constructor returns
     * PENSTOCK_DONE; or PENSTOCK_REJECT if its error begins with a place in the configuration; or
     * any other code for any other failure. */
    penstock_code (*create_shared)(const penstock_setup* setup, void** shared);
    void (*destroy_shared)(void* shared);

    /* Once for each worker. An instance is never entered concurrently. By the time `destroy`
     * returns, the instance's threads must have ended and its completions been completed. */
    penstock_code (*create)(const penstock_setup* setup, void** instance);
    void (*destroy)(void* instance);

    /* For PENSTOCK_SINGLE and PENSTOCK_BATCH. */
    penstock_code (*handle)(void* instance, penstock_call* call);
    /* For PENSTOCK_ASYNC. Must not block, and must see that the call is completed once. */
    void (*handle_async)(void* instance, penstock_call* call);

    /* One at a time, on any thread, while handlers run. Each returns PENSTOCK_DONE or fails. */
    penstock_code (*on_assigned)(void* shared, const penstock_rebalance* rebalance);
    penstock_code (*on_revoked)(void* shared, const penstock_rebalance* rebalance);
    penstock_code (*on_lost)(void* shared, const penstock_rebalance* rebalance);

    size_t default_batch_records; /* 0 leaves it to the host. */
} penstock_plugin;

#define PENSTOCK_PLUGIN_HEADER                                            \
    .abi_version = PENSTOCK_ABI_VERSION, .size = sizeof(penstock_plugin), \
    .host_size = sizeof(penstock_host)

#ifdef __cplusplus
}
#endif

/* The one symbol that a plugin exports. */
PENSTOCK_EXPORT const penstock_plugin* penstock_plugin_entry(void);

#endif
