/* libpenstock: pipelines inside your own program, and trials of a handler with no broker.
 *
 * It is plain C, so that your compiler and standard library need not be those that built it. C++
 * authors include <penstock/app.hpp> and <penstock/testing.hpp> instead. The rules of abi.h hold.
 */
#ifndef PENSTOCK_RUNTIME_H
#define PENSTOCK_RUNTIME_H

#include <penstock/abi.h>

/* Why the last function that failed on this thread did. Valid until the next one fails. */
PENSTOCK_EXPORT const char* penstock_last_error(void);

/* The table that plugins get, for use with `penstock_app_pipeline`. */
PENSTOCK_EXPORT const penstock_host* penstock_host_table(void);

typedef struct penstock_app penstock_app;

typedef struct penstock_app_options {
    size_t size; /* Of this struct. */
    /* The configuration: a path, or else YAML whose relative paths start in the working folder. */
    const char* file;
    const char* yaml;
    /* A pipeline whose `plugin` is the name of one of these gets it. They must outlive the app. */
    const penstock_plugin* const* plugins;
    size_t plugin_count;
    int until_end;
    int paused;
} penstock_app_options;

/* Loads the configuration, builds the handlers, and begins to serve metrics. NULL on failure. */
PENSTOCK_EXPORT penstock_app* penstock_app_create(const penstock_app_options* options);

/* Runs until stopped; once only. 0 after a clean stop, and 1 after a fatal error or an unconfirmed
 * last commit, which the log explains. */
PENSTOCK_EXPORT int penstock_app_run(penstock_app* app);

/* Drains and commits. Returns at once. Safe on any thread, in a signal handler, and before `run`.
 */
PENSTOCK_EXPORT void penstock_app_stop(penstock_app* app);

/* For the host's `control` and `log`. A NULL name means the only pipeline. NULL on failure. */
PENSTOCK_EXPORT penstock_pipeline* penstock_app_pipeline(penstock_app* app, const char* name);

/* Zero if `run` gave up waiting for a call or a broker. The plugins may then still be running, so
 * free nothing that they use, and end the process with `quick_exit`. */
PENSTOCK_EXPORT int penstock_app_quiescent(const penstock_app* app);

/* Not while `run` is running. */
PENSTOCK_EXPORT void penstock_app_destroy(penstock_app* app);

typedef struct penstock_sample {
    penstock_message message; /* With no topic it is of `test`, and with no timestamp of now. */
    int32_t partition;
    int64_t offset; /* -1 for one past the sample before it in its partition. */
} penstock_sample;

typedef struct penstock_fate {
    penstock_code code; /* Of its last attempt; 0 if it never ran, or its call never ended. */
    uint32_t attempts;
    penstock_bytes reason;
    const penstock_message* emitted;
    size_t emitted_count;
} penstock_fate;

typedef struct penstock_trial {
    size_t size; /* Of this struct. */
    const penstock_plugin* plugin;
    const char* config;   /* YAML: the handler's `config`. May be NULL. */
    const char* pipeline; /* YAML: keys of the pipeline, such as `retry`. May be NULL. */
    const penstock_sample* samples;
    size_t sample_count;
    /* Called at the end, once for each sample, in order. */
    void (*report)(void* data, const penstock_fate* fate);
    void* data;
} penstock_trial;

/* Runs a handler over samples, through the real engine, on this thread. 0, unless the handler could
 * not start, a hook failed, or a call was completed twice. */
PENSTOCK_EXPORT int penstock_trial_run(const penstock_trial* trial);

#endif
