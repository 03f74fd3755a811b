"""Telling the user how far a call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Listener: TypeAlias = Callable[[str, float], object]
Progress: TypeAlias = bool | Listener | None

_CELLS = 24
_WIDTH = 79


class _Bar:
    """One line on standard error, which leaves no trace."""

    def __init__(self, after_seconds: float) -> None:
        self._began = time.monotonic()
        self._next = after_seconds
        self._drawn = False

    def draw(self, what: str, share: float) -> None:
        seconds = time.monotonic() - self._began
        if seconds < self._next:
            return
        self._next, self._drawn = seconds + 0.2, True
        name = "".join(c if c.isprintable() else "?" for c in what)
        line = f"[{'#' * int(share * _CELLS):{_CELLS}}] {share:4.0%} {seconds:3.0f} s  {name}"
        print(f"\r{line:{_WIDTH}.{_WIDTH}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._drawn:
            print(f"\r{'':{_WIDTH}}\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    """In a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def listener_for(progress: Progress) -> Iterator[Listener]:
    """By default a bar appears after a second, in a terminal or a notebook."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and is_watched()):
        bar = _Bar(after_seconds=0 if progress else 1)
        try:
            yield bar.draw
        finally:
            bar.clear()
    else:
        yield lambda _what, _share: None
