kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  hello:
    group: ${KAFKA_GROUP:-hello}
    topics:
      - ${KAFKA_TOPIC:-names}
    handler:
      plugin: ${PLUGIN_FILE:-./build/libhello.so}
      config:
        greeting: Good morning
