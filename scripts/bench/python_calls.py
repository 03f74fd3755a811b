"""What a call of the Python package costs beside the command, and what many calls leave behind.

It measures the packsim that this Python imports.
"""

import argparse
import contextlib
import ctypes
import gc
import resource
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import packsim
from packsim._requests import Mode

PROGRAM = Path(packsim.__file__).with_name("bin") / "packsim"
FLAGS: dict[Mode, list[str]] = {"check": [], "timing_only": ["--timing-only"]}


def cpu_seconds(work: Callable[[], object]) -> float:
    def so_far() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = so_far()
    work()
    return so_far() - before


class HeapFigures(ctypes.Structure):
    """glibc's mallinfo2."""

    _names = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in _names.split()]


def megabytes() -> tuple[float, float]:
    """That are allocated, and that are resident. The second has the allocator's reserves too."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapFigures
    heap = mallinfo()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return (heap.uordblks + heap.hblkhd) / 1e6, pages * resource.getpagesize() / 1e6


def call(workload: str, mode: Mode) -> None:
    packsim.run(workload, mode=mode).to_dict()


def refused_call() -> None:
    with contextlib.suppress(packsim.InputError):
        packsim.run("resnet18", layers=["no such layer"])


def compare_costs(workload: str, mode: Mode, rounds: int) -> None:
    """In turn, so that a slow spell of the host falls on both alike."""
    words = [str(PROGRAM), "run", workload, *FLAGS[mode], "--json", "-"]
    ways = (partial(call, workload, mode), partial(subprocess.check_output, words))
    pairs = [[cpu_seconds(way) for way in ways] for _ in range(rounds)]
    ours, theirs = (statistics.median(costs) for costs in zip(*pairs, strict=True))
    print(
        f"{workload:10}{mode:13}{1000 * ours:7.1f} ms of CPU a call, {1000 * theirs:7.1f} the "
        f"command: {ours / theirs:.2f} times",
        flush=True,
    )


def measure_growth(name: str, work: Callable[[], object], calls: int) -> None:
    seen = {}
    for number in range(1, calls + 1):
        work()
        if number in (1, 10, 100, calls):
            seen[number] = megabytes()
    resident = ", ".join(f"{both[1]:.1f} after {number:,}" for number, both in seen.items())
    leaked = seen[calls][0] - seen[1][0]
    print(
        f"{name}: {leaked:+.3f} MB allocated since the first call; resident {resident}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000, help="for the growth of memory")
    parser.add_argument("--rounds", type=int, default=21, help="for the median CPU time")
    arguments = parser.parse_args()
    measure_growth("article", partial(call, "article", "check"), arguments.calls)
    measure_growth("a refused call", refused_call, arguments.calls)
    measure_growth("resnet18", partial(call, "resnet18", "check"), arguments.calls)
    for workload in ("article", "resnet18", "resnet50"):
        for mode in FLAGS:
            compare_costs(workload, mode, arguments.rounds)


if __name__ == "__main__":
    main()
