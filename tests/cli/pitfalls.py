"""The kernels in kernels/pitfalls/: in each file `bad` has one slow pattern, and `good` is its cure."""

from typing import NamedTuple

from harness import KERNELS


class Pitfall(NamedTuple):
    name: str
    rule: str
    difference: str  # from good to bad, as cuobjdump shows it
    architectures: tuple = ("80", "90", "120")  # where the two differ

    @property
    def source(self):
        return KERNELS / "pitfalls" / f"{self.name}.cu"

    def compile(self, shop):
        return shop.compile(self.source, 90, *targets(self.architectures))


def targets(architectures):
    return [f"-gencode=arch=compute_{arch},code=[sm_{arch},compute_{arch}]" for arch in architectures]


PITFALLS = [
    Pitfall("assert-left-in", "debug-call", "debug-call (assert) 0 -> 1"),
    Pitfall("bf16-scalar-convert", "unpacked-conversion", "unpacked-conversion 0 -> 1", ("120",)),
    Pitfall("div32-runtime-divisor", "division-32", "division-32 0 -> 1"),
    Pitfall("div64-subroutine", "division-64", "division-64 0 -> 1"),
    Pitfall("double-literal", "fp64-in-float", "fp64-in-float 0 -> 1"),
    Pitfall("dynamic-index-array", "local-memory", "stack 0 -> 32 bytes"),
    Pitfall("ex2-denormal-fixup", "denormal-fixup", "FMUL 0 -> 2"),
    Pitfall("float-atomic-cas-loop", "cas-loop", "cas-loop 0 -> 1"),
    Pitfall("float-div-by-constant", "float-division", "float-division 0 -> 1"),
    Pitfall("fma-not-contracted", "unfused-multiply-add", "FFMA 1 -> 0"),
    Pitfall("generic-shared-pointer", "generic-access", "LDS 1 -> 0"),
    Pitfall("half-max-via-fp32", "half-via-fp32", "half-via-fp32 0 -> 1"),
    Pitfall("half-not-packed", "half-one-lane", "half-one-lane 0 -> 1"),
    Pitfall("half2-atomic-fallback", "generic-atomic", "generic-atomic 0 -> 1"),
    Pitfall("launch-bounds-spill", "spill", "spills 0 -> "),
    Pitfall("restrict-member-ignored", "repeated-load", "LDG.E.CONSTANT 1 -> 0"),
    Pitfall("setmaxnreg-dropped", "dropped-setmaxnreg", "USETMAXREG 2 -> 0", ("90a", "120a")),
    Pitfall("trig-slow-path", "slow-math", "slow-math (trig.f32) 0 -> 1"),
    Pitfall("underaligned-struct", "narrow-access", "LDG.E.64 0 -> 2"),
    Pitfall("vector-by-reference", "narrow-access", "LDG.E 0 -> 4"),
    Pitfall("warpsize-loop", "rolled-shuffle-loop", "SHFL.BFLY 5 -> 1", ("80", "90")),
    Pitfall("wgmma-serialised-by-call", "serialised-wgmma", "serialised-wgmma 0 -> 3", ("90a",)),
]
