"""The choices that apply to every run of one invocation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from support.build import PENSTOCK

from bench.job import Shape


@dataclass(frozen=True)
class Options:
    seconds: float = 5
    # How long a JVM consumes before its clock starts.
    warm: float = 6
    scale: float = 1
    seed: int = 1
    smoke: bool = False
    keep: bool = False
    # A shell command to run beside Penstock, with `{pid}` replaced.
    attach: str | None = None
    penstock: Path = PENSTOCK
    baseline: Path | None = None
    # Overrides of Penstock's pipeline, and of the rivals' consumer properties.
    pipeline: Mapping[str, str] = field(default_factory=dict)
    client: Mapping[str, str] = field(default_factory=dict)

    def sized(self, shape: Shape) -> Shape:
        records = max(1000, round(shape.records * self.scale))
        if self.smoke:
            records = min(records, 3000, 10_000_000 // shape.value_bytes)
        return replace(shape, records=records, seed=shape.seed + self.seed - 1)

    @property
    def experimental(self) -> bool:
        """The figures do not describe this build's defaults, so they are not saved."""
        changed = self.pipeline or self.client or self.penstock != PENSTOCK
        return bool(changed or self.smoke or self.attach or self.baseline)
