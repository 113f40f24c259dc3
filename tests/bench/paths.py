"""Where the benchmarks find their programs and leave their files."""

from pathlib import Path

from support.build import BUILD, ROOT

HERE = Path(__file__).parent
OUTPUT = ROOT / "build" / "bench"
TOOL = BUILD / "bin" / "bench_tool"
