"""Networks that ONNX Runtime has quantised must give its values: layer by layer, and as a whole."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import timm
import torch
import torchvision
import transformers
import vision_nets
from claims import Array, Claim, Packsim, Verdict, cosine
from making import Example, Feed, cached, cached_arrays, export, picture, quantise, run_onnx
from parts import Net

TWO_STEPS = {"Softmax", "LayerNormalization", "InstanceNormalization", "GroupNormalization"}
FED = "_fed"


def resnet18() -> Example:
    return timm.create_model("resnet18.a1_in1k", pretrained=True), (torch.zeros(1, 3, 224, 224),)


def vit() -> Example:
    model = transformers.ViTForImageClassification.from_pretrained(
        "google/vit-base-patch16-224", attn_implementation="eager"
    )
    return Net(lambda m, x: m.vit(x).logits, vit=model), (torch.zeros(1, 3, 224, 224),)


def conditioned(build: Callable[[], torch.nn.Module], size: int) -> Example:
    """Random weights, with the statistics of real inputs in each BatchNorm.

    Otherwise the signal dies out with depth. The shift keeps most units on the straight part of
    their activation: a random network that is more nonlinear magnifies every rounding.
    """
    model = build()
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
            torch.nn.init.uniform_(module.weight, 0.5, 1.0)
            torch.nn.init.uniform_(module.bias, 0.5, 1.5)
        elif isinstance(module, torch.nn.Linear):
            torch.nn.init.kaiming_normal_(module.weight)
    images = torch.cat([torch.from_numpy(picture(seed, size)) for seed in range(100, 116)])
    with torch.no_grad():
        model.train()(images)
        *_, last = model.modules()
        if isinstance(last, torch.nn.Linear):
            # What all images' logits share would otherwise make any two of them alike.
            last.bias -= model.eval()(images).mean(0)
    return model, (images[:1],)


def pictures(seeds: range, size: int) -> Iterator[Feed]:
    return ({"x": picture(seed, size)} for seed in seeds)


def stored_tensors(graph: onnx.GraphProto) -> list[str]:
    constants = {tensor.name for tensor in graph.initializer}
    quantisers = (node for node in graph.node if node.op_type == "QuantizeLinear")
    return [node.output[0] for node in quantisers if node.input[0] not in constants]


def all_values(path: Path, feed: Feed) -> Feed:
    model = onnx.load(path)
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in stored_tensors(model.graph))
    return {**feed, **run_onnx(model.SerializeToString(), [feed])[0]}


def write_cut(path: Path, values_path: Path, file: Path) -> None:
    """Makes each quantised tensor an output, and gives its readers an input in its place."""
    model, values = onnx.load(path), np.load(values_path)
    graph, stored = model.graph, stored_tensors(model.graph)
    for node in graph.node:
        node.input[:] = [name + FED if name in stored else name for name in node.input]
    needed, nodes = set(stored), []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)

    def describe(name: str) -> onnx.ValueInfoProto:
        array = values[name.removesuffix(FED)]
        element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        return onnx.helper.make_tensor_value_info(name, element, array.shape)

    inputs = [*graph.input, *(describe(name + FED) for name in stored if name + FED in needed)]
    constants = [tensor for tensor in graph.initializer if tensor.name in needed]
    outputs = [describe(name) for name in stored]
    graph.CopyFrom(onnx.helper.make_graph(nodes[::-1], "cut", inputs, outputs, constants))
    onnx.save(model, file)


def operators_before(name: str, producers: dict[str, onnx.NodeProto]) -> set[str]:
    if name not in producers:
        return set()
    node = producers[name]
    return {node.op_type}.union(*(operators_before(operand, producers) for operand in node.input))


def steps_between(ours: Array | None, theirs: Array) -> float:
    if ours is None or (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return float("inf")
    return float(np.abs(ours.astype(int) - theirs).max())


def each_layer_agrees(path: Path, size: int) -> Claim:
    values_path = cached_arrays(
        path.with_suffix(".layers.npz"), lambda: all_values(path, {"x": picture(0, size)})
    )
    cut = cached(path.with_suffix(".cut.onnx"), partial(write_cut, path, values_path))

    def test(packsim: Packsim) -> Verdict:
        graph, theirs = onnx.load(cut).graph, np.load(values_path)
        producers = {name: node for node in graph.node for name in node.output}
        feed = {tensor.name: theirs[tensor.name.removesuffix(FED)] for tensor in graph.input}
        run, ours = packsim.outputs(cut, feed)
        wrong = []
        for name in (tensor.name for tensor in graph.output):
            steps = steps_between(ours.get(name), theirs[name])
            if steps > (2 if operators_before(name, producers) & TWO_STEPS else 1):
                wrong.append(f"; {name} is {steps:g} steps off")
        evidence = (
            f"{len(graph.output) - len(wrong)} of {len(graph.output)} layers agree, "
            f"values {run.get('values')}, check {run['check']}{''.join(wrong[:5])}"
        )
        return not wrong and run["check"] == "passed", evidence

    return Claim(cut.name, test)


def outputs_agree(path: Path, size: int, count: int, optimised_bar: bool) -> Claim:
    """At a cosine of 0.99 or, with `optimised_bar`, as well as ONNX Runtime agrees with itself."""

    def compute() -> Feed:
        feeds = list(pictures(range(count), size))
        arrays = {"x": np.stack([feed["x"] for feed in feeds])}
        for name, optimise in [("plain", False), ("optimised", True)]:
            arrays[name] = np.stack([[*y.values()][0] for y in run_onnx(path, feeds, optimise)])
        return arrays

    arrays_path = cached_arrays(path.with_suffix(".outputs.npz"), compute)

    def test(packsim: Packsim) -> Verdict:
        arrays = np.load(arrays_path)
        plain = arrays["plain"]
        ours: list[Array] = []
        for image in arrays["x"]:
            run, outputs = packsim.outputs(path, {"x": image})
            shapes = [y.shape for y in outputs.values()]
            if run["check"] != "passed" or shapes != [plain[0].shape]:
                return False, f"check {run['check']}, outputs of shapes {shapes}"
            ours += outputs.values()
        same = float(np.min([cosine(ours[i], plain[i]) for i in range(count)]))
        other = max(cosine(ours[i - 1], plain[i]) for i in range(count))
        itself = min(map(cosine, arrays["optimised"], plain))
        evidence = (
            f"cosine at least {same:.4f}; of ONNX Runtime's optimised run {itself:.4f}; "
            f"of mismatched inputs at most {other:.4f}; values {run.get('values')}"
        )
        return same >= (min(0.99, itself) if optimised_bar else 0.99) and other < same, evidence

    return Claim(path.name, test)


def quantised(work: Path) -> Iterator[Claim]:
    floats = export(resnet18, work / "trained.onnx", 13)
    for form in [
        ("QDQ", "QInt8", "QInt8"),
        ("QDQ", "QUInt8", "QInt8"),
        ("QDQ", "QUInt8", "QUInt8"),
        ("QOperator", "QUInt8", "QInt8"),
    ]:
        path = work / f"trained_{'_'.join(form)}.onnx"
        quantise(floats, path, pictures(range(100, 124), 224), *form)
        yield outputs_agree(path, 224, 8, optimised_bar=False)


def layers(work: Path) -> Iterator[Claim]:
    mobilenet = torchvision.models.mobilenet_v3_small
    networks: list[tuple[str, Callable[[], Example], int, str]] = [
        ("resnet18", resnet18, 224, "QInt8"),
        ("mobilenet_v3_small", partial(conditioned, mobilenet, 224), 224, "QUInt8"),
        ("unet", partial(conditioned, vision_nets.unet, 64), 64, "QInt8"),
        ("yolo", partial(conditioned, vision_nets.yolo, 128), 128, "QUInt8"),
        ("vit", vit, 224, "QUInt8"),
    ]
    for name, build, size, activations in networks:
        floats = export(build, work / f"{name}_float.onnx", 17)
        feeds = pictures(range(100, 108), size)
        path = quantise(floats, work / f"{name}_qdq.onnx", feeds, activations=activations)
        yield each_layer_agrees(path, size)
        yield outputs_agree(path, size, 3, optimised_bar=True)
