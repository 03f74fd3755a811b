"""Trained transformers against PyTorch, and what decoding costs."""

import argparse
import sys
import warnings

import packsim
import partly_quantised
import step_costs
import trained
import transformers

PARTS = {
    "language": trained.language_models,
    "encoders": trained.encoders,
    "onnx": partly_quantised.minilm,
    "decoding": trained.decoding,
    "steps": step_costs.steps,
    "caches": step_costs.caches,
    "rtl": step_costs.rtl,
    "refusals": trained.refusals,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[*PARTS])
    warnings.simplefilter("ignore", packsim.PacksimWarning)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    missed = 0
    for part in parser.parse_args().only:
        print(f"\n{part}")
        for figure in PARTS[part]():
            print(f"  {figure}", flush=True)
            missed += figure.misses
    sys.exit(f"{missed} missed their bounds" if missed else 0)


if __name__ == "__main__":
    main()
