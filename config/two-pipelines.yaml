# yaml-language-server: $schema=penstock.schema.json
# Two groups on one topic, so that each gets every record: one posts it, and one prints it.
x-orders: &orders
  topics: [orders]
  start_from: earliest
  window: {records: 10000, bytes: 64MiB}

kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}
  properties:
    session.timeout.ms: 30000

pipelines:
  payments:
    <<: *orders
    group: payments
    handler:
      plugin: http
      config:
        url: ${PAYMENTS_URL:-http://localhost:8080/charge}
    concurrency: 200
    timeout: 5s
    rate_limit: 2000/s
    retry: {attempts: 5, backoff: 100ms, max_backoff: 30s}
    dead_letter: {topic: orders.dlq}

  audit:
    <<: *orders
    group: audit
    handler: {plugin: jsonl}
    ordering: partition
    batch: {records: 1000, linger: 50ms}

http: {listen: "127.0.0.1:9464"}
log: {level: info, format: json}
