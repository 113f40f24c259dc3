kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  sizes:
    group: ${KAFKA_GROUP:-sizes}
    topics:
      - ${KAFKA_TOPIC:-uploads}
    handler:
      plugin: ${PLUGIN_FILE:-./build/libsizes.so}
      config:
        max_bytes: 16
