"""Times `sassert explain` on loops of about 200 instructions at 32 warps, with a warm cache. Needs no GPU."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUNS = 51


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sassert", default=str(ROOT / "build/bin/sassert"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cubin = f"{folder}/long_loops.cubin"
        subprocess.run(["nvcc", "-cubin", "-arch=sm_90", ROOT / "benchmarks/long_loops.cu", "-o", cubin], check=True)
        for kernel in ("arithmetic", "shared_memory", "chain_with_barriers"):
            command = [arguments.sassert, "explain", cubin, "-k", kernel, "--warps", "32"]
            (loop,) = json.loads(subprocess.check_output([*command, "--format", "json"]))["kernels"][0]["loops"]
            times = []
            for _ in range(RUNS):
                start = time.perf_counter()
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                times.append(time.perf_counter() - start)
            print(f"{kernel}: {loop['instructions']} instructions, {1000 * statistics.median(times):.1f} ms")


if __name__ == "__main__":
    main()
