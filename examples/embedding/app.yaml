kafka:
  brokers: ${KAFKA_BROKERS:-localhost:9092}

pipelines:
  tally:
    group: ${KAFKA_GROUP:-tally}
    topics:
      - ${KAFKA_TOPIC:-orders}
    handler:
      plugin: tally                # the name that main.cpp gives its lambda

http:
  listen: ${LISTEN:-127.0.0.1:9464}
