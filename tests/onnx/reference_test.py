"""The reference data's small ONNX models must be right, and with --zoo its deployed networks too.

The data is no part of the repository. Without it the test is skipped, with status 77.
"""

import argparse
import csv
import lzma
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from comparison import difference
from runners import Crashed, Refused, run_file

DATA = Path(__file__).resolve().parents[3] / "shared/data"
SKIPPED = 77
OPTIONS = {"question_dims": ["--shape", "x=1,3,10,10"]}
MAY_BE_REFUSED = {"fourth_power_norm"}


def rows(path):
    with path.open(newline="") as file:
        found = list(csv.DictReader(file))
    if not found:
        sys.exit(f"{path} lists no model")
    return found


def macs_fault(run, right, tolerance):
    got = run.report["total"]["macs"]
    if abs(got - right) > tolerance * right:
        return f"{got:,} MACs, not {right:,} ({got / right - 1:+.2%})"
    return None


def output_step(graph):
    """One step of the first output, in the output's own units."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    (last,) = (node for node in graph.node if graph.output[0].name in node.output)
    if last.op_type == "DequantizeLinear":
        return float(onnx.numpy_helper.to_array(constants[last.input[1]]))
    if graph.output[0].type.tensor_type.elem_type == onnx.TensorProto.FLOAT:
        sys.exit(f"{graph.output[0].name} is not quantised, so it has no step")
    return 1


def values_fault(program, path):
    graph, theirs = onnx.load(path).graph, np.load(path.with_suffix(".y.npy"))
    run = run_file(program, path, "--input", f"x={path.with_suffix('.x.npy')}")
    name = graph.output[0].name
    if name not in run.outputs:
        return f"{name} is not written"
    cause = difference(run.outputs[name], theirs, output_step(graph) * 1.001)
    return cause and f"{name} {cause}; values are {run.report['values']}"


def case_fault(program, folder, row):
    path = folder / f"{row['name']}.onnx"
    try:
        if not row["macs"]:
            return values_fault(program, path)
        run = run_file(program, path, *OPTIONS.get(row["name"], []))
        return macs_fault(run, int(row["macs"]), 0)
    except Refused:
        if row["name"] in MAY_BE_REFUSED:
            return None
        raise


def zoo_fault(program, folder, row):
    with tempfile.TemporaryDirectory() as unpacked:
        path = Path(unpacked, f"{row['name']}.onnx")
        with lzma.open(folder / f"{path.name}.xz") as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        return macs_fault(run_file(program, path, timeout=1800), int(row["macs"]), 0.01)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packsim", type=Path, help="the program")
    parser.add_argument("--zoo", action="store_true", help="also run the deployed networks")
    parser.add_argument("--only", default="", help="run the models whose names contain this")
    parser.add_argument("--data", type=Path, default=DATA, help="default: ../shared/data")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="copy the failing models here")
    return parser.parse_args()


def main():
    options = parse_options()
    suites = [(options.data / "onnx/cases.csv", case_fault)]
    if options.zoo:
        suites.append((options.data / "zoo/macs.csv", zoo_fault))
    if absent := [listing for listing, _ in suites if not listing.exists()]:
        print(f"skipped: there is no {absent[0]}")
        return SKIPPED

    faults = []
    for listing, fault_of in suites:
        for row in (row for row in rows(listing) if options.only in row["name"]):
            try:
                fault = fault_of(options.packsim.resolve(), listing.parent, row)
            except (Refused, Crashed) as error:
                fault = f"{type(error).__name__.lower()}: {error}"
            faults.append(fault)
            if fault:
                print(f"FAILED {row['name']}: {fault}", flush=True)
            if fault and options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                for file in listing.parent.glob(f"{row['name']}.*"):
                    shutil.copyfile(file, options.keep / file.name)
    print(f"{faults.count(None)} of {len(faults)} models are right")
    return 1 if any(faults) or not faults else 0


if __name__ == "__main__":
    sys.exit(main())
