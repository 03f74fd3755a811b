"""Random quantised graphs must give ONNX Runtime's values, unless packsim says that they may not.

It fails on a silent difference, on a crash, and if so many graphs are refused or approximate that
little was compared. A seed gives the same graph for the same --operators and ONNX Runtime.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import onnx
from catalogue import OPERATORS
from comparison import Outcome
from judge import judge
from random_graph import random_graph
from runners import run_packsim, save
from tally import Tally


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packsim", type=Path, help="the program")
    parser.add_argument("--seeds", type=int, default=150, metavar="N")
    parser.add_argument("--first", type=int, default=0, metavar="S")
    parser.add_argument("--config", default="tiny")
    parser.add_argument(
        "--operators", nargs="+", choices=sorted(OPERATORS), metavar="NAME", help="use only these"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the graphs that are listed")
    parser.add_argument("--verbose", action="store_true", help="list all that did not agree")
    return parser.parse_args()


def keep(graph, folder):
    save(graph.model(), graph.inputs, folder)
    onnx.save(graph.model(exposed=True), folder / "exposed.onnx")
    (folder / "model.txt").write_text(onnx.printer.to_text(graph.model()))


def main():
    options = parse_options()
    run = partial(run_packsim, options.packsim.resolve(), config=options.config)
    tally, failures = Tally(), 0
    for seed in range(options.first, options.first + options.seeds):
        graph = random_graph(seed, options.operators)
        verdict = judge(graph, run)
        tally.add(graph, verdict)
        failures += verdict.outcome.fails
        if verdict.outcome.fails or (options.verbose and verdict.outcome != Outcome.AGREED):
            excused = (
                " (may be approximate)" * graph.may_guess + " (may be refused)" * graph.may_refuse
            )
            print(
                f"seed {seed}, opset {graph.opset}, {', '.join(graph.operators)}{excused}: "
                f"{verdict.outcome.value}: {verdict.cause}",
                flush=True,
            )
            if options.keep:
                keep(graph, options.keep / str(seed))
    print(tally.table())
    shortfalls = tally.shortfalls()
    for shortfall in shortfalls:
        print(f"too little was compared: {shortfall}")
    print(f"{failures} of {options.seeds} graphs differed silently or crashed")
    return 1 if failures or shortfalls else 0


if __name__ == "__main__":
    sys.exit(main())
