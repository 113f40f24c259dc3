kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}
  # properties_file: client.properties    # TLS and SASL, as Kafka's own tools take them

pipelines:
  "@NAME@":
    group: "@NAME@"
    topics:
      - ${KAFKA_TOPIC:-names}
    handler:
      plugin: ${PLUGIN_FILE:-./build/lib@NAME@.so}
      config:
        greeting: Hello
    # Without a dead-letter topic, a record that keeps failing holds up its key.
    # dead_letter: {topic: names.dlq}
