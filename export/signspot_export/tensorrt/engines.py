"""Builds and runs TensorRT engines. `trt` is the `tensorrt` module, or `tensorrt_rtx` to build without a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import onnx
import torch

from signspot_client import SignspotError
from signspot_export.quantise import Feed
from signspot_export.tensorrt.profiles import Profile


class TensorRt:
    def __init__(self, trt: Any, configure: Callable[[Any], object] = lambda config: None) -> None:
        self._trt, self._configure = trt, configure
        self._logger = trt.Logger(trt.Logger.ERROR)

    def build(self, name: str, graph: onnx.ModelProto, profile: Profile) -> bytes:
        trt = self._trt
        builder = trt.Builder(self._logger)
        network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
        parser = trt.OnnxParser(network, self._logger)
        serialised = graph.SerializeToString()
        if not parser.parse(serialised):
            errors = "; ".join(str(parser.get_error(index)) for index in range(parser.num_errors))
            raise SignspotError(f"TensorRT cannot parse {name}: {errors}")
        shapes = builder.create_optimization_profile()
        for tensor, sizes in profile.items():
            shapes.set_shape(tensor, *sizes)
        config = builder.create_builder_config()
        config.add_optimization_profile(shapes)
        config.clear_flag(trt.BuilderFlag.TF32)  # it has fp16's ten bits, and what is left in float32 needs more
        self._configure(config)
        if (plan := builder.build_serialized_network(network, config)) is None:
            raise SignspotError(f"TensorRT could not build {name}; its own messages are above")
        return bytes(plan)

    def load(self, plan: bytes) -> Callable[[Feed], Feed]:
        runtime = self._trt.Runtime(self._logger)
        return _Engine(runtime, runtime.deserialize_cuda_engine(plan))


class _Engine:
    def __init__(self, runtime: Any, engine: Any) -> None:
        self._context, self._engine, self._runtime = engine.create_execution_context(), engine, runtime

    def __call__(self, feed: Feed) -> Feed:
        context, stream = self._context, torch.cuda.Stream()
        inputs = {name: torch.tensor(array).contiguous().cuda() for name, array in feed.items()}
        for name, tensor in inputs.items():
            if not context.set_input_shape(name, tuple(tensor.shape)):
                raise SignspotError(f"{name} of shape {tuple(tensor.shape)} is outside the engine's profile")
        outputs = {}
        for name in map(self._engine.get_tensor_name, range(self._engine.num_io_tensors)):
            if name not in inputs:
                dtype = {"FLOAT": torch.float32, "UINT8": torch.uint8}[self._engine.get_tensor_dtype(name).name]
                outputs[name] = torch.empty(tuple(context.get_tensor_shape(name)), dtype=dtype, device="cuda")
        for name, tensor in (inputs | outputs).items():
            context.set_tensor_address(name, tensor.data_ptr())
        torch.cuda.synchronize()
        if not context.execute_async_v3(stream.cuda_stream):
            raise SignspotError("TensorRT could not run the engine; its own messages are above")
        stream.synchronize()
        return {name: tensor.cpu().numpy() for name, tensor in outputs.items()}
