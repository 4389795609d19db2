"""The algorithms in PyTorch. A column of a case is a row of a tensor."""
import torch
from form import Form

# PyTorch computes with the signed types of these sizes only.
TYPES = {
    "uint8": torch.uint8, "uint32": torch.int32, "uint64": torch.int64,
    "float16": torch.float16, "float32": torch.float32, "float64": torch.float64,
}


def source(case):
    x = torch.empty(case.cols * case.rows, dtype=TYPES[case.elem], device="cuda")
    if x.is_floating_point():
        x.uniform_()
    else:
        x.view(torch.uint8).random_()
    if case.data == "sorted":
        x = x.sort().values
    if case.data == "equal":
        x.fill_(x[0])
    return x.view(case.cols, case.rows)


def calls(case, x):
    column = x[0]
    match case.op, case.using:
        case "reduce" | "reducerows", "sum":
            axis = int(case.op == "reduce")
            return [lambda: x.sum(axis, dtype=x.dtype)]
        case "reduce" | "reducerows", "max":
            return [lambda: x.amax(int(case.op == "reduce"))]
        case "scan" | "scanexclusive", "sum":
            return [lambda: (x if case.cols > 1 else column).cumsum(-1, dtype=x.dtype)]
        case "argmax", _:
            return [lambda: x.argmax(1)]
        case "topk", _:
            return [lambda: x.topk(case.a)]
        case "sort" | "sortpairs", _:  # it has no sort of keys alone
            return [lambda: column.sort(stable=True)]
        case "compact", _:
            keep = torch.rand(case.rows, device="cuda") < case.a / 100
            return [lambda: column[keep], lambda: column.masked_select(keep)]
        case "histogram", _ if x.is_floating_point():
            return [lambda: column.histc(case.a, 0, 1)]
        case "histogram", _ if (case.elem, case.a) == ("uint8", 256):
            return [lambda: column.bincount(minlength=256)]
        case "convert", _:
            out = torch.empty_like(x, dtype=TYPES[case.using])
            return [lambda: out.copy_(x)]
    return []


def forms(case):
    return {"torch": [Form(call) for call in calls(case, source(case))]}


def release():
    torch.cuda.empty_cache()
