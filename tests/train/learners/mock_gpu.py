"""A GPU for machines that have none. It computes on the CPU, and refuses what CUDA would refuse."""

from contextlib import contextmanager
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU = torch.device("cuda", 0)
MAY_MIX = {"copy_", "__getitem__", "__setitem__", "__set__", "_has_compatible_shallow_copy_type"}


def is_on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def put_on_gpu(result):
    for tensor in tree_leaves(result):
        if isinstance(tensor, torch.Tensor):
            tensor.untyped_storage().is_on_gpu = True
    return result


class MockGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.events = []
        """What happened, in order: ("upload", tensor), ("linear", whether on the GPU) and ("wait", None)."""

    def __torch_function__(self, function, types, args=(), keywords=None):
        keywords, name = dict(keywords or {}), function.__name__
        tensors = [leaf for leaf in tree_leaves([args, keywords]) if isinstance(leaf, torch.Tensor)]
        on_gpu = any(map(is_on_gpu, tensors))
        if name == "__get__" and on_gpu and function.__self__.__name__ in ("device", "is_cuda"):
            return GPU if function.__self__.__name__ == "device" else True
        if name == "pin_memory":
            return args[0].clone()
        if name in ("to", "cpu"):
            keywords.pop("copy", None)
            device, dtype, *_ = torch._C._nn._parse_to(*args[1:] or ["cpu"], **keywords)
            moved = args[0].to(dtype or args[0].dtype, copy=True)
            goes_to_gpu = device.type == "cuda" if device else on_gpu
            if goes_to_gpu and not on_gpu:
                self.events.append(("upload", moved))
            return put_on_gpu(moved) if goes_to_gpu else moved
        if name != "_parse_to" and torch.device(keywords.get("device") or "cpu").type == "cuda":
            return put_on_gpu(function(*args, **keywords | {"device": "cpu"}))
        if name == "linear":
            self.events.append(("linear", on_gpu))
        if on_gpu:
            assert name not in ("numpy", "__array__"), "an array was made of a tensor on the GPU"
            others = [each for each in tensors if each.ndim and not is_on_gpu(each)]
            is_packed = name == "gru" and [each.dtype for each in others] == [torch.int64]
            assert not others or name in MAY_MIX or is_packed, f"{name} got tensors on two devices"
        result = function(*args, **keywords)
        return put_on_gpu(result) if on_gpu and name != "copy_" else result


@contextmanager
def mock_gpu():
    gpu, stream = MockGpu(), mock.Mock()
    stream.record_event().synchronize = lambda: gpu.events.append(("wait", None))
    answers = {"is_available": True, "current_device": 0, "device_count": 1, "current_stream": stream}
    functions = {name: mock.Mock(return_value=answer) for name, answer in answers.items()}
    with mock.patch.multiple(torch.cuda, manual_seed_all=mock.Mock(), **functions), gpu:
        yield gpu
