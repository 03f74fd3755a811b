"""What a whole process costs. These write scratch files to the current folder."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

MOST_ROUNDS = 15
SECONDS_FOR_EACH_COMMAND = 5

Key = TypeVar("Key", bound=Hashable)


@dataclass
class Cost:
    clock: float
    cpu: float
    megabytes: float


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    with Path("errors").open("w") as errors:
        # A child of this process would report at least Python's own peak memory.
        child = subprocess.Popen(
            ["/usr/bin/time", "-f", "%M", "-o", "memory", *command],
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(child.pid, 0)
    clock = time.perf_counter() - start
    if status != 0:
        sys.exit(f"bench: this failed: {' '.join(command)}\n{Path('errors').read_text()}")
    return Cost(clock, usage.ru_utime + usage.ru_stime, int(Path("memory").read_text()) / 1000)


def run_in_turn(commands: Mapping[Key, list[str]]) -> dict[Key, Cost]:
    """The medians of rounds of all the commands, so that a slow spell falls on each alike."""
    rounds: list[list[Cost]] = []
    end = time.perf_counter() + SECONDS_FOR_EACH_COMMAND * len(commands)
    while len(rounds) < MOST_ROUNDS and time.perf_counter() < end:
        rounds.append([run_once(command) for command in commands.values()])
    return {
        key: Cost(
            statistics.median(cost.clock for cost in costs),
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.megabytes for cost in costs),
        )
        for key, costs in zip(commands, zip(*rounds, strict=True), strict=True)
    }


@dataclass
class Packsim:
    """One build of the program. `words` are what follows `packsim run`."""

    program: Path

    def command(self, words: str) -> list[str]:
        return [str(self.program), "run", *words.split()]

    def report(self, words: str) -> dict[str, Any]:
        run_once(self.command(f"{words} --json report.json"))
        return dict(json.loads(Path("report.json").read_text()))
