"""Triton's and CuPy's kernels as they are launched."""

from pathlib import Path

import pytest

import sassert

pytestmark = pytest.mark.skipif(not Path("/dev/nvidiactl").exists(), reason="there is no GPU")

SOURCE = """
extern "C" __global__ void in_float(float* p) { p[threadIdx.x] *= FACTOR; }
extern "C" __global__ void in_double(float* p) { p[threadIdx.x] *= 0.3; }
template <class T> __global__ void twice(T* p) { p[threadIdx.x] *= 2; }
"""


def test_a_raw_kernel_is_that_kernel_with_its_options():
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(SOURCE, "in_float", options=("-DFACTOR=0.75f",))
    [found] = sassert.Input(kernel).kernels()
    assert (found.name, found.registers) == ("in_float", kernel.num_regs)
    assert sassert.Input(kernel).find("mul.f32 _, $factor")
    sassert.assert_passes(kernel, "no any.f64; expect mul.f32 _, 0.75")
    assert not sassert.Input(cupy.RawKernel(SOURCE, "in_float", options=("-DFACTOR=0.7",))).check("no any.f64")


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
def test_a_raw_module_is_all_its_kernels(backend):
    cupy = pytest.importorskip("cupy")
    module = cupy.RawModule(code=SOURCE, options=("-DFACTOR=2",), backend=backend)
    assert {kernel.name for kernel in sassert.Input(module).kernels()} == {"in_float", "in_double"}


def test_a_template_of_a_raw_module():
    cupy = pytest.importorskip("cupy")
    module = cupy.RawModule(code=SOURCE, options=("-DFACTOR=2",), name_expressions=["twice<double>", "twice<int>"])
    assert [kernel.name for kernel in sassert.Input(module.get_function("twice<int>")).kernels()] == ["twice<int>"]
    with pytest.raises(sassert.Error, match="FACTOR"):
        sassert.Input(cupy.RawKernel(SOURCE, "in_float"))


def test_an_autotuned_function_is_all_its_variants(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "examples/triton")
    import triton
    from matmul import matmul

    configs = [triton.Config({"TILE": tile, "DEPTH": 32}) for tile in (64, 128)]
    tuned = triton.autotune(configs, key=["size"])(triton.jit(matmul.fn))
    a, b, c = torch.zeros((3, 256, 256), dtype=torch.float16, device="cuda")
    launched = tuned[lambda meta: (256 // meta["TILE"],) * 2](a, b, c, 256)
    registers = [kernel.registers for kernel in sassert.Input(tuned).kernels()]
    assert len(registers) == 2 and launched.n_regs in registers
    assert [kernel.registers for kernel in sassert.Input(launched).kernels()] == [launched.n_regs]
