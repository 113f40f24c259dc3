"""`./dev kafka`: the shared broker, and just enough to try a handler on it."""

import shutil
import sys

from confluent_kafka import KafkaException

from support.broker import CACHE, Broker, shared_broker
from support.cluster import Cluster
from support.topic import Topic

USAGE = "usage: ./dev kafka start | stop | topic NAME [PARTITIONS] | produce NAME [KEY]"


def produce(topic: str, key: str | None) -> None:
    producer = Cluster(shared_broker().address).producer()
    if producer.list_topics(topic, 30).topics[topic].error:
        sys.exit(f"there is no topic {topic}; create it with ./dev kafka topic {topic}")
    errors = []
    for line in sys.stdin.buffer:
        producer.produce(
            topic, line.rstrip(b"\r\n"), key, on_delivery=lambda e, _: errors.append(e)
        )
        if len(producer) > 10_000:
            producer.flush()
    producer.flush()
    if error := next(filter(None, errors), None):
        raise KafkaException(error)


def main() -> None:
    match sys.argv[1:]:
        case ["start"]:
            print(shared_broker().address)
        case ["stop"]:
            broker = Broker(CACHE / "kafka")
            broker.kill()
            shutil.rmtree(broker.home, ignore_errors=True)
        case ["topic", name]:
            Topic(Cluster(shared_broker().address), name=name)
        case ["topic", name, partitions] if partitions.isdecimal():
            Topic(Cluster(shared_broker().address), int(partitions), name=name)
        case ["produce", name]:
            produce(name, None)
        case ["produce", name, key]:
            produce(name, key)
        case _:
            sys.exit(USAGE)


if __name__ == "__main__":
    try:
        main()
    except KafkaException as refusal:
        sys.exit(refusal.args[0].str())
