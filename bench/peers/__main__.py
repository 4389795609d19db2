"""Time PyTorch, torch.compile, JAX and cuBLAS on cases of purecuda bench, by its method.

Usage: python3 bench/peers CASES.csv > peers.csv

Each peer has several forms of most operations. All must agree, and the fastest counts.
A case that no peer has a form for, or that has offsets or gaps, is left out.
Worker processes compile side by side, and then time their cases one at a time.
"""
import csv
import importlib
import multiprocessing
import os
import statistics
import sys
import time
import types

os.environ.setdefault("XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

PEERS = ["torch", "compile", "jax", "cublas"]
PLACEMENT = ["srcoffset", "srcgap", "dstoffset", "dstgap"]


def read_cases(path):
    with open(path, newline="") as file:
        rows = [row for row in csv.DictReader(file) if not any(row.get(key) for key in PLACEMENT)]
    return [
        types.SimpleNamespace(
            name=row["name"], op=row["op"], elem=row["elem"], using=row.get("with"), data=row.get("data"),
            dims=[int(n) for n in (row.get("dims") or "").split("x") if n],
            axes=[int(n) for n in (row.get("axes") or "").split()],
            **{key: int(row.get(key) or 0) for key in ("rows", "cols", "a", "b")},
        )
        for row in rows
    ]


def micros(form, calls):
    """The time of one call, in a round of back-to-back calls."""
    start = time.perf_counter()
    for _ in range(calls):
        result = form.call()
    form.wait(result)
    return (time.perf_counter() - start) / calls * 1e6


def fastest(forms):
    """The median of 5 rounds of 10 calls, for the form that wins a short trial. A slow one gets fewer calls."""
    trials = [min(micros(form, 1), micros(form, 1)) for form in forms]
    best = min(trials)
    if best > 100_000:
        return best
    return statistics.median(micros(forms[trials.index(best)], 10 if best < 5000 else 1) for _ in range(5))


def is_layout(case):
    return case.elem.isdigit()


def kind_of(case):
    """The module with the case's forms. It is imported here, in a worker, since CUDA does not survive a fork."""
    return importlib.import_module("layout" if is_layout(case) else "algorithms")


def work(cases, memory, compiled, turn):
    try:
        for case in filter(is_layout, cases):
            layout = kind_of(case)
            with memory:
                layout.check(case, layout.forms(case))
                layout.release()
    finally:
        compiled.wait()
    with turn:
        for case in cases:
            times = {peer: f"{fastest(forms):.1f}" for peer, forms in kind_of(case).forms(case).items() if forms}
            if times:
                print(case.name, *(times.get(peer, "") for peer in PEERS), sep=",", flush=True)
            kind_of(case).release()


def main(path):
    cases = read_cases(path)
    count = max(1, min(sum(map(is_layout, cases)), os.cpu_count() - 2))
    shared = multiprocessing.Semaphore(8), multiprocessing.Barrier(count), multiprocessing.Lock()
    print("name", *PEERS, sep=",", flush=True)
    workers = [multiprocessing.Process(target=work, args=(cases[i::count], *shared)) for i in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return any(worker.exitcode for worker in workers)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
