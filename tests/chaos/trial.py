"""One rebalance protocol's share of a run: storms, a calm after each, and then the verdict."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from random import Random
from threading import Event

from support.lab import Lab

from chaos.brokers import RECOVERY_SECONDS, Brokers
from chaos.crew import Crew
from chaos.faults import Track
from chaos.life import MEBIBYTE, memory_growth
from chaos.traffic import Traffic

# The next rebalance would cure a stalled partition, so all must drain at least this often.
LONGEST_STORM_SECONDS = 200
# A storm shorter than this has its pauses shortened in proportion, so that it still sees faults.
FULL_PACE_SECONDS = 90
TICK_SECONDS = 0.1


class Trial:
    def __init__(self, lab: Lab, brokers: Brokers, protocol: str, seed: int) -> None:
        self._brokers = brokers
        self._crew = Crew(lab, brokers, protocol, Random(f"{seed} {protocol} shapes"))
        self.traffic = Traffic(self._crew.topics[0], Random(f"{seed} {protocol} records"))
        self.faults: list[str] = []

    def run(self, tracks: Sequence[Track], seconds: float, rate: int) -> list[str]:
        """The violations: none, if the guarantees held."""
        failures = []
        try:
            self._crew.wait_at_work()
            storms = math.ceil(seconds / LONGEST_STORM_SECONDS)
            for _ in range(storms):
                self._storm(tracks, seconds / storms, rate)
                self._calm()
            self._stop()
        except AssertionError as error:
            failures.append("; ".join([str(error), *getattr(error, "__notes__", [])]))
            self._save_statuses()
        for life in self._crew.lives:
            life.kill()
            (life.worker.home / "memory").write_text("".join(f"{n}\n" for n in life.memory))
        self._note("judging")
        return failures + self._crew.violations(self.traffic.ledger(), finished=not failures)

    def summary(self) -> str:
        lives = self._crew.lives
        endings = Counter(tenure.ending.value for tenure in self._crew.tenures())
        stops = [life for life in lives if life.stop_seconds is not None]
        slowest = max((life.stop_seconds or 0 for life in stops), default=0)
        peak = max(max(life.memory, default=0) for life in lives)
        growths = [g for life in lives if (g := memory_growth(life.memory)) is not None]
        growth = f"{max(growths) / MEBIBYTE:+.1f} MiB" if growths else "too short a run to judge"
        return (
            f"{len(self.faults)} faults, {self.traffic.count:,} records, "
            f"{self._crew.call_count():,} calls, {len(lives)} processes\n"
            f"  partitions: {', '.join(f'{n} {ending}' for ending, n in endings.most_common())}\n"
            f"  stops: {len(stops)}, {sum(life.exit_code != 0 for life in stops)} unconfirmed, "
            f"the slowest in {slowest:.1f} s\n"
            f"  memory: peak {peak / MEBIBYTE:.1f} MiB; growth {growth}"
        )

    def _storm(self, tracks: Sequence[Track], seconds: float, rate: int) -> None:
        """Returns with every fault healed."""
        over, pace = Event(), min(seconds / FULL_PACE_SECONDS, 1)
        began, sent_before = time.monotonic(), self.traffic.count
        with ThreadPoolExecutor(len(tracks)) as pool:
            try:
                playing = [pool.submit(self._play, track, pace, over) for track in tracks]
                while (elapsed := time.monotonic() - began) < seconds:
                    if any(track.done() for track in playing):
                        break  # It failed.
                    self.traffic.send(sent_before + int(elapsed * rate) - self.traffic.count)
                    for life in self._crew.places:
                        life.watch()
                    time.sleep(TICK_SECONDS)
            finally:
                over.set()
        for track in playing:
            track.result()

    def _play(self, track: Track, pace: float, over: Event) -> None:
        for fault in track.faults:
            if over.wait(fault.pause * pace):
                return
            with track.inject(fault, self._brokers, self._crew) as victim:
                self.faults.append(fault.kind)
                self._note(f"{fault.kind}: {victim}, for {fault.seconds:.1f} s")
                over.wait(fault.seconds)
            self._note(f"healed {fault.kind}: {victim}")

    def _calm(self) -> None:
        self.traffic.flush()
        self._crew.wait_at_work()
        self._crew.group.wait_drained(*self._crew.topics, timeout=RECOVERY_SECONDS)
        self._note(f"drained {self.traffic.count} records")

    def _stop(self) -> None:
        for life in self._crew.places:
            life.watch()
            life.terminate()
            name = life.worker.home.name
            assert life.exit_code == 0, f"with all healed, {name} exited with {life.exit_code}"

    def _save_statuses(self) -> None:
        for worker in (life.worker for life in self._crew.places if life.worker.running):
            with suppress(OSError):
                (worker.home / "status.json").write_text(worker.get("/status"))

    def _note(self, text: str) -> None:
        """Dated as the workers' logs are, so that `sort` merges them."""
        with open(self._crew.lab.folder / "timeline", "a") as timeline:
            timeline.write(f"{datetime.now(UTC):%Y-%m-%dT%T.%f}"[:-3] + f"Z chaos   {text}\n")
