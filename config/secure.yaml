# yaml-language-server: $schema=penstock.schema.json
# TLS with the system's trusted authorities, and a SCRAM login from the environment.
kafka:
  brokers: ${KAFKA_BROKERS}
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USERNAME}
    sasl.password: ${KAFKA_PASSWORD}

pipelines:
  print:
    group: print
    topics: [orders]
    handler: {plugin: jsonl}
