"""A matrix product in Triton, for square matrices whose size is a multiple of the tiles'."""

import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, size, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    steps = tl.arange(0, DEPTH)
    total = tl.zeros((TILE, TILE), dtype=tl.float32)
    for k in range(0, size, DEPTH):
        left = tl.load(a + rows * size + (k + steps[None, :]))
        right = tl.load(b + (k + steps[:, None]) * size + columns)
        total = tl.dot(left, right, total)
    tl.store(c + rows * size + columns, total.to(tl.float16))
