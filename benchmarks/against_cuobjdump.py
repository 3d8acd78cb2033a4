"""Times sassert beside cuobjdump on one library, and prints a Markdown table.

CPU time is user plus system, child processes included. The two must agree on what they count, or nothing is printed.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "build/toolkits/cuda-13.0/bin"
QUICK_RUNS = 5


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def measure(command: list[str], output: Path, cache: Path, expected: int = 0) -> Cost:
    """The peak is that of the largest single process."""
    environment = {**os.environ, "PATH": f"{TOOLS}:{os.environ['PATH']}", "SASSERT_CACHE_DIR": str(cache)}
    start = time.perf_counter()
    with output.open("w") as file:
        process = subprocess.Popen(command, stdout=file, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.cpu_seconds for cost in costs),
        statistics.median(cost.wall_seconds for cost in costs),
        max(cost.peak_megabytes for cost in costs),
    )


def row(name: str, cost: Cost, baseline: Cost) -> str:
    ratio = "" if cost is baseline else f"{baseline.cpu_seconds / cost.cpu_seconds:.1f}"
    return f"| {name} | {cost.cpu_seconds:.2f} | {cost.wall_seconds:.2f} | {cost.peak_megabytes:.0f} | {ratio} |"


def count_lines(path: Path, pattern: str) -> int:
    expression = re.compile(pattern)
    with path.open() as file:
        return sum(expression.search(line) is not None for line in file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    parser.add_argument("library", nargs="?", default=str(toolkit / "lib64/libcublas.so"))
    parser.add_argument("--arch", default="90")
    arguments = parser.parse_args()
    sassert, cuobjdump = str(ROOT / "build/bin/sassert"), str(TOOLS / "cuobjdump")

    with tempfile.TemporaryDirectory() as folder:
        output, cache = Path(folder) / "output", Path(folder) / "cache"

        def repeated(*command: str, expected: int = 0) -> Cost:
            return median([measure([*command, arguments.library], output, cache, expected) for _ in range(QUICK_RUNS)])

        def require_count(expected: int, found: int) -> None:
            if expected != found:
                sys.exit(f"cuobjdump has {expected} and sassert {found}")

        dump = measure([cuobjdump, "-sass", "-arch", f"sm_{arguments.arch}", arguments.library], output, cache)
        fused = count_lines(output, r"\bFFMA\b")
        grep = [sassert, "grep", "--count", "--arch", arguments.arch]
        cold = measure([*grep, "FFMA", arguments.library], output, cache)
        require_count(fused, int(output.read_text()))
        warm = repeated(*grep, "FFMA")
        require_count(fused, int(output.read_text()))
        portable = repeated(*grep, "fma.f32")
        lint = repeated(sassert, "lint", "--arch", arguments.arch, expected=1)
        diff = repeated(sassert, "diff", "--no-cache", "--arch", arguments.arch, arguments.library)
        both = Cost(2 * dump.cpu_seconds, 2 * dump.wall_seconds, dump.peak_megabytes)

        usage = repeated(cuobjdump, "-res-usage")
        functions = count_lines(output, r"^ Function ")
        listing = repeated(sassert, "ls")
        require_count(functions, count_lines(output, r"^sm_"))

    print("| command | CPU s | wall s | peak MB | times less CPU |\n|---|--:|--:|--:|--:|")
    print(row("`cuobjdump -sass`", dump, dump))
    print(row("`sassert grep --count FFMA`, empty cache", cold, dump))
    print(row("`sassert grep --count FFMA`, warm cache", warm, dump))
    print(row("`sassert grep --count fma.f32`, warm cache", portable, dump))
    print(row("`sassert lint`, warm cache", lint, dump))
    print(row("`cuobjdump -sass` of two copies, as twice the first row", both, both))
    print(row("`sassert diff` against itself, no cache", diff, both))
    print(row("`cuobjdump -res-usage`, all architectures", usage, usage))
    print(row("`sassert ls`, all architectures", listing, usage))


if __name__ == "__main__":
    main()
