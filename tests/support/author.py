"""A plugin author's machine: the system's own compilers, and nothing of our toolchain."""

import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

COMPILERS = ["g++", "clang++"]


class Author:
    """Runs commands in `folder`. Each of `mounts` is covered by another folder, for them alone."""

    def __init__(self, folder: Path, mounts: Mapping[Path, Path] | None = None) -> None:
        self.folder = folder
        self.mounts = mounts or {}
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder)}

    def install(self, prefix: Path) -> None:
        self.environment["PATH"] = f"{prefix / 'bin'}:{self.environment['PATH']}"

    def attempt(self, *command: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
        if self.mounts:
            steps = [
                shlex.join(["mount", "--bind", str(cover), str(place)])
                for place, cover in self.mounts.items()
            ]
            script = " && ".join([*steps, 'exec "$@"'])
            command = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *command)
        return subprocess.run(
            command,
            cwd=self.folder,
            env={**self.environment, **environment},
            capture_output=True,
            text=True,
            timeout=280,
            check=False,
        )

    def run(self, *command: str | Path, **environment: str) -> str:
        """Expects success, and returns both outputs."""
        result = self.attempt(*command, **environment)
        assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
        return result.stdout + result.stderr

    def build(self, project: str, compiler: str = "g++", *options: str) -> None:
        """Builds into `project`/build. The SDK must cause no warning."""
        flags = "-Wall -Wextra -Wpedantic -Werror"
        environment = {"CXX": compiler, "CXXFLAGS": flags, "CFLAGS": flags}
        self.run("cmake", "-S", project, "-B", f"{project}/build", *options, **environment)
        self.run("cmake", "--build", f"{project}/build")
