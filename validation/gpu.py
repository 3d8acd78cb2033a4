"""Times a loop on one SM. Its kernel has the parameters of loops/timed.cuh."""

import array
import ctypes
import random
import statistics
from typing import Any

BUFFER_WORDS = 1 << 16


class Gpu:
    def __init__(self) -> None:
        self._driver = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self._call("cuInit", 0)
        self._call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self._call("cuCtxSetCurrent", context)
        self._out, self._in, self._clocks = (self._allocate() for _ in range(3))
        numbers = random.Random(1)
        inputs = array.array("f", (numbers.uniform(0.1, 0.9) for _ in range(BUFFER_WORDS))).tobytes()
        self._call("cuMemcpyHtoD_v2", self._in, inputs, ctypes.c_size_t(len(inputs)))

    def _call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self._driver, name)(*arguments):
            raise RuntimeError(f"{name} failed with CUDA error {status}")

    def _allocate(self) -> ctypes.c_uint64:
        address = ctypes.c_uint64()
        self._call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(4 * BUFFER_WORDS))
        return address

    def kernel(self, cubin: bytes, name: str) -> ctypes.c_void_p:
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        self._call("cuModuleLoadData", ctypes.byref(module), cubin)
        self._call("cuModuleGetFunction", ctypes.byref(function), module, name.encode())
        return function

    def stops(self, kernel: ctypes.c_void_p, warps: int, iterations: int) -> list[int]:
        """The cycle in which each warp leaves the loop, counted from the first one's start."""
        values = (self._out, self._in, self._clocks, ctypes.c_int(iterations))
        arguments = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        self._call("cuLaunchKernel", kernel, 1, 1, 1, 32 * warps, 1, 1, 0, None, arguments, None)
        clocks = (ctypes.c_int64 * (64 * warps))()
        self._call("cuMemcpyDtoH_v2", clocks, self._clocks, ctypes.c_size_t(ctypes.sizeof(clocks)))
        start = min(clocks[::64])
        return [stop - start for stop in clocks[1::64]]

    def cycles_per_iteration(self, kernel: ctypes.c_void_p, warps: int, few: int = 501, many: int = 1501) -> float:
        """The slope between two numbers of iterations, which leaves out what comes before and after the loop."""
        spans = [statistics.median(max(self.stops(kernel, warps, n)) for _ in range(5)) for n in (few, many)]
        return (spans[1] - spans[0]) / (many - few)
