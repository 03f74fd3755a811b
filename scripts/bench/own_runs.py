"""packsim against itself, an earlier commit and the host's limit."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from costs import Packsim, run_in_turn, run_once

ENCODER = "encoder --param lengths=squad --param batch=32"
UNFUSED = " --set fuse_layers=false"
WORKLOADS = ["resnet50", "resnet50" + UNFUSED, "mobilenet_v2", "vgg16 -c pack576w", ENCODER]
TIMING = "--timing-only"
MODES = ["", "--no-check", TIMING]

CONV = "{op: conv, input: {shape: [1, 64, $n, 224]}, filters: 64, kernel: 3, padding: 1}"
ATTENTION = "{op: attention, hidden: 512, heads: 8, lengths: [$n, $n, $n, $n]}"
STACK = "{op: encoder, hidden: 256, heads: 4, ffn: 1024, lengths: [128], repeat: $n}"


def name_of(mode: str) -> str:
    return mode or "with the check"


@dataclass
class Parts:
    now: Packsim
    earlier: Packsim
    host_limit: Path

    def modes(self) -> None:
        limit = float(subprocess.check_output([self.host_limit]))
        print(f"the host's limit, int16 on one core without VNNI: {limit / 1e9:.1f} GMAC/s")
        print(f"{'':18}clock s   CPU s  earlier  ratio  of limit     MB  earlier")
        for workload in WORKLOADS:
            commands = {}
            for mode in MODES:
                commands[mode, "now"] = self.now.command(f"{workload} {mode}")
                # Release 0.1 has no fusion, and so no key to turn it off.
                words = f"{workload.removesuffix(UNFUSED)} {mode}"
                commands[mode, "earlier"] = self.earlier.command(words)
            costs = run_in_turn(commands)
            macs = self.now.report(f"{workload} {TIMING}")["total"]["macs"]
            print(workload)
            for mode in MODES:
                now, earlier = costs[mode, "now"], costs[mode, "earlier"]
                # A timing-only run multiplies nothing.
                share = "" if mode == TIMING else f"{macs / now.cpu / limit:.0%}"
                print(
                    f"  {name_of(mode):16}{now.clock:7.3f} {now.cpu:7.3f} {earlier.cpu:8.3f} "
                    f"{now.cpu / earlier.cpu:6.2f} {share:>9} {now.megabytes:6.1f} "
                    f"{earlier.megabytes:8.1f}"
                )

    def layers(self) -> None:
        names = [layer["name"] for layer in self.now.report(f"resnet50 {TIMING}")["layers"]]
        alone = {name: f"resnet50 --layers {name} {TIMING}" for name in names}
        # One run of each finds those that are worth measuring well.
        slowest = sorted(names, key=lambda name: -run_once(self.now.command(alone[name])).cpu)[:5]
        commands = {name: self.now.command(alone[name]) for name in slowest}
        costs = run_in_turn({"": self.now.command(f"resnet50 {TIMING}"), **commands})
        name = max(slowest, key=lambda name: costs[name].cpu)
        print(
            f"the slowest of ResNet-50's {len(names)} layers alone, timing only: {name}, "
            f"{costs[name].cpu:.3f} CPU s, {costs[name].cpu / costs[''].cpu:.2f} of the network's"
        )

    def decoding(self) -> None:
        costs = run_in_turn(
            {name: self.now.command(f"{name} {TIMING}") for name in ("llama3_8b", "resnet50")}
        )
        step = costs["llama3_8b"]
        layers = self.now.report(f"llama3_8b {TIMING}")["layers"]
        sampled = any(layer.get("extrapolated") for layer in layers)
        print(
            f"a step of llama3_8b, timed {'from a sample' if sampled else 'whole'}: "
            f"{step.cpu:.2f} CPU s, {step.megabytes:.0f} MB, "
            f"{step.cpu / costs['resnet50'].cpu:.1f} times ResNet-50's timing"
        )

    def scaling(self) -> None:
        for name, layer in [("conv", CONV), ("attention", ATTENTION), ("stack", STACK)]:
            Path(f"{name}.yaml").write_text(f"{{params: {{n: 1}}, layers: [{layer}]}}")
        print(f"{'ten times the':24}{'MACs':>6}" + "".join(f"{name_of(m):>16}" for m in MODES))
        for what, workload, size in [
            ("engines from 1", "resnet50 --set engines={}", 1),
            ("engines from 10", "resnet50 --set engines={}", 10),
            ("engines from 100", "resnet50 --set engines={}", 100),
            ("batch", "resnet50 --param batch={}", 2),
            ("layers", "stack.yaml --param n={}", 6),
            ("cached tokens", "smollm2_135m --param past={}", 800),
            ("image area", "conv.yaml --param n={}", 448),
            ("sequence length", "attention.yaml --param n={}", 300),
        ]:
            sized = [workload.format(n) for n in (size, 10 * size)]
            costs = run_in_turn(
                {(w, mode): self.now.command(f"{w} {mode}") for w in sized for mode in MODES}
            )
            few, many = (self.now.report(f"{w} {TIMING}")["total"]["macs"] for w in sized)
            ratios = [costs[sized[1], mode].cpu / costs[sized[0], mode].cpu for mode in MODES]
            print(f"  {what:22}{many / few:6.1f}" + "".join(f"{r:16.1f}" for r in ratios))

    def rtl(self) -> None:
        """Each runs once, as it takes minutes."""
        print(subprocess.check_output(["verilator", "--version"], text=True).strip())
        rates = []
        for name, build, flag in [
            ("earlier", self.earlier, "--rtl"),
            ("now", self.now, "--rtl-core"),
        ]:
            run_once(build.command(f"article {flag}"))  # builds the RTL
            cost = run_once(build.command(f"resnet50 {flag} --json rtl.json"))
            rates.append(json.loads(Path("rtl.json").read_text())["total"]["cycles"] / cost.cpu)
            print(
                f"ResNet-50 with {flag}, {name}: {cost.cpu:.0f} CPU s, {cost.megabytes:.0f} MB, "
                f"{rates[-1]:,.0f} cycles a second, {rates[-1] / rates[0]:.2f} of the earlier"
            )
