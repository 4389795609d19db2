"""The layout operations in PyTorch, torch.compile, JAX and cuBLAS.

A column-major matrix is a tensor of (columns, rows, words in an element).
"""
import functools
import math
import types

import cupy
import jax
import jax.numpy as jnp
import numpy as np
import torch
from form import Form

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 1000

WORDS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
TORCH = types.SimpleNamespace(
    roll=torch.roll, tile=torch.tile, permute=torch.permute,
    pad=lambda x, rows, cols=0: torch.nn.functional.pad(x, (0, 0, 0, rows, 0, cols)),
)
JAX = types.SimpleNamespace(
    roll=jnp.roll, tile=jnp.tile, permute=jnp.transpose,
    pad=lambda x, rows, cols=0: jnp.pad(x, ((0, cols), (0, rows), (0, 0))),
)


def source(c):
    elem, shape = int(c.elem), c.dims or [c.cols, c.rows]
    word = math.gcd(elem // c.a if c.op in ("split", "join") else elem, 8)
    raw = torch.empty(math.prod(shape) * elem, dtype=torch.uint8, device="cuda")
    return raw.random_(generator=torch.Generator("cuda").manual_seed(1)).view(WORDS[word]).view(*shape, elem // word)


def bit_reversal(n):
    return np.arange(n, dtype=np.int32).reshape((2,) * (n.bit_length() - 1)).transpose().ravel()


def sides(rows):
    """Two powers of two, near each other, whose product is rows."""
    high = 1 << (rows.bit_length() - 1) // 2
    return high, rows // high


def index_lists(c):
    if c.op == "bitreverse":
        return [bit_reversal(n) for n in (c.rows, *sides(c.rows))]
    if c.op in ("gather", "select", "selectcols"):
        return [np.random.default_rng(1).integers(0, c.cols if c.op == "selectcols" else c.rows, c.a, dtype=np.int32)]
    return []


def pipelines(c, lib):
    """The forms that both libraries have. Each is a list of steps, and each step's result is written to memory."""
    rows, cols, a, b = c.rows, c.cols, c.a, c.b
    transpose = lambda x, _: x.swapaxes(0, 1)
    select = lambda x, i: x[:, i[0]]
    select_columns = lambda x, i: x[i[0]]
    match c.op:
        case "transpose":
            return [[transpose]]
        case "transposepad":
            return [[lambda x, _: lib.pad(x.swapaxes(0, 1), a - cols, (b or rows) - rows)]]
        case "permute":
            return [[lambda x, _: lib.permute(x, (*c.axes, len(c.axes)))]]
        case "pad":
            return [[lambda x, _: lib.pad(x, a - rows, (b or cols) - cols)]]
        case "rotatepad":
            return [[lambda x, _: lib.pad(lib.roll(x, -1, 1).reshape(-1, a, x.shape[2]), b - a)]]
        case "lift":
            return [[lambda x, _: lib.tile(x[:, :a], (1, b // a, 1))]]
        case "broadcast":
            return [[lambda x, _: lib.tile(x, (b // cols, a // rows, 1))]]
        case "collapse":
            return [[lambda x, _: x[:, ::a]]]
        case "selectcols":
            return [[select_columns]]
        case "select":
            return [[select], [transpose, select_columns, transpose]]
        case "gather":
            return [[lambda x, i: x[:, i[0]].swapaxes(0, 1)], [select, transpose], [transpose, select_columns]]
        case "split":
            return [[lambda x, _: x.reshape(cols, rows, a, -1).swapaxes(1, 2)]]
        case "join":
            return [[lambda x, _: x.reshape(cols, a, rows, -1).swapaxes(1, 2)]]
        case "bitreverse":
            # Seen as a square, a column has the order of its rows reversed, is transposed, and has that done again.
            high, low = sides(rows)
            first = lambda x, i: x.reshape(cols, high, low, -1)[:, i[1]]
            turn = lambda x, _: x.swapaxes(1, 2)
            last = lambda x, i: x[:, i[2]]
            return [[select], [first, turn, last], [lambda x, i: turn(first(x, i), i), last]]
    return []


def into_place(c, x, indices):
    """Eager forms that write each byte of a result once, where the plain expression makes several passes."""
    rows, cols, a, b, words = c.rows, c.cols, c.a, c.b, x.shape[-1]

    def pad(src):
        out = x.new_empty(b or src.shape[0], a, words)
        out[: src.shape[0], : src.shape[1]] = src
        out[: src.shape[0], src.shape[1] :] = 0
        out[src.shape[0] :] = 0
        return out

    def rotatepad():
        out, blocks = x.new_empty(cols, rows // a, b, words), x.view(cols, rows // a, a, words)
        out[:, :, : a - 1] = blocks[:, :, 1:]
        out[:, :-1, a - 1] = blocks[:, 1:, 0]
        out[:, -1, a - 1] = blocks[:, 0, 0]
        out[:, :, a:] = 0
        return out

    return {
        "pad": [lambda: pad(x)],
        "transposepad": [lambda: pad(x.swapaxes(0, 1))],
        "rotatepad": [rotatepad],
        "select": [lambda: x.index_select(1, indices[0])],
        "selectcols": [lambda: x.index_select(0, indices[0])],
        "gather": [lambda: x.swapaxes(0, 1).index_select(0, indices[0])],
    }.get(c.op, [])


def geam(c, x):
    kind, name = {4: ("f", "sgeam"), 8: ("d", "dgeam"), 16: ("D", "zgeam")}[int(c.elem)]
    one, zero, out = np.ones(1, kind), np.zeros(1, kind), torch.empty_like(x)
    function, handle, dst = getattr(cupy.cuda.cublas, name), cupy.cuda.device.get_cublas_handle(), out.data_ptr()
    return lambda: function(handle, 1, 0, c.cols, c.rows, one.ctypes.data, x.data_ptr(), c.rows,
                            zero.ctypes.data, out.data_ptr(), c.cols, dst, c.cols)


def run(steps, x, indices):
    for step in steps:
        x = step(x, indices)
    return x


compiled = {}  # each case's steps by peer, kept from its check to its timing


def forms(c):
    if not pipelines(c, TORCH):
        return {}
    if c.name not in compiled:
        eager = [[lambda x, i, step=step: step(x, i).contiguous() for step in steps] for steps in pipelines(c, TORCH)]
        compiled[c.name] = {
            "torch": eager,
            "compile": [[torch.compile(step, dynamic=False) for step in steps] for steps in eager],
            "jax": [[jax.jit(step) for step in steps] for steps in pipelines(c, JAX)],
        }
    x, lists = source(c), index_lists(c)
    indices = [torch.from_numpy(i).cuda() for i in lists]
    torch.cuda.synchronize()
    arguments = {"torch": (x, indices), "compile": (x, indices), "jax": (jnp.from_dlpack(x), [jnp.asarray(i) for i in lists])}
    result = {peer: [Form(functools.partial(run, steps, *arguments[peer])) for steps in compiled[c.name][peer]] for peer in arguments}
    result["jax"] = [form._replace(wait=jax.block_until_ready) for form in result["jax"]]
    result["torch"] += [Form(call) for call in into_place(c, x, indices)]
    if c.op == "transpose" and c.elem in ("4", "8", "16"):
        result["cublas"] = [Form(geam(c, x))]
    return result


def check(c, all_forms):
    """Compiles each form by running it, and compares the results. cuBLAS is left out, since it changes the bits of a NaN."""
    want = None
    for peer in ("torch", "compile", "jax"):
        for number, form in enumerate(all_forms.get(peer, [])):
            got = form.call()
            form.wait(got)
            got = torch.from_dlpack(got).flatten()
            want = got if want is None else want
            assert torch.equal(got, want), f"{c.name}: form {number} of {peer} gives another result"


def release():
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    cupy.cuda.runtime.memPoolTrimTo(cupy.cuda.runtime.deviceGetDefaultMemPool(0), 0)  # JAX's
