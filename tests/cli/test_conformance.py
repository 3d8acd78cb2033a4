"""A sample of `./dev conformance`, and proof that it can fail."""

import re
import subprocess
import sys

import pytest
from harness import CURAND, LIBRARIES, ROOT, SASSERT, STORE, assert_exit, nvidia

from conformance.life_ranges import OPTIONS, read_life_ranges
from conformance.registers import compare_registers
from conformance.text import compare_text, cuobjdump_functions

CUBLAS = LIBRARIES / "libcublas.so"
SOURCE = "__global__ void k(double* p) { p[1] = p[threadIdx.x] * p[2]; }"


def conformance(*arguments):
    command = [sys.executable, "-m", "conformance", "--sassert", SASSERT, "--work", STORE / "conformance", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert_exit(result, 0, "unexplained differences: 0")
    return {what: int(count.replace(",", "")) for count, what in re.findall(r"([\d,]+)  (.*)", result.stdout)}


def test_rare_instructions(shop):
    counts = conformance(shop.compile(SOURCE), "--rare", "70,80,89,90a,103a,120a")
    assert counts["opcodes with their modifiers"] > 700


def test_learned_shapes_on_random_encodings(shop):
    counts = conformance(shop.compile(SOURCE), "--shapes", "--rare", "90a,120a", "--random", "20000")
    assert counts["random encodings, by shape and by nvdisasm"] >= 20_000


@pytest.mark.skipif(not CUBLAS.exists(), reason=f"there is no {CUBLAS}")
def test_a_sample_of_cublas():
    counts = conformance(CUBLAS, "--instructions", "200000", "--forms-of-sample", "--rare", "")
    assert counts["instructions, in text"] >= 200_000
    assert counts["functions, in resources"] > 10_000


@pytest.mark.skipif(not CURAND.exists(), reason=f"there is no {CURAND}")
def test_a_whole_library_reads_as_in_cuobjdump(shop):
    theirs = cuobjdump_functions(nvidia("cuobjdump", "-sass", "-arch", "sm_90", CURAND))
    ours = shop.shown_functions(CURAND, "--arch", "90")
    assert len(ours) == len(theirs) > 200
    for our_function, their_function in zip(ours, theirs, strict=True):
        assert our_function == their_function
    doubles = sum(text.split()[text[0] == "@"].startswith("DFMA") for _, code in theirs for _, text in code)
    assert shop.run("grep", "--count", "DFMA", CURAND, "--arch", "90").stdout == f"{doubles}\n"


def test_a_difference_is_reported(shop):
    cubin = shop.compile(SOURCE, suffix=".cubin")
    kernels = shop.kernels("show", "--live", cubin)
    product = next(i for i in kernels[0]["instructions"] if i["text"].startswith("DMUL"))
    product["reads"].pop()
    marks = read_life_ranges(nvidia("nvdisasm", *OPTIONS, cubin))[kernels[0]["symbol"]]
    assert len(compare_registers("k", "90", kernels[0]["instructions"], marks).unexplained) == 1
    product["text"] = product["text"].replace("DMUL", "DADD")
    assert len(compare_text("k", kernels, nvidia("cuobjdump", "-sass", cubin)).unexplained) == 1
