"""A form is one way to write an operation in one library."""
import collections

import torch

# call enqueues the operation and returns its result, and wait waits for that.
Form = collections.namedtuple("Form", ["call", "wait"], defaults=[lambda _: torch.cuda.synchronize()])
