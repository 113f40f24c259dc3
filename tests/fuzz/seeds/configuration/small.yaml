kafka: {brokers: a}
pipelines:
  p: {group: g, topics: [t], assignor: [range, roundrobin], handler: {plugin: jsonl}}
