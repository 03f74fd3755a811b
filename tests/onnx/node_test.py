"""The ONNX project's own tests of single nodes must pass by value, wherever their types allow.

Integer cases run as they are. Float cases are wrapped in QuantizeLinear and DequantizeLinear, and
held against ONNX's reference on the same wrapped graph, which in turn must be close to the case's
own expected output. It fails on a silent difference, on a crash, and if too few cases pass.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from comparison import Outcome, difference, wrong_form
from node_cases import Inapplicable, cases, trial
from runners import Crashed, Refused, run_onnxruntime, run_packsim, save

LEAST_PASSED = 0.8
LEAST_FAITHFUL = 0.95
# ONNX's reference counts the part of a last window that hangs over the padding. ONNX Runtime and
# PyTorch do not, and nor does packsim.
JUDGED_BY_RUNTIME = {"averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"}


def judge(test, program, config):
    try:
        run = run_packsim(program, test.model, test.inputs, config)
    except Refused as refusal:
        return Outcome.REFUSED, str(refusal)
    except Crashed as crash:
        return Outcome.CRASHED, str(crash)
    for name, theirs in test.expected.items():
        ours = run.outputs.get(name)
        if ours is None:
            cause = None if run.uses_host else "is not written, though nothing is left to the host"
        elif run.given:
            cause = difference(ours, theirs, test.steps[name])
        else:
            cause = wrong_form(ours, theirs)
        if cause:
            return Outcome.DIFFERENT, f"{name} {cause}"
    if set(test.expected) - set(run.outputs):
        return Outcome.HOST, "left to the host"
    if run.given:
        return Outcome.AGREED, ""
    off = any(difference(run.outputs[n], y, test.steps[n]) for n, y in test.expected.items())
    return Outcome.APPROXIMATE, "and off" if off else "but within the steps allowed"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packsim", type=Path, help="the program")
    parser.add_argument("--match", default="", metavar="REGEX", help="run only such cases")
    parser.add_argument("--config", default="tiny")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the failing models")
    parser.add_argument("--verbose", action="store_true", help="name every case that did not pass")
    return parser.parse_args()


def print_reasons(reasons, verbose):
    for (outcome, cause), names in sorted(reasons.items()):
        listed = names if verbose or len(names) <= 3 else [*names[:2], f"{len(names) - 2} more"]
        print(f"{outcome}: {cause} ({', '.join(listed)})")


def main():
    options = parse_options()
    counts, reasons, unfaithful = Counter(), defaultdict(list), []
    # Expanded cases have no scales inside, so they are not expected to pass.
    single_passed = []
    for case, node in cases():
        name = case.name.removeprefix("test_")
        if not re.search(options.match, name):
            continue
        try:
            test = trial(case, node)
        except Inapplicable as reason:
            reasons["not run", str(reason)].append(name)
            continue
        if name in JUDGED_BY_RUNTIME:
            test.expected = run_onnxruntime(test.model, test.inputs)
        outcome, cause = judge(test, options.packsim.resolve(), options.config)
        counts[outcome] += 1
        if "_expanded" not in name:
            single_passed.append(outcome == Outcome.AGREED)
        if not test.faithful:
            unfaithful.append(name)
        if outcome.fails:
            print(f"FAILED {name}, {node.op_type}: {outcome.value}: {cause}", flush=True)
            if options.keep:
                save(test.model, test.inputs, options.keep / name)
        elif outcome != Outcome.AGREED:
            reasons[outcome.value, cause[:200]].append(name)

    print_reasons(reasons, options.verbose)
    if unfaithful:
        print(f"far from their own expected output once quantised: {', '.join(unfaithful)}")
    print(", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome))
    failed = any(outcome.fails for outcome in counts)
    if sum(single_passed) < max(1, LEAST_PASSED * len(single_passed)):
        print(f"FAILED: only {sum(single_passed)} of {len(single_passed)} single nodes agreed")
        failed = True
    if len(unfaithful) > (1 - LEAST_FAITHFUL) * counts.total():
        print("FAILED: quantising changes the meaning of too many cases")
        failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
