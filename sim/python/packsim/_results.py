"""What the functions return."""

from __future__ import annotations

import html
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from . import _core
from ._arrays import NumpyArray, unpacked
from ._errors import CheckError, InputError, optional_module, warn
from ._files import AnyPath, write_whole_file

if TYPE_CHECKING:
    import pandas

AnyReport = TypeVar("AnyReport", bound="Report")

_ONLY_IN_JSON = ("steps", "mapping")


class Report:
    """What all results share. `print` gives the command's table, and a notebook shows its page."""

    _formats: ClassVar[tuple[str, ...]] = ("table", "json", "csv", "html")

    def __init__(self, findings: _core.Findings) -> None:
        self._text: Callable[[str], str] = findings.report

    def save(self, path: AnyPath) -> None:
        """Write the command's report, in the format that the name ends in: .json, .csv or .html."""
        endings = [f".{format}" for format in self._formats if format != "table"]
        ending = Path(path).suffix.lower()
        if ending not in endings:
            raise InputError(f"cannot write {path}: its name must end in {' or '.join(endings)}")
        write_whole_file(path, self._text(ending[1:]).encode(errors="surrogateescape"))

    def __str__(self) -> str:
        return self._printable("table").rstrip("\n")

    def __repr__(self) -> str:
        return str(self)

    def _printable(self, format: str) -> str:
        return self._text(format).encode(errors="surrogateescape").decode(errors="replace")

    def _repr_html_(self) -> str | None:
        """In a frame of its own, so that the page and the notebook leave each other alone."""
        if "html" not in self._formats:
            return None
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0" '
            f'title="packsim report" srcdoc="{html.escape(self._printable("html"))}"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the reports' texts, in the place of what writes them."""
        texts = {format: self._text(format) for format in self._formats}
        return {**self.__dict__, "_text": texts.__getitem__}


class _LayerReport(Report):
    """One that has a row for each layer."""

    def to_dict(self) -> dict[str, Any]:
        """The report as `--json` writes it. Each call gives a new copy."""
        document: dict[str, Any] = json.loads(self._text("json"))
        return document

    def to_frame(self) -> pandas.DataFrame:
        """A row for each layer. Nested fields are dotted columns, such as `breakdown.dram`."""
        return optional_module("pandas", "a frame", "pandas").json_normalize(
            [
                {key: value for key, value in layer.items() if key not in _ONLY_IN_JSON}
                for layer in self.layers
            ]
        )

    @cached_property
    def _document(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def total(self) -> dict[str, Any]:
        """The figures of the whole workload."""
        total: dict[str, Any] = self._document["total"]
        return total

    @property
    def layers(self) -> list[dict[str, Any]]:
        """The figures of each layer."""
        layers: list[dict[str, Any]] = self._document["layers"]
        return layers

    @property
    def values(self) -> str:
        """Whose values it has: "given" (yours), "approximate" or "generated"."""
        return str(self._document["values"])


class Count(_LayerReport):
    """Shapes, MACs and bytes. It has no page."""

    _formats = ("table", "json", "csv")


class Comparison(_LayerReport):
    """Configs side by side. `total` and each of `layers` have their figures under "on"."""

    @property
    def runs(self) -> dict[str, dict[str, Any]]:
        """By config, the whole report of its run."""
        return dict(zip(self._document["configs"], self._document["runs"], strict=True))


class _Arrays(Mapping[str, NumpyArray]):
    """Says how to get an array that it lacks."""

    def __init__(self, arrays: dict[str, tuple[str, list[int], bytearray]], advice: str) -> None:
        self._arrays = arrays
        self._advice = advice

    def __getitem__(self, name: str) -> NumpyArray:
        if name not in self._arrays:
            raise KeyError(f"there is no {name!r} among {list(self._arrays)}; {self._advice}")
        return unpacked(*self._arrays[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return repr(dict(self))


class _RunReport(_LayerReport):
    """One that is of a single simulation."""

    @property
    def check(self) -> str:
        """Against the golden model: "passed", "skipped", or in a CheckError's result "failed"."""
        return str(self._document["check"])

    @property
    def hardware(self) -> dict[str, Any]:
        """The config's MAC units, area and fastest clock."""
        hardware: dict[str, Any] = self._document["hardware"]
        return hardware


