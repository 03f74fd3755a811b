"""Files that appear whole or not at all, and folders that go by themselves."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import TypeAlias

from ._errors import HostError

AnyPath: TypeAlias = str | os.PathLike[str]


def write_whole_file(path: AnyPath, contents: bytes) -> None:
    """If this fails, an old file of that name stays as it was."""
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".packsim-", dir=target.parent) as folder:
            staged = Path(folder, "file")
            staged.write_bytes(contents)
            staged.replace(target)
    except OSError as error:
        raise HostError(f"cannot write {os.fspath(path)}: {error.strerror}") from error


class ScratchFolder:
    """It goes when this object does, but not with a forked process's copy of it."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="packsim-")
        weakref.finalize(self, self._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: str, owner: int) -> None:
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)
