"""Restates parts of an 8-bit graph in forms that ONNX Runtime's CPU kernels run faster. No result changes."""

from __future__ import annotations

from typing import Any

import onnx
import onnx_ir as ir
from onnxscript.rewriter import pattern, rewrite

from signspot_training.networks.layers import HEAD_WIDTH

CHANNELS_LAST, CHANNELS_FIRST, SWAP_HEADS = [0, 2, 3, 1], [0, 3, 1, 2], [0, 2, 1, 3]


def _integers(op: Any, *values: int) -> ir.Value:
    return op.Constant(value_ints=list(values))


class _WholeAttention(pattern.RewriteRuleClassBase):
    """The operator splits and joins the heads itself, without copying them."""

    def pattern(self, op: Any, query: Any, key: Any, value: Any) -> Any:
        heads = [op.Transpose(op.Reshape(tokens, pattern.ANY_VALUE), perm=SWAP_HEADS) for tokens in (query, key, value)]
        attended = op.Attention(*heads, _allow_other_inputs=True, _outputs=["attended"])
        return op.Reshape(op.Transpose(attended, perm=SWAP_HEADS), pattern.ANY_VALUE)

    def rewrite(self, op: Any, query: Any, key: Any, value: Any, attended: Any) -> Any:
        count, mask = query.shape[-1] // HEAD_WIDTH, attended.producer().inputs[3:]
        return op.Attention(query, key, value, *mask, q_num_heads=count, kv_num_heads=count)


class _BiasedProduct(pattern.RewriteRuleClassBase):
    """ONNX Runtime makes this operator itself, but leaves the bias for another pass over the result."""

    def pattern(self, op: Any, x: Any, scale: Any, zero: Any, matrix: Any, scales: Any, bias: Any) -> Any:
        weights = op.DequantizeLinear(matrix, scales, pattern.ANY_VALUE)
        return op.Add(op.MatMul(op.DequantizeLinear(x, scale, zero), weights), bias)

    def check(self, context: Any, bias: Any, **_: Any) -> Any:  # type: ignore[override]
        return bias.const_value is not None and len(bias.shape) == 1

    def rewrite(self, op: Any, x: Any, scale: Any, zero: Any, matrix: Any, scales: Any, bias: Any) -> Any:
        return op.MatMulIntegerToFloat(x, matrix, scale, scales, zero, None, bias, _domain="com.microsoft")


class _Upsampling(pattern.RewriteRuleClassBase):
    """Nearest-neighbour Resize copies byte by byte. Gather copies whole pixels, and then whole rows."""

    def pattern(self, op: Any, x: Any, scale: Any, zero: Any, factors: Any) -> Any:
        resized = op.Resize(op.DequantizeLinear(x, scale, zero), None, factors, mode="nearest")
        return op.QuantizeLinear(resized, scale, zero)

    def rewrite(self, op: Any, x: Any, factors: Any, **_: Any) -> Any:
        factor, (zero, one) = op.Constant(value_int=int(factors.const_value.numpy()[-1])), _scalars(op)
        x = op.Transpose(x, perm=CHANNELS_LAST)
        for axis in (2, 1):
            count = op.Mul(op.Squeeze(op.Shape(x, start=axis, end=axis + 1)), factor)
            x = op.Gather(x, op.Div(op.Range(zero, count, one), factor), axis=axis)
        return op.Transpose(x, perm=CHANNELS_FIRST)


def _scalars(op: Any) -> tuple[ir.Value, ir.Value]:
    return op.Constant(value_int=0), op.Constant(value_int=1)


class _PackedStem(pattern.RewriteRuleClassBase):
    """The fast kernel needs channels in fours. So four RGB pixels of a row become one of 12 channels.

    Each step along the row then gives two outputs, from two shifted copies of the kernel.
    """

    def pattern(self, op: Any, x: Any, kernel: Any, bias: Any, scale: Any, zero: Any) -> Any:
        return op.QuantizeLinear(op.Conv(x, kernel, bias, strides=[2, 2], _outputs=["convolved"]), scale, zero)

    def check(self, context: Any, kernel: Any, convolved: Any, **_: Any) -> Any:  # type: ignore[override]
        _, channels, size, _ = kernel.producer().inputs[0].shape
        return channels == 3 and size <= 7 and convolved.producer().attributes.get_ints("pads") == (size // 2,) * 4

    def rewrite(self, op: Any, x: Any, kernel: Any, bias: Any, scale: Any, zero: Any, **_: Any) -> Any:
        pixels, *pixel_scaling = x.producer().inputs
        codes, *kernel_scaling = kernel.producer().inputs
        outputs, _, size, _ = codes.shape
        reach = size // 2
        steps = 2 if reach < 2 else 3
        # These are worked out when the graph loads, so the kernel is stored once, in the form that training reads.
        rows = op.Transpose(codes, perm=CHANNELS_LAST)
        shifts = (4 - reach, 6 - reach)
        shifted = [op.Pad(rows, _integers(op, 0, 0, left, 0, 0, 0, 4 * steps - size - left, 0)) for left in shifts]
        packed = op.Reshape(op.Concat(*shifted, axis=0), _integers(op, 2 * outputs, size, steps, 12))
        convolved = op.Conv(
            op.DequantizeLinear(_regrouped(op, pixels, 12), *pixel_scaling),
            op.DequantizeLinear(op.Transpose(packed, perm=CHANNELS_FIRST), *_twice(op, kernel_scaling), axis=0),
            op.DequantizeLinear(*_twice(op, bias.producer().inputs), axis=0),
            strides=[2, 1],
            pads=[reach, 1, reach, steps - 2],
        )
        return _regrouped(op, op.QuantizeLinear(convolved, scale, zero), outputs)


def _regrouped(op: Any, planes: ir.Value, channels: int) -> ir.Value:
    """Each row's values, in pixels of so many channels. It costs nothing, since ONNX Runtime keeps channels last."""
    rows = op.Reshape(op.Transpose(planes, perm=CHANNELS_LAST), _integers(op, 0, 0, -1, channels))
    return op.Transpose(rows, perm=CHANNELS_FIRST)


def _twice(op: Any, vectors: list[ir.Value]) -> list[ir.Value]:
    return [op.Concat(vector, vector, axis=0) for vector in vectors]


def rewritten_for_cpu(model: onnx.ModelProto) -> onnx.ModelProto:
    rules = [_WholeAttention.rule(), _BiasedProduct.rule(remove_nodes=False)]
    return rewrite(model, [*rules, _Upsampling.rule(remove_nodes=False), _PackedStem.rule()])
