"""The options of bench.sh, which builds what this runs."""

import argparse
import contextlib
import tempfile
from pathlib import Path

import peers
from costs import Packsim
from own_runs import Parts

PARTS = ["modes", "layers", "decoding", "scaling", "rtl"]


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return Path(text).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.sh [--against COMMIT]")
    parser.add_argument("programs", type=existing, help=argparse.SUPPRESS)
    parser.add_argument("earlier", type=existing, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="these parts")
    parser.add_argument("--pytorch", action="store_true", help="install it, and fetch SmolLM2")
    parser.add_argument("--scalesim", type=existing, help="the folder of your SCALE-Sim")
    parser.add_argument("--python", type=existing, help="the Python that has its packages")
    arguments = parser.parse_args()
    now, earlier = Packsim(arguments.programs / "packsim"), Packsim(arguments.earlier)
    parts = Parts(now, earlier, arguments.programs / "host_limit")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part in arguments.only:
            print(flush=True)
            getattr(parts, part)()
        if arguments.pytorch:
            print(flush=True)
            peers.pytorch()
        if arguments.scalesim:
            print(flush=True)
            builds = {"now": now, "earlier": earlier}
            peers.scalesim(builds, arguments.scalesim, str(arguments.python or "python3"))


if __name__ == "__main__":
    main()