class TextResult(_RunReport):
    """One run of a pretrained model."""

    def __init__(self, findings: _core.Findings, lengths: list[int] | None) -> None:
        """Each text has so many rows of the output; without lengths, each is one."""
        super().__init__(findings)
        self._rows = findings.outputs.get("outputs")
        self._lengths = lengths

    @property
    def outputs(self) -> list[NumpyArray]:
        """A float array for each text: its logits, or an encoder's last hidden states."""
        import numpy

        if self._rows is None:
            raise InputError("a timing-only run has no outputs; use another mode")
        rows = unpacked(*self._rows)
        if self._lengths is None:
            return list(rows)
        return numpy.split(rows, numpy.cumsum(self._lengths)[:-1])


class Result(_RunReport):
    """One run."""

    def __init__(self, findings: _core.Findings, *, is_users_model: bool) -> None:
        super().__init__(findings)
        self._outputs = findings.outputs
        self._tensors = findings.tensors
        self._is_users_model = is_users_model
        #: After `calibration`, by output: how far it is from the float model's on the same inputs.
        #: Each has `cosine`, `relative_error` (of the norms) and `max_error`.
        self.accuracy: dict[str, dict[str, float]] = {}

    @property
    def outputs(self) -> Mapping[str, NumpyArray]:
        """As `--save-outputs` writes them: by ONNX's name in its shape and type, or by layer."""
        if self._is_users_model and self._outputs and self.values == "generated":
            warn(
                "these outputs come from made-up weights or inputs; a float model needs "
                "`calibration`, and a quantised one all its `inputs`"
            )
        if not self._outputs:
            return _Arrays({}, "a timing-only run has no outputs, nor has the host's work")
        return _Arrays(self._outputs, "with tensors=True, `tensors` has every layer's result")

    @property
    def tensors(self) -> Mapping[str, NumpyArray]:
        """With `tensors=True`, the stored integers of every layer's result."""
        return _Arrays(self._tensors, "a run with tensors=True keeps them by their layers' names")

    def _accuracy_lines(self) -> list[str]:
        return [
            f"float:  {name} has a cosine of {a['cosine']:.4f} with the float model's, a relative "
            f"error of {a['relative_error']:.1%}, and at most {a['max_error']:.3g} in one element"
            for name, a in self.accuracy.items()
        ]

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self._accuracy_lines()])

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in self._accuracy_lines())
        return f"{lines}{super()._repr_html_()}"


def _varied_value(text: str) -> str | float:
    """Numbers and booleans as such, so that they sort and plot. A list stays its text."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return value if isinstance(value, int | float) else text


class Sweep(Report):
    """The points of a design space."""

    _formats = ("table", "csv", "html")

    def __init__(self, findings: _core.Findings, scratch: object) -> None:
        super().__init__(findings)
        self._scratch = scratch  # a temporary folder, from which the reports read the points
        #: The rows of results.csv, with every metric. `set` and `params` are for `run`.
        self.rows: list[dict[str, Any]] = [self._row_of(row) for row in findings.rows]
        #: How many runs it took. The other points were in the folder already.
        self.simulations: int = findings.simulations

    @staticmethod
    def _row_of(row: dict[str, Any]) -> dict[str, Any]:
        keys = list(row)
        varied = {key: _varied_value(row[key]) for key in keys[1 : keys.index("status")]}
        rerun = {key: dict(pair.split("=", 1) for pair in row[key]) for key in ("set", "params")}
        return {**row, **varied, **rerun}

    @property
    def front(self) -> list[dict[str, Any]]:
        """The rows on the Pareto front; with several workloads, on that of their sum."""
        group = self.rows[-1]["workload"]
        return [row for row in self.rows if row["pareto"] and row["workload"] == group]

    def to_dict(self) -> dict[str, Any]:
        """A copy of `rows`, under that key."""
        return {"rows": json.loads(json.dumps(self.rows))}

    def to_frame(self) -> pandas.DataFrame:
        """`rows` as a frame."""
        return optional_module("pandas", "a frame", "pandas").DataFrame(self.rows)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_scratch": None}


def concluded(
    report: AnyReport, findings: _core.Findings, known: Collection[str] = ()
) -> AnyReport:
    """Raise if its check failed, and warn of each note that is not known already."""
    if findings.failure:
        error = CheckError(findings.failure)
        error.result = report
        raise error
    for note in dict.fromkeys(findings.notes):
        if note not in known:
            warn(note)
    return report
