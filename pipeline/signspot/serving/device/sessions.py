"""One graph on ONNX Runtime, for inputs of one shape, between tensors that stay where they are.

ONNX Runtime plans its convolutions anew whenever their shape changes, which takes far longer than running them. With
shapes and addresses fixed it plans once, and then replays the whole graph with one launch.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnxruntime
import torch

from signspot_client import SignspotError

TYPES = {"tensor(float)": (np.float32, torch.float32), "tensor(uint8)": (np.uint8, torch.uint8)}
CUDA = "CUDAExecutionProvider"
CUDA_SETTINGS = {
    "enable_cuda_graph": "1",
    "cudnn_conv_algo_search": "HEURISTIC",
    "use_tf32": "0",  # it would round coordinates
    "arena_extend_strategy": "kSameAsRequested",
}


class FixedSession:
    """Fill `inputs`, call `run`, and take `outputs`, all on PyTorch's current stream."""

    def __init__(self, path: Path, axes: dict[str, int], device: torch.device) -> None:
        """`axes` gives the size of each of the graph's free axes, by its name."""
        options, self._run_options = onnxruntime.SessionOptions(), onnxruntime.RunOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3  # errors only: it warns of each fp16 constant that it cannot fold on the host
        for name, size in axes.items():
            options.add_free_dimension_override_by_name(name, size)
        provider: tuple[str, dict[str, str]] = ("CPUExecutionProvider", {})
        if device.type == "cuda":
            if CUDA not in onnxruntime.get_available_providers():
                raise SignspotError("this repository needs onnxruntime-gpu, installed in place of onnxruntime")
            provider = (CUDA, CUDA_SETTINGS | {"user_compute_stream": str(torch.cuda.current_stream().cuda_stream)})
            self._run_options.add_run_config_entry("disable_synchronize_execution_providers", "1")
        self._session = onnxruntime.InferenceSession(path, options, [provider], enable_fallback=0)
        if provider[0] not in self._session.get_providers():
            raise SignspotError("ONNX Runtime cannot start CUDA; its own messages are above")
        self._binding = self._session.io_binding()
        self.inputs, self.outputs = dict[str, torch.Tensor](), dict[str, torch.Tensor]()
        for listed, tensors, bind in (
            (self._session.get_inputs(), self.inputs, self._binding.bind_input),
            (self._session.get_outputs(), self.outputs, self._binding.bind_output),
        ):
            for each in listed:
                numpy_type, torch_type = TYPES[each.type]
                tensors[each.name] = torch.zeros(each.shape, dtype=torch_type, device=device)
                bind(each.name, device.type, 0, numpy_type, each.shape, tensors[each.name].data_ptr())

    def run(self) -> None:
        self._session.run_with_iobinding(self._binding, self._run_options)
