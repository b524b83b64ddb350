"""Calibrated INT8."""

import contextlib
import io
import logging

import onnx

from toolsight.export.graph import DECODER_NODES, INPUT_NAME
from toolsight.stream.common.arrays import Array
from toolsight.stream.models.folder import Task


def quantize(
    graph: onnx.ModelProto, samples: Array, task: Task, transformer: bool = False
) -> onnx.ModelProto:
    """The decoder, and so the outputs of the last convolutions, stay in float."""
    # On import, NNCF has torch look for a CUDA compiler that it does not need, and warn.
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    import nncf
    from nncf.quantization.range_estimator import RangeEstimatorParametersSet

    nncf.set_log_level(logging.ERROR)
    # 7-bit weights: without VNNI, a sum of two 8-bit products overflows.
    settings = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE)
    if task == "hands":  # Together these halve the error of its scores.
        settings.disable_bias_correction = True
        settings.activations_range_estimator_params = RangeEstimatorParametersSet.MINMAX
    in_float = [DECODER_NODES]
    if transformer:
        in_float += ["^/body/MatMul", ".*/Conv$"]  # Attention, and the cutting into patches.
        # Its few huge activations would take the whole range.
        settings.activations_range_estimator_params = RangeEstimatorParametersSet.MEAN_MINMAX
    # Results alone belong on stdout, and NNCF draws its progress there.
    with contextlib.redirect_stdout(io.StringIO()):
        quantized: onnx.ModelProto = nncf.quantize(
            graph,
            nncf.Dataset(list(samples), lambda sample: {INPUT_NAME: sample[None]}),
            subset_size=len(samples),
            model_type=nncf.ModelType.TRANSFORMER if transformer else None,
            preset=nncf.QuantizationPreset.MIXED,
            ignored_scope=nncf.IgnoredScope(patterns=in_float, validate=False),
            advanced_parameters=settings,
        )
    return quantized
