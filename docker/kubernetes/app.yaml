kafka:
  brokers: ${KAFKA_BROKERS}

pipelines:
  charge:
    group: ${KAFKA_GROUP:-charge}
    topics: ["${KAFKA_TOPIC:-orders}"]
    handler:
      plugin: /opt/plugins/libcharge.so
      config: {greeting: Hello}  # What the handler from `penstock new` reads.
    concurrency: 16
    window: {records: 10000, bytes: 64MiB}
    dead_letter:
      topic: ${KAFKA_TOPIC:-orders}.dlq

shutdown_timeout: 25s
log: {format: json}
