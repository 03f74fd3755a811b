"""Starts the `packsim` program that the package brings.

It stands outside the package, so that starting the command does not load the simulator twice.
"""

import importlib.util
import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    """Put the program in this process's place, unless the command needs PyTorch."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would too
    if sys.argv[1:2] == ["generate"]:
        from packsim import _generate_command

        sys.exit(_generate_command.main(sys.argv[2:]))
    package = importlib.util.find_spec("packsim")
    assert package is not None and package.origin is not None
    program = os.path.join(os.path.dirname(package.origin), "bin", "packsim")
    os.execv(program, ["packsim", *sys.argv[1:]])
