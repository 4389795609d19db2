"""Compiles the Triton kernels below to ../testdata/ptx. It needs Triton 3.6.0, and no GPU.

The target is sm_80, for which Triton uses mma. For sm_90 it uses wgmma.
"""

import gzip
import os
import pathlib
import re
import subprocess

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

HERE = pathlib.Path(__file__).resolve().parent

# Triton writes the newest version of PTX that its ptxas takes.
toolkit = subprocess.check_output([HERE / "../../../tools/toolkit.sh", "12.1"], text=True).strip()
os.environ["TRITON_PTXAS_PATH"] = toolkit + "/bin/ptxas"


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, SUM: tl.constexpr):
    """c = a b, all row-major, where a is m by k and b is k by n."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), SUM)
    for base in range(0, k, TILE):
        inner = base + tl.arange(0, TILE)
        x = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0)
        y = tl.load(b + inner[:, None] * n + cols, (inner[:, None] < k) & (cols < n), 0)
        total = tl.dot(x, y, total, out_dtype=SUM)
    tl.store(c + rows * n + cols, total, (rows < m) & (cols < n))


@triton.jit
def attention(q, k, v, out, scale, TILE: tl.constexpr, WIDTH: tl.constexpr):
    """Causal attention for one head, with the softmax computed a tile of keys at a time."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    dims = tl.arange(0, WIDTH)[None, :]
    queries = tl.load(q + rows[:, None] * WIDTH + dims)
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    norm = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for base in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        keys = base + tl.arange(0, TILE)
        scores = tl.dot(queries, tl.trans(tl.load(k + keys[:, None] * WIDTH + dims))) * scale
        scores = tl.where(keys[None, :] <= rows[:, None], scores, -float("inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp(scores - higher[:, None])
        shrink = tl.exp(peak - higher)
        norm = norm * shrink + tl.sum(weights, 1)
        values = tl.load(v + keys[:, None] * WIDTH + dims)
        total = tl.dot(weights.to(values.dtype), values, total * shrink[:, None])
        peak = higher
    tl.store(out + rows[:, None] * WIDTH + dims, total / norm[:, None])


def build(name, kernel, types, **constants):
    """Every pointer and size is taken to be a multiple of 16, which lets Triton use cp.async."""
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants)))
    aligned = {(i,): [["tt.divisibility", 16]] for i, t in enumerate(types) if t != "fp32"}
    source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
    built = triton.compile(source, GPUTarget("cuda", 80, 32), {"num_warps": 4, "num_stages": 3})
    # Keep the line numbers, and drop this machine's folders, which the DWARF sections hold too.
    ptx = re.sub(r'(\.file\s+\d+\s+")[^"]*/', r"\1", built.asm["ptx"])
    ptx = re.sub(r"\t\.section\s+\.debug_\w+\s*\{.*?\}\n", "", ptx, flags=re.S)
    path = HERE / f"../testdata/ptx/triton_{name}.3.6-sm80.ptx.gz"
    path.write_bytes(gzip.compress(ptx.encode(), mtime=0))
    print(f"{name}: {built.metadata.shared} bytes of shared memory")


for name, factor, total, dtype in [
    ("f16", "fp16", "fp32", tl.float32),
    ("bf16", "bf16", "fp32", tl.float32),
    ("tf32", "fp32", "fp32", tl.float32),
    ("f64", "fp64", "fp64", tl.float64),
    ("s8", "i8", "i32", tl.int32),
]:
    build(name, matmul, ["*" + factor, "*" + factor, "*" + total, "i32", "i32", "i32"], TILE=32, SUM=dtype)
build("attention", attention, ["*fp16", "*fp16", "*fp16", "*fp32", "fp32"], TILE=32, WIDTH=32)
