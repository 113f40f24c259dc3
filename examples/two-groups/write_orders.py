"""Makes the five-partition order topic, if it is missing, and writes 1,000 orders to it."""

import json
import os

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

brokers = {"bootstrap.servers": os.environ.get("KAFKA_BROKERS", "localhost:9092")}
topic = os.environ.get("ORDERS_TOPIC", "orders")

admin = AdminClient(dict(brokers))
if topic not in admin.list_topics(timeout=30).topics:
    admin.create_topics([NewTopic(topic, 5)])[topic].result()

producer = Producer(brokers)
for order in range(1_000):
    producer.produce(topic, json.dumps({"order": order}), key=f"customer-{order % 50}")
if producer.flush(30):
    raise SystemExit("some orders were not written")
