kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  events:
    group: ${KAFKA_GROUP:-events}
    topics:
      - ${KAFKA_TOPIC:-order-events}
    dead_letter:
      topic: ${KAFKA_DEAD_LETTERS:-order-events.dlq}
    handler:
      plugin: postgres
      config:
        dsn: ${DATABASE_URL:-postgresql://localhost/shop}
        table: orders
        columns:
          id: key
          status: /status
          total: /order/total
          items: /order/items
          changed_at: timestamp
        conflict: [id]
