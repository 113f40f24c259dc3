kafka:
  brokers: ${KAFKA_BROKERS}

pipelines:
  charge:
    group: ${KAFKA_GROUP:-charge}
    topics: ["${KAFKA_TOPIC:-orders}"]
    handler:
      plugin: /opt/plugins/libcharge.so
    concurrency: 16
    window: {records: 10000, bytes: 64MiB}
    dead_letter:
      topic: ${KAFKA_TOPIC:-orders}.dlq

shutdown_timeout: 25s
log: {format: json}
