# Two consumer groups on one topic: each gets every order, and shares the work among its members.
kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  settlement:
    group: ${GROUP_PREFIX:-}settlement
    topics: ["${ORDERS_TOPIC:-orders}"]
    consumers: 3
    handler:
      plugin: jsonl
      config: {path: settlement.jsonl}

  audit:
    group: ${GROUP_PREFIX:-}audit
    topics: ["${ORDERS_TOPIC:-orders}"]
    consumers: 2
    handler:
      plugin: jsonl
      config: {path: audit.jsonl}

http:
  listen: ${LISTEN:-127.0.0.1:9464}
