"""Holds packsim's ONNX reader against real exports, and against ONNX Runtime.

It needs torch, torchvision, timm, transformers, onnx, onnxscript and onnxruntime, and downloads
three public models from Hugging Face. Models are made once, and kept in the work folder.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import families
import layers
import optimised
import shipped
import torch
from claims import Claim, Packsim, RunError

CHECKS: dict[str, Callable[[Path], Iterator[Claim]]] = {
    "exports": shipped.exports,
    "quantised": layers.quantised,
    "published": shipped.published,
    "layers": layers.layers,
    **{f"families{n}": partial(families.claims, group) for n, group in enumerate(families.SETS, 1)},
    "optimised": optimised.claims,
}


def holds(claim: Claim, packsim: Packsim) -> bool:
    try:
        verdict, evidence = claim.test(packsim)
    except RunError as error:
        verdict, evidence = False, str(error)
    print(f"{'ok    ' if verdict else 'FAILED'} {claim.subject}: {evidence}", flush=True)
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(prog="check_onnx", description=__doc__)
    parser.add_argument("packsim", type=Path, help="the program")
    parser.add_argument("work", type=Path, help="the folder that keeps the models")
    parser.add_argument(
        "checks", nargs="*", help=f"of {', '.join(CHECKS)}, or families for all three; default: all"
    )
    parser.add_argument("--only", default="", help="run the models whose names contain this")
    parser.add_argument("--prepare", action="store_true", help="make the models, and run nothing")
    options = parser.parse_intermixed_args()
    if unknown := set(options.checks) - {*CHECKS, "families"}:
        parser.error(f"no such check: {', '.join(sorted(unknown))}")
    asked = set(options.checks or CHECKS)

    torch.set_num_threads(1)
    options.work.mkdir(parents=True, exist_ok=True)
    claims = (
        claim
        for name, check in CHECKS.items()
        if asked & {name, name.rstrip("123")}
        for claim in check(options.work)
        if options.only in claim.subject
    )
    if options.prepare:
        for claim in claims:
            print(f"ready  {claim.subject}", flush=True)
        return 0
    verdicts = [holds(claim, Packsim(options.packsim.resolve())) for claim in claims]
    print(f"{sum(verdicts)} of {len(verdicts)} hold")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
