"""Programs that run to their end: `penstock validate`, and Java on Kafka's jars."""

import os
import subprocess
from pathlib import Path

from support.broker import classpath
from support.build import PENSTOCK
from support.cluster import Settings
from support.waiting import PATIENCE
from support.worker import as_yaml

JAVA_MEMBER = Path(__file__).with_name("Member.java")


def java(*arguments: str | Path) -> list[str | Path]:
    """The command for a short-lived JVM that starts quickly."""
    options = ["-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    return ["java", *options, "-cp", classpath(), *arguments]


def validate(
    file: Path, *options: str, environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [PENSTOCK, "validate", file, *options],
        env=os.environ | (environment or {}),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def save(folder: Path, settings: Settings) -> Path:
    (folder / "app.yaml").write_text(as_yaml(settings))
    return folder / "app.yaml"
