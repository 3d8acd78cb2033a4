"""Real code that nobody here wrote."""

import os
from pathlib import Path

import pytest
from harness import cuobjdump_functions, nvidia

CURAND = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64/libcurand.so"


@pytest.mark.skipif(not CURAND.exists(), reason=f"there is no {CURAND}")
def test_libcurand_reads_as_in_cuobjdump(shop):
    theirs = cuobjdump_functions(nvidia("cuobjdump", "-sass", "-arch", "sm_90", CURAND))
    ours = shop.shown_functions(CURAND, "--arch", "90")
    assert len(ours) == len(theirs) > 200
    for our_function, their_function in zip(ours, theirs, strict=True):
        assert our_function == their_function
    doubles = sum(text.split()[text[0] == "@"].startswith("DFMA") for _, code in theirs for _, text in code)
    assert shop.run("grep", "--count", "DFMA", CURAND, "--arch", "90").stdout == f"{doubles}\n"
