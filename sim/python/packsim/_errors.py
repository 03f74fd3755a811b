"""What packsim raises: one class for each of the command's exit statuses."""

import importlib
import os
import re
import sys
import warnings
from types import ModuleType
from typing import Any

_KEYWORDS = {
    "--param": "params={...}",
    "--set": "set={...}",
    "--input": "inputs={...}",
    "--shape": "shapes={...}",
    "--skip-unsupported": "skip_unsupported=True",
    "--layers": "layers=[...]",
    "--timing-only": "mode='timing_only'",
    "--exact": "exact=True",
    "--check-front": "check_front=True",
}


class InputError(ValueError):
    """A file or an argument is wrong. The message is the command's: place, cause and mend."""


class CheckError(RuntimeError):
    """The simulated hardware differs from the golden model, or the RTL hung or asserted."""

    #: What the call would have returned. None if the run could not end.
    result: Any = None


class HostError(OSError):
    """The host failed: a missing tool, a full disk."""


class InternalError(RuntimeError):
    """A fault in packsim itself, and no verdict on your workload."""


class PacksimWarning(UserWarning):
    """What a reader of the figures must not miss, such as a skipped node or a guessed scale."""


# So that a traceback gives the name by which to catch them.
for _class in (InputError, CheckError, HostError, InternalError, PacksimWarning):
    _class.__module__ = "packsim"


def keywords_for(message: str) -> str:
    """A line that gives the keyword for each of the command's flags in a message, or nothing."""
    flags = [flag for flag in dict.fromkeys(re.findall(r"--[a-z-]+", message)) if flag in _KEYWORDS]
    pairs = ", and ".join(f"{flag} is {_KEYWORDS[flag]}" for flag in flags)
    return pairs and f"In Python, {pairs}"


def warn(message: str) -> None:
    """Warn at the user's line that called into packsim."""
    level, frame = 1, sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level, frame = level + 1, frame.f_back
    warnings.warn(f"{message}\n{keywords_for(message)}".strip(), PacksimWarning, stacklevel=level)


def optional_module(name: str, purpose: str, extra: str) -> ModuleType:
    """Import what only an extra brings, or say which extra that is."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{purpose} needs the package '{error.name}'; install it, or packsim[{extra}]",
            name=error.name,
        ) from None
