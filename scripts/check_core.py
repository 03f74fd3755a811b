#!/usr/bin/env python3
"""Holds the model to the whole core in RTL: on four networks, and on many varied layers.

Each workload is run twice, on the model and with --rtl-core, whose tensors must be the golden
model's. It prints the errors, plots docs/core_cycles.png, and fails if a limit is missed.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt  # type: ignore[import-not-found, unused-ignore]

ROOT = Path(__file__).resolve().parent.parent
NETWORK_LIMIT, MEAN_LIMIT, WORST_LIMIT, CAUSE_LIMIT = 0.02, 0.02, 0.05, 0.05


@dataclass(frozen=True)
class Pair:
    name: str
    kind: str
    model: dict[str, int]  # cycles by cause
    core: dict[str, int]

    @property
    def error(self) -> float:
        return sum(self.model.values()) / sum(self.core.values()) - 1

    @property
    def cause_error(self) -> float:
        """Of the cause that differs most, as a share of the cycles."""
        return max(abs(self.model[c] - self.core[c]) for c in self.core) / sum(self.core.values())


def layer_kinds(chance: random.Random) -> dict[str, Callable[[], str]]:
    """Each draws a layer with the sizes of a small network's."""
    pick = chance.choice

    def maps(channels: int = 0) -> str:
        side = pick([7, 10, 14, 19, 28, 38, 56])
        channels = channels or pick([c for c in (3, 16, 24, 40, 64, 96, 160) if c * side < 4000])
        return f"{{shape: [1, {channels}, {side}, {side}]}}"

    def rows() -> str:
        return f"{{shape: [{pick([1, 9, 50, 128])}, {pick([96, 256, 384, 576, 768])}]}}"

    def conv() -> str:
        kernel = pick([1, 1, 3, 3, 5])
        return (
            f"op: conv, input: {maps()}, filters: {pick([16, 32, 48, 64, 128])}, kernel: {kernel}, "
            f"stride: {pick([1, 1, 2])}, padding: {kernel // 2}, bias: true, "
            f"activation: {pick(['relu', 'relu', 'none', 'silu'])}"
        )

    def depthwise() -> str:
        channels, kernel = pick([16, 32, 72, 96, 144]), pick([3, 3, 5])
        return (
            f"op: conv, input: {maps(channels)}, filters: {channels}, groups: {channels}, "
            f"kernel: {kernel}, stride: {pick([1, 2])}, padding: {kernel // 2}, bias: true"
        )

    def attention() -> str:
        lengths = [chance.randint(1, 120) for _ in range(pick([1, 2, 4]))]
        return (
            f"op: attention, lengths: {lengths}, heads: {pick([2, 4, 8])}, hidden: 256, "
            f"mask: {pick(['none', 'causal'])}"
        )

    def two(op: str, operand: str) -> str:
        return f"op: {op}, input: [{operand}, {operand}]"

    return {
        "convolution": conv,
        "depthwise": depthwise,
        "linear": lambda: f"op: linear, input: {rows()}, features: {pick([64, 200, 512])}, "
        f"bias: true, activation: {pick(['none', 'gelu'])}",
        "attention": attention,
        "pool": lambda: f"op: {pick(['maxpool', 'avgpool'])}, input: {maps()}, "
        f"kernel: {pick([2, 3, 'global'])}",
        "rows": lambda: f"op: {pick(['softmax', 'layernorm', 'rmsnorm'])}, input: {rows()}",
        "elements": lambda: two(pick(["add", "mul", "concat"]), maps()),
        "moves": lambda: pick(
            [
                f"op: transpose, input: {maps()}, axes: [0, 2, 3, 1]",
                f"op: resize, input: {maps()}, scales: [2, 2], mode: {pick(['nearest', 'linear'])}",
            ]
        ),
    }


