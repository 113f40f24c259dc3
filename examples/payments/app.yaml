kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  payments:
    group: ${KAFKA_GROUP:-payments}
    topics:
      - ${KAFKA_TOPIC:-orders}
    dead_letter:
      topic: ${KAFKA_DEAD_LETTERS:-orders.dlq}
    handler:
      plugin: http
      config:
        url: ${LEDGER_URL:-http://localhost:8080/charges}
        headers:
          Authorization: Bearer ${LEDGER_TOKEN}
          Content-Type: application/json
    # The key is the account: its charges go one at a time, and other accounts' go beside them.
    ordering: key
    concurrency: 200
    rate_limit: 2000/s
    timeout: 5s
