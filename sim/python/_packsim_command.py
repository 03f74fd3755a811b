"""Starts the `packsim` program that the package brings.

It stands outside the package, so that starting the command does not load the simulator twice.
"""

import importlib.util
import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    """Put the program in this process's place."""
    package = importlib.util.find_spec("packsim")
    assert package is not None and package.origin is not None
    program = os.path.join(os.path.dirname(package.origin), "bin", "packsim")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would too
    os.execv(program, ["packsim", *sys.argv[1:]])
