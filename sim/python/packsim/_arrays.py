"""Arrays on their way into and out of the library. NumPy is imported only once one is seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import InputError

if TYPE_CHECKING:
    import numpy.typing

NumpyArray: TypeAlias = "numpy.typing.NDArray[Any]"

_STORED_KINDS = ("i1", "u1", "i2", "i4", "i8")
_OTHER_KINDS = ("f2", "f4", "f8", "u2", "b1")


@dataclass(frozen=True)
class Array:
    """The elements in row-major order: as they are for the stored kinds, and else as float64."""

    kind: str
    shape: tuple[int, ...]
    data: bytes

    def to_numpy(self) -> NumpyArray:
        stored = self.kind if self.kind in _STORED_KINDS else "f8"
        return unpacked(stored, list(self.shape), bytearray(self.data)).astype(self.kind)


def is_array(value: object) -> bool:
    """NumPy's, PyTorch's, or any other that NumPy can take."""
    return hasattr(value, "__array__")


def to_numpy(value: object, place: str) -> NumpyArray:
    """From an array of any library, or from nested lists."""
    import numpy

    try:
        array = numpy.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{place}: this is no array that NumPy can take ({error})") from error
    if array.dtype.str[1:] not in _STORED_KINDS + _OTHER_KINDS:
        raise InputError(
            f"{place}: it holds {array.dtype}; give floats, booleans, or integers of a type from "
            "int8 to int64, uint8 or uint16"
        )
    return array


def packed(value: object, place: str) -> Array:
    """For the library."""
    array = to_numpy(value, place)
    kind = array.dtype.str[1:]
    elements = array.astype(kind if kind in _STORED_KINDS else "f8", copy=False)
    return Array(kind, array.shape, elements.tobytes())


def unpacked(description: str, shape: list[int], data: bytearray) -> NumpyArray:
    """From the library, with no copy."""
    import numpy

    return numpy.frombuffer(data, description).reshape(shape)
