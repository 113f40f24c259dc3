"""The benchmarks behind `./dev bench`. docs/performance.md explains the method."""
