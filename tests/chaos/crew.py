"""One group of workers on the scripted plugin, each replaced when it ends."""

import subprocess
from collections.abc import Iterable
from itertools import chain
from random import Random

from support.build import CHECKER, library
from support.lab import Lab
from support.scenario import PROTOCOLS, Scenario
from support.waiting import wait_until

from chaos.brokers import RECOVERY_SECONDS, SESSION_SECONDS, WORKERS, Brokers
from chaos.life import SHUTDOWN_SECONDS, WINDOW_BYTES, Life
from chaos.tenures import Tenure, interruptions, read_tenures

PARTITIONS = 12
SHAPES = ["single", "batch", "async"]
PIPELINE = {
    "concurrency": 8,
    # Few enough records that the finished ranges fit in a commit, so repeats are judged strictly.
    "window": {"records": 1_000, "bytes": f"{WINDOW_BYTES >> 10}KiB"},
    "commit": {"interval": "250ms"},
    "drain_timeout": "3s",
}
# Fewer empty fetches, which cost the proxies more than they cost the workers.
PROPERTIES = {"fetch.wait.max.ms": 100}
CLASSIC_PROPERTIES = {"session.timeout.ms": SESSION_SECONDS * 1000, "heartbeat.interval.ms": 500}


class Crew(Scenario):
    """`places` holds the latest life behind each set of links, and `lives` all there have been."""

    def __init__(self, lab: Lab, brokers: Brokers, protocol: str, random: Random) -> None:
        super().__init__(
            lab,
            lab.topic(PARTITIONS),
            assignor=PROTOCOLS[protocol],
            properties=PROPERTIES | ({} if protocol == "kip848" else CLASSIC_PROPERTIES),
            **PIPELINE,  # type: ignore[arg-type]
        )
        self.use_dead_letters(partitions=3)
        self._brokers = brokers
        self._random = random
        self.lives: list[Life] = []
        self.places = [self._begin_life(place) for place in range(WORKERS)]

    def replace(self, place: int) -> None:
        self.places[place] = self._begin_life(place)

    def wait_at_work(self) -> None:
        """Waits for a stable group in which every worker has partitions."""

        def at_work() -> bool:
            # An admin client goes on asking the coordinator that it first found.
            self.group.cluster = self._brokers.connect()
            return [bool(member.partitions) for member in self.group.members()] == [True] * WORKERS

        wait_until(at_work, "every worker to be back in the group", RECOVERY_SECONDS)

    def tenures(self) -> list[Tenure]:
        return [
            tenure
            for index, life in enumerate(self.lives)
            for tenure in read_tenures(index, life.worker.log, life.exit_code, life.ended_at)
        ]

    def violations(self, ledger: Iterable[str], finished: bool) -> list[str]:
        """Once all have ended. What the checker was told stays in `history`, to be run again."""
        allowances = [] if finished else ["allow unfinished"]
        facts = chain(ledger, self._evidence(), interruptions(self.tenures()), allowances)
        with open(self.lab.folder / "history", "w+") as history:
            history.writelines(f"{fact}\n" for fact in facts)
            history.seek(0)
            result = subprocess.run(
                [CHECKER], stdin=history, text=True, capture_output=True, check=False, timeout=600
            )
        assert result.returncode == 0 or result.stdout, f"the checker failed: {result}"
        conduct = (text for life in self.lives for text in life.violations())
        return [*result.stdout.splitlines(), *conduct]

    def _begin_life(self, place: int) -> Life:
        top = {
            "kafka": {"brokers": [link.address for link in self._brokers.links[place]]},
            "shutdown_timeout": f"{SHUTDOWN_SECONDS}s",
        }
        handler = {"plugin": library(f"scripted_{self._random.choice(SHAPES)}")}
        self.lives.append(Life(self.start(top=top, handler=handler)))
        return self.lives[-1]
