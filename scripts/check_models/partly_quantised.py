"""MiniLM from ONNX with only its MatMuls quantised, against ONNX Runtime."""

import logging
import tempfile
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
import packsim
import transformers
from figure import Figure, Figures, must_hold
from onnxruntime import quantization
from packsim._arrays import NumpyArray
from packsim._default_texts import TEXTS
from trained import MINILM, SENTENCES, cosine

Feed = dict[str, NumpyArray]


class Samples:
    def __init__(self, feeds: list[Feed]) -> None:
        self._left = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self._left, None)


def quantised(feeds: list[Feed], edges: quantization.QuantType) -> onnx.ModelProto:
    original = onnx.load(
        huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    )
    logging.disable(logging.WARNING)  # its advice to optimise the model first
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "quantised.onnx")
        onnx.save(onnx.version_converter.convert_version(original, 17), source)
        quantization.quantize_static(
            source,
            target,
            Samples(feeds),
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            activation_type=edges,
        )
        return onnx.load(target)


def reference(model: onnx.ModelProto, feed: Feed, optimised: bool = False) -> list[NumpyArray]:
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = (
        levels.ORT_ENABLE_ALL if optimised else levels.ORT_DISABLE_ALL
    )
    options.log_severity_level = 3
    return [*onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)]


def with_nudged_norms(original: onnx.ModelProto) -> onnx.ModelProto:
    model, random = onnx.load_from_string(original.SerializeToString()), np.random.default_rng(0)
    for tensor in model.graph.initializer:
        if tensor.name.endswith("LayerNorm.weight"):
            gains = onnx.numpy_helper.to_array(tensor)
            gains = gains * random.uniform(1 - 1e-4, 1 + 1e-4, gains.shape).astype(np.float32)
            tensor.CopyFrom(onnx.numpy_helper.from_array(gains, tensor.name))
    return model


def most_steps_off(model: onnx.ModelProto, feed: Feed) -> int:
    """Of an int8 edge, when ONNX Runtime is fed ours of those before. It alters the model."""
    edges = [node.output[0] for node in model.graph.node if node.op_type == "QuantizeLinear"]
    model.graph.output.extend(onnx.ValueInfoProto(name=edge) for edge in edges)
    ours = packsim.run(model, inputs=feed).outputs
    for node in model.graph.node:
        node.input[:] = [f"{name} fed" if name in edges else name for name in node.input]
    fed = {f"{edge} fed": ours[edge] for edge in edges}
    model.graph.input.extend(
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT8, None) for name in fed
    )
    theirs = reference(model, feed | fed)[1:]
    return max(int(abs(ours[e].astype(int) - t).max()) for e, t in zip(edges, theirs, strict=True))


def minilm() -> Figures:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINILM)

    def feed_of(texts: list[str]) -> Feed:
        return dict(
            tokenizer(texts, return_tensors="np", padding=True, truncation=True, max_length=128)
        )

    feed = feed_of(SENTENCES)

    def mean_cosine(a: NumpyArray, b: NumpyArray) -> float:
        embeddings = [(states * feed["attention_mask"][..., None]).sum(1) for states in (a, b)]
        return float(np.mean([*map(cosine, *embeddings)]))

    for bits, edges in ((16, quantization.QuantType.QInt16), (8, quantization.QuantType.QInt8)):
        model, label = quantised([feed_of([text]) for text in TEXTS], edges), f"{bits} bits"
        result, [plain] = packsim.run(model, inputs=feed), reference(model, feed)
        yield must_hold(f"{label}: called approximate", result.values == "approximate")
        ours = mean_cosine(result.outputs["last_hidden_state"], plain)
        yield Figure(
            f"{label}: mean cosine with ONNX Runtime's plain run",
            ours,
            0.99 if bits == 16 else -np.inf,
        )
        yield Figure(
            f"{label}: that of its own optimised run",
            mean_cosine(reference(model, feed, True)[0], plain),
        )
        nudged = mean_cosine(reference(with_nudged_norms(model), feed)[0], plain)
        yield Figure(
            f"{label}: that of its own run with the norms' weights up to 0.01% off", nudged
        )
    yield Figure(
        "8 bits: the most steps that a quantised edge is off by itself",
        most_steps_off(model, feed),
        most=1,
    )
