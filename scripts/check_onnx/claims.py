"""What is claimed of a model, and how packsim is run to test it."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

Array = Any
Report = dict[str, Any]
Verdict = tuple[bool, str]


class RunError(Exception):
    """packsim refused a model, failed its own check or crashed."""


@dataclass(frozen=True)
class Packsim:
    program: Path

    def report(self, *arguments: str | Path) -> Report:
        command = [self.program, *arguments, "--json", "-"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise RunError(f"exit {done.returncode}: {' '.join(done.stderr.split())[:1000]}")
        return dict(json.loads(done.stdout))

    def outputs(self, model: Path, inputs: Mapping[str, Array]) -> tuple[Report, dict[str, Array]]:
        with tempfile.TemporaryDirectory() as folder:
            options = []
            for index, (name, values) in enumerate(inputs.items()):
                np.save(f"{folder}/{index}.npy", values)
                options.append(f"--input={name}={folder}/{index}.npy")
            run = self.report("run", model, *options, f"--save-outputs={folder}/out")
            return run, {unquote(f.stem): np.load(f) for f in Path(folder, "out").glob("*.npy")}


@dataclass(frozen=True)
class Claim:
    """Its files exist once it does; the test only runs packsim."""

    subject: str
    test: Callable[[Packsim], Verdict]


def has_macs(model: Path, macs: int, needless: int = 0) -> Claim:
    """Within 1%, with or without the `needless` products: masked pairs, or of constants."""

    def test(packsim: Packsim) -> Verdict:
        run = packsim.report("run", model)
        got = run["total"]["macs"]
        close = any(abs(got - right) <= right / 100 for right in [macs, macs - needless])
        hosted = sum(bool(layer.get("host")) for layer in run["layers"])
        evidence = f"{got:,} MACs of {macs:,}, check {run['check']}, {hosted} layers on the host"
        return close and run["check"] == "passed", evidence

    return Claim(model.name, test)


def cosine(a: Array, b: Array) -> float:
    """Of the values less their mean, since a shared offset would flatter it."""
    a, b = (x.ravel().astype(float) - x.mean() for x in (a, b))
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