def workloads(folder: Path, options: argparse.Namespace) -> list[tuple[str, str, list[str]]]:
    """A name, a kind, and the words that run it."""
    found = []
    if not options.no_networks:
        smollm2 = (ROOT / "workloads/smollm2_135m.yaml").read_text()
        (folder / "two.yaml").write_text(smollm2.replace("repeat: 30", "repeat: 2"))
        found = [
            ("two SmolLM2 layers and the head", "network", [str(folder / "two.yaml")]),
            ("encoder, 32 MNLI lengths", "network", ["encoder", "--param", "lengths=mnli"]),
            ("ResNet-18", "network", ["resnet18"]),
            ("MobileNetV2", "network", ["mobilenet_v2"]),
        ]
    kinds = layer_kinds(random.Random(options.seed))
    turns = ["convolution", "convolution", *kinds]
    for number in range(options.layers):
        kind = turns[number % len(turns)]
        layer = kinds[kind]()
        (folder / f"{number}.yaml").write_text(f"layers: [{{{layer}}}]")
        found.append((layer, kind, [str(folder / f"{number}.yaml")]))
    return found


def causes(program: str, words: list[str]) -> dict[str, int]:
    report = json.loads(subprocess.check_output([program, "run", *words, "--json", "-"]))
    return dict(report["total"]["breakdown"])


def plot(pairs: list[Pair], path: Path) -> None:
    figure, (both, errors) = plt.subplots(1, 2, figsize=(11, 4.6), layout="constrained")
    for kind in dict.fromkeys(pair.kind for pair in pairs):
        own = [pair for pair in pairs if pair.kind == kind]
        core = [sum(pair.core.values()) for pair in own]
        style: dict[str, object] = (
            {"marker": "D", "color": "black"} if kind == "network" else {"s": 14}
        )
        both.scatter(core, [sum(pair.model.values()) for pair in own], label=kind, **style)
        errors.scatter(core, [100 * pair.error for pair in own], **style)
    both.axline((1e3, 1e3), (1e4, 1e4), color="grey", linewidth=0.6)
    both.set(xscale="log", yscale="log", xlabel="The core's cycles", ylabel="The model's cycles")
    both.legend(fontsize="small")
    errors.axhline(0, color="grey", linewidth=0.6)
    errors.set(xscale="log", xlabel="The core's cycles", ylabel="The model's error, %")
    figure.savefig(path, dpi=100)


def summarise(pairs: list[Pair]) -> bool:
    passed = True
    for pair in pairs:
        limit = NETWORK_LIMIT if pair.kind == "network" else WORST_LIMIT
        within = abs(pair.error) <= limit and pair.cause_error <= CAUSE_LIMIT
        passed &= within
        if pair.kind == "network" or not within:
            print(
                f"{'' if within else 'BEYOND: '}{pair.name}: core {sum(pair.core.values()):,}, "
                f"model {sum(pair.model.values()):,}, {pair.error:+.2%}; "
                f"causes within {pair.cause_error:.2%}"
            )
    if layers := [pair for pair in pairs if pair.kind != "network"]:
        errors = [abs(pair.error) for pair in layers]
        print(
            f"{len(layers)} layers: {statistics.mean(errors):.2%} on average, {max(errors):.2%} at "
            f"worst; causes within {max(pair.cause_error for pair in layers):.2%}"
        )
        passed &= statistics.mean(errors) <= MEAN_LIMIT
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "scripts/run.sh"))
    parser.add_argument("--config", default="pack2304")
    parser.add_argument("--layers", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="of the layers")
    parser.add_argument("--no-networks", action="store_true")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs/core_cycles.png")
    parser.add_argument("--json", type=Path, help="for the causes of every run")
    options = parser.parse_args()

    def measure(workload: tuple[str, str, list[str]]) -> Pair:
        name, kind, words = workload
        words = [*words, "-c", options.config]
        model = causes(options.program, [*words, "--timing-only"])
        return Pair(name, kind, model, causes(options.program, [*words, "--rtl-core"]))

    measure(("", "", ["article"]))  # builds the RTL, once for all
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = list(pool.map(measure, workloads(Path(folder), options)))
    plot(pairs, options.plot)
    if options.json:
        options.json.write_text(json.dumps([vars(pair) for pair in pairs]))
    return 0 if summarise(pairs) else 1


if __name__ == "__main__":
    sys.exit(main())
