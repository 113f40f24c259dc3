/* A Kafka record, as a handler sees it. Part of the plugin ABI: structs grow only at the end. */
#ifndef PENSTOCK_RECORD_H
#define PENSTOCK_RECORD_H

#include <stddef.h>
#include <stdint.h>

/* Borrowed bytes, with no terminator. `data` is NULL for Kafka's null, and never for "empty". */
typedef struct penstock_bytes {
    const char* data;
    size_t size;
} penstock_bytes;

typedef struct penstock_header {
    penstock_bytes name;
    penstock_bytes value;
} penstock_header;

/* Owned by the host, with all that it points to. Valid until its call returns or, for an
 * asynchronous handler, until the call has both returned and been completed. */
typedef struct penstock_record {
    penstock_bytes key;
    penstock_bytes value;
    int64_t offset;
    int64_t timestamp; /* Milliseconds since the Unix epoch, or -1. */
    const char* topic; /* Terminated by NUL. */
    int32_t partition;
    uint32_t attempt; /* 1 for the first call; a restart or a rebalance counts from 1 again. */
    const penstock_header* headers;
    size_t header_count;
} penstock_record;

#endif
