"""Where the programs under test are. PENSTOCK_BUILD names the build folder."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("PENSTOCK_BUILD", "build/release")
PENSTOCK = BUILD / "bin" / "penstock"
CHECKER = BUILD / "bin" / "check_history"


def library(name: str) -> str:
    """The plugin that the CMake target `name` builds."""
    return str(BUILD / "lib" / f"lib{name}.so")
