"""The library, from sim/python/module.cpp. Only one thread at a time may be in a Simulator."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ._requests import ConfigRequest, Options, SweepRequest, WorkloadRequest

_Tick: TypeAlias = Callable[[str, float], None]
_Array: TypeAlias = tuple[str, list[int], bytearray]  # NumPy's description, shape and bytes

version: str

def host_memory() -> int:
    """The bytes that this process may take."""

class Findings:
    def report(self, format: str, /) -> str:
        """As "table", "json", "csv" or "html"."""

    @property
    def notes(self) -> list[str]:
        """What the command would warn of."""

    @property
    def failure(self) -> str:
        """Why the check failed, or nothing."""

    @property
    def total(self) -> str:
        """Of a decoder's step, that part of the JSON report."""

    @property
    def outputs(self) -> dict[str, _Array]:
        """Of a run with values."""

    @property
    def tensors(self) -> dict[str, _Array]:
        """Of a run that was asked for every layer's result."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Of a sweep."""

    @property
    def simulations(self) -> int:
        """That a sweep ran, and did not find in its folder."""

class Steps:
    """A workload whose first layer is a decoder, with its caches."""

    def run(self, tokens: list[list[int]], options: Options, tick: _Tick, /) -> Findings:
        """One step, which gives each sequence these new tokens."""

class Simulator:
    def __init__(self, package_folder: str, /) -> None: ...
    def run(
        self, workload: WorkloadRequest, config: ConfigRequest, options: Options, tick: _Tick, /
    ) -> Findings: ...
    def count(self, workload: WorkloadRequest, tick: _Tick, /) -> Findings: ...
    def compare(
        self,
        workload: WorkloadRequest,
        configs: list[ConfigRequest],
        options: Options,
        tick: _Tick,
        /,
    ) -> Findings: ...
    def sweep(self, request: SweepRequest, tick: _Tick, /) -> Findings: ...
    def decoding(
        self, workload: WorkloadRequest, config: ConfigRequest, capacity: list[int], /
    ) -> Steps: ...
