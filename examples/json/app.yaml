kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  large-orders:
    group: ${KAFKA_GROUP:-large-orders}
    topics:
      - ${KAFKA_TOPIC:-orders}
    dead_letter:
      topic: ${KAFKA_DEAD_LETTERS:-orders.dlq}
    handler:
      plugin: ${PLUGIN_FILE:-./build/liblarge_orders.so}
      config:
        least_cents: 10000
        topic: ${KAFKA_OUTPUT:-orders.large}
