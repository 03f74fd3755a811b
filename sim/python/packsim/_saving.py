"""A workload that holds arrays, as a folder of files."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

from ._errors import HostError, InputError, optional_module
from ._files import AnyPath

_WORKLOAD = "workload.yaml"
_TENSORS = "tensors"
_HEADER = f"# A model that packsim saved. Saving another here replaces this file and {_TENSORS}/.\n"


def _with_files(value: object, name: str, folder: Path) -> object:
    """Write each array into the folder, and put its file's name in its place."""
    import numpy

    if isinstance(value, numpy.ndarray):
        file = f"{_TENSORS}/{name.removesuffix('.file')}.npy"
        numpy.save(folder / file, value)
        return file
    if isinstance(value, dict):
        return {key: _with_files(item, f"{name}.{key}", folder) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_files(item, f"{name}.{i}", folder) for i, item in enumerate(value)]
    return value


def _check_nothing_is_lost(folder: Path) -> None:
    earlier = folder / _WORKLOAD
    if earlier.exists() and earlier.read_bytes().startswith(_HEADER.encode()):
        return
    for path in (earlier, folder / _TENSORS):
        if path.exists():
            raise InputError(
                f"{path} is in the way, and is no saved model's; choose another folder"
            )


def save_workload(document: dict[str, Any], folder: AnyPath) -> Path:
    """Return the workload's path. An earlier one there stays whole until the new one is."""
    yaml = optional_module("yaml", "saving a model", "transformers")
    target = Path(folder)
    try:
        _check_nothing_is_lost(target)
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".packsim-", dir=target) as scratch:
            staged = Path(scratch)
            (staged / _TENSORS).mkdir()
            layers = [_with_files(layer, layer["name"], staged) for layer in document["layers"]]
            text = yaml.safe_dump(
                document | {"layers": layers}, default_flow_style=None, sort_keys=False, width=120
            )
            (staged / _WORKLOAD).write_text(_HEADER + text, encoding="utf-8")
            for name in (_WORKLOAD, _TENSORS):
                if (target / name).exists():
                    (target / name).replace(staged / f"old-{name}")
            for name in (_TENSORS, _WORKLOAD):
                (staged / name).replace(target / name)
    except OSError as error:
        raise HostError(f"cannot write {os.fspath(folder)}: {error.strerror}") from error
    return target / _WORKLOAD
