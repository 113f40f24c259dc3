"""What goes wrong, and when.

Workers, brokers and the network each have a track of faults. A track has one at a time, and the
tracks run side by side. The seed fixes each track's sequence, but not how the three interleave.
"""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import product
from random import Random
from typing import NamedTuple

from support.wire import Api

from chaos.brokers import BROKERS, SESSION_SECONDS, WORKERS, Brokers
from chaos.crew import Crew

# Short of a session timeout about as often as past it.
DURATION = (0.5, 2.0 * SESSION_SECONDS)


class Fault(NamedTuple):
    action: str
    target: str
    worker: int
    broker: int
    pause: float  # Seconds of calm before it.
    seconds: float

    @property
    def kind(self) -> str:
        return f"{self.action} {self.target}"


# Gives the name of what it harmed, and heals it when the block ends.
type Injector = Callable[[Fault, Brokers, Crew], AbstractContextManager[str]]


class Track(NamedTuple):
    inject: Injector
    faults: Iterator[Fault]


def tracks(seed: int) -> list[Track]:
    signals = ["kill", "terminate", "freeze"]
    outages = ["cut", "refuse", "black-hole", "delay-commits"]
    links = ["worker's links", "broker's links", "coordinator link"]
    return [
        Track(_harm_worker, _deal(Random(f"{seed} workers"), signals, ["worker"], 14)),
        Track(_harm_broker, _deal(Random(f"{seed} nodes"), signals, ["broker", "coordinator"], 40)),
        Track(_harm_network, _deal(Random(f"{seed} network"), outages, links, 20)),
    ]


def _deal(
    random: Random, actions: Sequence[str], targets: Sequence[str], longest_pause: float
) -> Iterator[Fault]:
    """Every kind comes up once before any comes up again."""
    deck = list(product(actions, targets))
    while True:
        for action, target in random.sample(deck, len(deck)):
            # Worker 0 is never ended, so that one process lives long enough to show a leak.
            worker = random.randrange(action in ("kill", "terminate"), WORKERS)
            pause, seconds = random.uniform(0, longest_pause), random.uniform(*DURATION)
            yield Fault(action, target, worker, random.randrange(BROKERS), pause, seconds)


@contextmanager
def _harm_worker(fault: Fault, _brokers: Brokers, crew: Crew) -> Iterator[str]:
    life = crew.places[fault.worker]
    if fault.action == "freeze":
        with life.worker.frozen():
            yield life.worker.home.name
        return
    if fault.action == "kill":
        life.kill()
    else:
        life.terminate()
    yield life.worker.home.name
    crew.replace(fault.worker)


@contextmanager
def _harm_broker(fault: Fault, brokers: Brokers, _crew: Crew) -> Iterator[str]:
    node = brokers.nodes[brokers.coordinator() if fault.target == "coordinator" else fault.broker]
    pid = node.pid
    assert pid, f"{node.home.name} exited by itself"
    numbers = {"kill": signal.SIGKILL, "terminate": signal.SIGTERM, "freeze": signal.SIGSTOP}
    os.kill(pid, numbers[fault.action])
    yield node.home.name
    if fault.action == "freeze":
        os.kill(pid, signal.SIGCONT)
    else:
        node.kill()  # It may still be shutting down.
        node.start()
    brokers.wait_whole()  # With two brokers out, Kafka itself would promise nothing.


@contextmanager
def _harm_network(fault: Fault, brokers: Brokers, crew: Crew) -> Iterator[str]:
    worker = crew.places[fault.worker].worker.home.name
    if fault.target == "worker's links":
        name, links = worker, brokers.links[fault.worker]
    elif fault.target == "broker's links":
        name, links = f"broker-{fault.broker}", [row[fault.broker] for row in brokers.links]
    else:
        broker = brokers.coordinator()
        name, links = f"{worker} to broker-{broker}", [brokers.links[fault.worker][broker]]
    with ExitStack() as outage:
        for link in links:
            match fault.action:
                case "cut":
                    link.cut()
                case "refuse":
                    outage.enter_context(link.down())
                case "black-hole":
                    outage.enter_context(link.holding())
                case "delay-commits":
                    outage.enter_context(link.holding(Api.OFFSET_COMMIT))
        yield name
