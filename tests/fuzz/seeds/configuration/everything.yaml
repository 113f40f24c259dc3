x-shared: &shared
  handler: {plugin: ./libx.so, config: {url: "${URL:-http://a}", list: [1, ~]}}
  retry: {attempts: 5, backoff: 100ms, max_backoff: 1m30s}
kafka:
  brokers: [a:9092, "[::1]:9092"]
  properties_file: client.properties
  properties: {client.rack: "${file:rack}", session.timeout.ms: 9000}
pipelines:
  a:
    <<: *shared
    group: a
    pattern: '^(?:orders|x)\.[\w\-]+\d{1,2}$'
    assignor: {broker: uniform}
    properties: {session.timeout.ms: }
    start_from: 2026-01-31T09:00:00Z
    rate_limit: 2000/s
    window: {records: 10_000, bytes: 64MiB}
    commit: {mode: sync, interval: 1s, every: 10 records}
    dead_letter: {topic: dlq, max_consecutive: 100}
  b:
    <<: [*shared]
    assign: {orders: all, refunds: [0, 1]}
    ordering: none
    consumers: 2
http: {listen: "127.0.0.1:0"}
log: {level: info, format: json}
