# Prints each record of `orders` as a line of JSON.
kafka:
  brokers: ${KAFKA_BROKERS}

pipelines:
  orders:
    group: orders-printer
    topics: [orders]
    handler:
      plugin: jsonl
    dead_letter: {topic: orders.dlq}

shutdown_timeout: 25s
