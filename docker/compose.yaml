# Kafka, a worker, Prometheus and Grafana, for trying Penstock on one machine:
#   docker compose -f docker/compose.yaml up --build
# The dashboard is then at http://localhost:3000.
name: penstock

services:
  kafka:
    image: apache/kafka:4.2.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --list
      interval: 10s
      retries: 12

  topics:
    image: apache/kafka:4.2.1
    depends_on:
      kafka: {condition: service_healthy}
    entrypoint: [sh, -ec]
    command:
      - |
        for topic in orders orders.dlq; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 \
            --create --if-not-exists --topic "$$topic" --partitions 6
        done

  traffic:
    image: apache/kafka:4.2.1
    depends_on:
      topics: {condition: service_completed_successfully}
    entrypoint: /opt/kafka/bin/kafka-verifiable-producer.sh
    command: --bootstrap-server kafka:9092 --topic orders --throughput 20 --repeating-keys 100
    logging: {driver: none}

  worker:
    image: penstock
    build: {context: .., dockerfile: docker/Dockerfile}
    depends_on:
      topics: {condition: service_completed_successfully}
    environment:
      KAFKA_BROKERS: kafka:9092
    volumes:
      - ./compose/app.yaml:/etc/penstock/app.yaml:ro
    read_only: true
    tmpfs:
      - /run/penstock:mode=1777
    stop_grace_period: 30s  # Longer than shutdown_timeout; Docker's own 10s is not.

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../config/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/penstock.json
    volumes:
      - ./compose/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/penstock.yaml:ro
      - ./compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/penstock.yaml:ro
      - ../config/dashboard.json:/etc/grafana/dashboards/penstock.json:ro
    ports: ["127.0.0.1:3000:3000"]
