"""From the batches that users have to samples: one array for each input, in the model's shapes."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from ._arrays import NumpyArray, is_array, to_numpy
from ._errors import InputError

Sample: TypeAlias = dict[str, NumpyArray]


def by_name(batch: object, names: list[str], place: str) -> Sample:
    """From one array, a tuple in the inputs' order, or a dict. What is left over is not used."""
    if not isinstance(batch, Mapping):
        batch = dict(
            zip(names, batch if isinstance(batch, tuple | list) else [batch], strict=False)
        )
    if missing := [name for name in names if name not in batch]:
        raise InputError(f"{place} has nothing for the input '{missing[0]}'; give each of {names}")
    return {name: to_numpy(batch[name], f"{place}, input '{name}'") for name in names}


def first_and_all(calibration: object) -> tuple[object, Iterator[object]]:
    """The batches are gone through only once, so they may come from a generator."""
    if is_array(calibration) or isinstance(calibration, Mapping):
        calibration = [calibration]
    if isinstance(calibration, str) or not isinstance(calibration, Iterable):
        raise InputError(
            f"`calibration` is a {type(calibration).__name__}; give an array, or a list of batches"
        )
    batches = iter(calibration)
    first = next(batches, None)
    if first is None:
        raise InputError("`calibration` is empty; give at least one batch")
    return first, itertools.chain([first], batches)


def _like(array: NumpyArray, example: NumpyArray, place: str) -> NumpyArray:
    import numpy

    if example.ndim and array.shape == example.shape[1:]:
        array = array[None]
    if array.ndim != example.ndim or array.shape[1:] != example.shape[1:] or array.size == 0:
        raise InputError(
            f"{place} is {list(array.shape)}, but the model's is {list(example.shape)}; only the "
            "first axis may differ"
        )
    if (array.dtype.kind == "f") != (example.dtype.kind == "f"):
        raise InputError(
            f"{place} holds {array.dtype}, but the model's {example.dtype}; prepare it as the "
            "model's inputs are prepared"
        )
    if not numpy.isfinite(array).all():
        raise InputError(f"{place} has a value that is not finite; remove that sample")
    return array.astype(example.dtype, copy=False)


def samples_of(batches: Iterator[object], example: Sample) -> Iterator[Sample]:
    """Cuts each batch along its first axis. A short piece repeats rows, which moves no range."""
    for index, batch in enumerate(batches):
        place = f"batch {index} of `calibration`"
        arrays = {
            name: _like(array, example[name], f"{place}: the input '{name}'")
            for name, array in by_name(batch, list(example), place).items()
        }
        cut = [name for name in arrays if arrays[name].shape != example[name].shape]
        pieces = max((-(-len(arrays[name]) // len(example[name])) for name in cut), default=1)
        for piece in range(pieces):
            sample = dict(arrays)
            for name in cut:
                rows = len(example[name])
                sample[name] = arrays[name].take(
                    range(piece * rows, (piece + 1) * rows), 0, mode="wrap"
                )
            yield sample
