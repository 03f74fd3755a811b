"""The one way into the library. SystemC's state is global, so threads take turns."""

import atexit
import os
import threading
from collections.abc import Callable

from . import _core
from ._errors import InputError, keywords_for
from ._progress import Progress, listener_for

Tick = Callable[[str, float], None]

_simulator = _core.Simulator(os.path.dirname(_core.__file__))
#: Python's own lock, as a thread that waits for one can be interrupted.
turn = threading.RLock()
_simulating = False
_exiting = False


def simulator() -> _core.Simulator:
    """For what simulates nothing, and so needs no turn."""
    return _simulator


def call(
    work: Callable[[_core.Simulator, Tick], _core.Findings], progress: Progress
) -> _core.Findings:
    """Do the work in this thread's turn."""
    global _simulating
    with turn, listener_for(progress) as listener:
        if _simulating:
            raise RuntimeError("packsim cannot be called from within a call of its own")

        # Python handles signals whenever it runs a function, so Ctrl-C too is raised from here.
        def tick(what: str, share: float) -> None:
            if _exiting and threading.current_thread().daemon:
                raise SystemExit
            listener(what, share)

        try:
            _simulating = True
            tick("loading", 0.0)
            findings = work(_simulator, tick)
            tick("done", 1.0)
        except InputError as error:
            if keywords := keywords_for(str(error)):
                error.add_note(keywords)
            raise
        finally:
            _simulating = False
    return findings


@atexit.register
def _stop_daemon_threads() -> None:
    """One that is still in the library when the interpreter ends would crash it."""
    global _exiting
    _exiting = True
    turn.acquire()


# A process that is forked in the middle of a simulation could never run one.
os.register_at_fork(before=turn.acquire, after_in_parent=turn.release, after_in_child=turn.release)
