"""An operator's terminal: the `penstock` commands that reach running workers."""

import json
import subprocess
from typing import Any

from support.build import PENSTOCK
from support.waiting import PATIENCE, wait_until
from support.worker import Worker


def penstock(*arguments: object, code: int = 0) -> str:
    """All that the command prints. It must exit with `code`."""
    __tracebackhide__ = True
    result = subprocess.run(
        [PENSTOCK, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert result.returncode == code, result.stdout
    return result.stdout


def socket_of(worker: Worker) -> str:
    return worker.wait_logged("control socket at ").partition("control socket at ")[2]


def tell(worker: Worker, *arguments: object, code: int = 0) -> str:
    """Runs a command on one worker, once that has its socket."""
    __tracebackhide__ = True
    return penstock(*arguments, "--socket", socket_of(worker), code=code)


def wait_state(worker: Worker, state: str, partition: int = 0) -> Any:
    """What `penstock status --json` says of the partition, once it is in this state."""
    __tracebackhide__ = True
    latest: list[Any] = []

    def reached() -> Any:
        latest[:] = json.loads(tell(worker, "status", "--json"))["pipelines"][0]["partitions"]
        matches = (p for p in latest if (p["partition"], p["state"]) == (partition, state))
        return next(matches, None)

    try:
        return wait_until(reached, f"partition {partition} to be {state}")
    except AssertionError as error:
        error.add_note(f"last seen: {latest}")
        raise
