"""From the users' arguments to the plain values that sim/python/conversions.cpp reads."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from ._arrays import Array, is_array, packed
from ._errors import InputError
from ._files import AnyPath

Mode: TypeAlias = Literal["check", "no_check", "timing_only"]
Config: TypeAlias = AnyPath | Mapping[str, Any]
#: As YAML has it, with every scalar as text.
Plain: TypeAlias = dict[str, "Plain"] | list["Plain"] | str | Array | None

_DEEPEST = 64


@dataclass
class WorkloadRequest:
    source: Plain  # a path, a shipped name, a document, or the name of `model`
    model: bytes = b""
    parameters: list[str] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)
    tensors: dict[str, Array] = field(default_factory=dict)
    layers: list[str] = field(default_factory=list)
    skip_unsupported: bool = False


@dataclass
class ConfigRequest:
    source: Plain
    settings: list[str]


@dataclass
class Options:
    mode: Mode
    exact: bool = False
    what_if: bool = False
    rtl: bool = False
    tensors: bool = False

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise InputError(f"{self.mode!r} is no mode; give one of {', '.join(get_args(Mode))}")
        if self.tensors and self.mode == "timing_only":
            raise InputError("a timing-only run computes no tensors; ask for one or the other")


@dataclass
class SweepRequest:
    source: Plain
    names: dict[str, str]  # that the results give to workloads, by their paths
    folder: str
    jobs: int
    check_front: bool


def plain(value: object, place: str, depth: int = 0) -> Plain:
    """An array under a tensor's `file` is its values, and any other is a list."""
    if depth > _DEEPEST:
        raise InputError(f"{place:.60}...: it nests over {_DEEPEST} deep, or contains itself")
    if value is None:
        return None
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return str(int(value) if isinstance(value, numbers.Integral) else float(value))
    if isinstance(value, Mapping):
        if place.endswith("['scale']") and len(value) == 1 and is_array(value.get("file")):
            return plain(value["file"], place, depth + 1)
        return {
            str(key): (
                packed(item, f"{place}['file']")
                if key == "file" and is_array(item)
                else plain(item, f"{place}[{key!r}]", depth + 1)
            )
            for key, item in value.items()
        }
    if is_array(value) and hasattr(value, "tolist"):
        if getattr(value, "ndim", 0) > 1 and place.endswith(("['input']", "['weights']")):
            raise InputError(f"{place}: a tensor is a dict; write {{'file': array}}")
        return plain(value.tolist(), place, depth + 1)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [plain(item, f"{place}[{i}]", depth + 1) for i, item in enumerate(value)]
    raise InputError(f"{place}: a {type(value).__name__} is no number, text, list or dict")


def source_of(value: object, kind: str) -> Plain:
    """A path, a shipped name or a document."""
    if not isinstance(value, str | os.PathLike | Mapping):
        raise InputError(
            f"a {kind} is a name, a path or a dict, but this is a {type(value).__name__}"
        )
    return plain(value, kind)


def entries(values: Mapping[str, Any] | None, keyword: str) -> Iterable[tuple[str, Any]]:
    """Of an argument that is a dict, if it is given."""
    if values is not None and not isinstance(values, Mapping):
        raise InputError(f"`{keyword}` must be a dict, but is a {type(values).__name__}")
    return [(str(name), value) for name, value in (values or {}).items()]


def _inline(value: Plain, place: str) -> str:
    if isinstance(value, Array):
        raise InputError(f"{place}: a tensor cannot stand here; give it in `inputs`")
    if isinstance(value, list):
        return f"[{', '.join(_inline(item, place) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{_inline(key, place)}: {_inline(item, place)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if value is not None and value.replace(".", "").isalnum() and value.lower() != "null":
        return value
    return json.dumps(value, ensure_ascii=False)


def assignments(values: Mapping[str, Any] | None, keyword: str) -> list[str]:
    """Each as the command's NAME=VALUE. A text is read as the command reads it."""
    texts = []
    for name, given in entries(values, keyword):
        place = f"{keyword}[{name!r}]"
        value = plain(given, place)
        text = (value or "") if isinstance(value, str | None) else _inline(value, place)
        texts.append(f"{name}={text}")
    return texts


def config_request(config: Config, settings: Mapping[str, Any] | None) -> ConfigRequest:
    return ConfigRequest(source_of(config, "config"), assignments(settings, "set"))
