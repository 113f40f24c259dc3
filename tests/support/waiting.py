"""Tests wait on conditions, not on the clock."""

import inspect
import os
import time
from collections.abc import Callable

# Long enough for a sanitized build on a crowded machine; only a failing test waits this long.
PATIENCE = float(os.environ.get("PENSTOCK_PATIENCE", "60"))


def wait_until[T](
    condition: Callable[[], T | None], what: str = "", timeout: float = PATIENCE
) -> T:
    """Returns the first true value of `condition`."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            what = what or inspect.getsource(condition).strip()
            raise AssertionError(f"waited {timeout:.0f} s for: {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def stays_true(condition: Callable[[], object], seconds: float = 1.0) -> None:
    """Shows that something does not happen, where no event marks the end of its chance to."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while condition():
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)
    raise AssertionError(f"stopped being true: {inspect.getsource(condition).strip()}")
