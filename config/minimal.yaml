# yaml-language-server: $schema=penstock.schema.json
# Prints each record of a topic as a line of JSON.
kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  print:
    group: print
    topics: [orders]
    handler: {plugin: jsonl}
