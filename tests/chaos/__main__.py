"""Runs three Kafka brokers and three workers under faults, and judges what the workers did."""

import argparse
import os
import secrets
import shutil
import signal
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from support.lab import Lab
from support.scenario import PROTOCOLS

from chaos.brokers import Brokers
from chaos.faults import tracks
from chaos.trial import Trial


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev soak chaos", description=__doc__)
    add = parser.add_argument
    add("--minutes", type=float, default=30, help="of faults, shared by the protocols (30)")
    add("--seed", type=int, default=secrets.randbelow(10**9), help="chooses the faults (random)")
    add("--rate", type=int, default=4_000, help="records a second (4000)")
    add("--protocols", nargs="+", choices=PROTOCOLS, default=[*PROTOCOLS], help="(all)")
    add("--keep", action="store_true", help="keep the logs of a run that passes, too")
    arguments = parser.parse_args()
    if not (0 < arguments.minutes < float("inf") and arguments.rate > 0):
        parser.error("--minutes and --rate must be above zero")
    arguments.protocols = list(dict.fromkeys(arguments.protocols))
    return arguments


def run(arguments: argparse.Namespace, folder: Path, cleanup: ExitStack) -> bool:
    """Whether the guarantees held. Every protocol is tried, whatever became of the one before."""
    # Keeps the workers' sockets out of the developer's own `penstock status`.
    os.environ["XDG_RUNTIME_DIR"] = cleanup.enter_context(tempfile.TemporaryDirectory())
    brokers, plan = Brokers(folder, cleanup), tracks(arguments.seed)
    seconds = arguments.minutes * 60 / len(arguments.protocols)
    faults: Counter[str] = Counter()
    records = violations = 0
    for protocol in arguments.protocols:
        with closing(Lab(brokers.cluster, folder / protocol)) as lab:
            trial = Trial(lab, brokers, protocol, arguments.seed)
            found = trial.run(plan, seconds, arguments.rate)
            print(f"{protocol}: {trial.summary()}", flush=True)
            for text in found:
                print(f"  VIOLATION {text}", flush=True)
        faults.update(trial.faults)
        records += trial.traffic.count
        violations += len(found)
    for kind, count in sorted(faults.items()):
        print(f"{count:5} {kind}")
    totals = f"{faults.total()} faults, {records:,} records, {violations} violations"
    print(f"seed {arguments.seed}: {totals}")
    return violations == 0


def main() -> int:
    arguments = parse_arguments()
    for number in (signal.SIGTERM, signal.SIGHUP):  # So that these, too, leave no process behind.
        signal.signal(number, signal.default_int_handler)
    folder, passed = Path(tempfile.mkdtemp(prefix="penstock-chaos-")), False
    print(f"seed {arguments.seed}, {arguments.minutes:g} minutes, in {folder}", flush=True)
    try:
        with ExitStack() as cleanup:
            passed = run(arguments, folder, cleanup)
    except KeyboardInterrupt:
        print("Interrupted")
    finally:
        if passed and not arguments.keep:
            shutil.rmtree(folder)
        else:
            for data in folder.glob("broker-*/data"):
                shutil.rmtree(data)
            print(f"The logs are kept. To read one protocol's: cd {folder}/PROTOCOL")
            print("  sort timeline worker-*/stderr")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
