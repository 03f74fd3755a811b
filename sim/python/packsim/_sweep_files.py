"""Files for the workloads and the config that a sweep has only in memory.

They go into the sweep's folder, so that the page's command for a point runs as it stands.
"""

import hashlib
import io
import json
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._arrays import Array, NumpyArray
from ._errors import HostError, InputError, InternalError
from ._files import write_whole_file
from ._network import Network, is_model_in_memory
from ._requests import Plain, plain

_PROGRAM = Path(__file__).with_name("bin") / "packsim"
_KEYS_OF_PATHS = ("file", "from", "base", "model", "technology", "params")


class SweepFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute() / "inputs"
        #: What the results call each workload, by its file.
        self.names: dict[str, str] = {}

    def space_with_files(self, space: Mapping[str, Any]) -> dict[str, Any]:
        """The same design space, with paths in the place of networks and dicts."""
        space = dict(space)
        if (workloads := space.get("workloads")) is not None:
            several = workloads if isinstance(workloads, list | tuple) else [workloads]
            skips = bool(space.get("skip_unsupported"))
            space["workloads"] = [self._workload(workload, skips) for workload in several]
        if isinstance(space.get("config"), Mapping):
            space["config"] = self._document(space["config"], "config")
        return space

    def _workload(self, workload: object, skip_unsupported: bool) -> object:
        if is_model_in_memory(workload):
            raise InputError(
                "a sweep takes a module or a model once `packsim.convert` has made it a Network"
            )
        if isinstance(workload, Network):
            name, path = workload.name, self._network(workload, skip_unsupported)
        elif isinstance(workload, Mapping):
            name, path = str(workload.get("name", "workload")), self._document(workload, "workload")
        else:
            return workload
        if name in ("all", *self.names.values()):
            raise InputError(
                f"the results have other rows named '{name}'; give this workload another `name`"
            )
        self.names[path] = name
        return path

    def _network(self, network: Network, skip_unsupported: bool) -> str:
        """A sweep's file has no inputs, and one such as a mask can change the cycles. So the
        command's `import` makes a workload that has them."""
        model = self._write(network.name, ".onnx", network.model)
        if not network.inputs:
            return model
        flags = ["--skip-unsupported"] if skip_unsupported else []
        for name, array in network.inputs.items():
            flags.append(f"--input={name}={self._array(array)}")
        workload = str(self._path(network.name, ".yaml", os.fsencode(f"{model}{flags}")))
        ended = subprocess.run(
            [_PROGRAM, "import", model, *flags, "-o", workload], capture_output=True, check=False
        )
        if ended.returncode != 0:
            kind = {2: InputError, 3: HostError}.get(ended.returncode, InternalError)
            raise kind(os.fsdecode(ended.stderr).strip().removeprefix("packsim: "))
        return workload

    def _document(self, document: Mapping[str, Any], kind: str) -> str:
        text = json.dumps(self._anchored(plain(document, kind)), indent=1, ensure_ascii=False)
        return self._write(kind, ".yaml", text.encode(errors="surrogateescape"))

    def _anchored(self, value: Plain, may_be_path: bool = False) -> Plain:
        """So that a path still means the current folder's file."""
        if isinstance(value, Array):
            return self._array(value.to_numpy())
        if isinstance(value, list):
            return [self._anchored(item, may_be_path) for item in value]
        if isinstance(value, dict):
            return {
                key: self._anchored(item, may_be_path or key.lower() in _KEYS_OF_PATHS)
                for key, item in value.items()
            }
        return os.path.abspath(value) if value and may_be_path and os.path.isfile(value) else value

    def _array(self, array: NumpyArray) -> str:
        import numpy

        file = io.BytesIO()
        numpy.save(file, array)
        return self._write("tensor", ".npy", file.getvalue())

    def _write(self, name: str, ending: str, contents: bytes) -> str:
        path = self._path(name, ending, contents)
        write_whole_file(path, contents)
        return str(path)

    def _path(self, name: str, ending: str, identity: bytes) -> Path:
        """In a folder that is named for the contents, so that no sweep changes another's files."""
        folder = self._folder / hashlib.sha256(identity).hexdigest()[:16]
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HostError(f"cannot create {folder}: {error.strerror}") from error
        return folder / (re.sub(r"[^\w-]", "_", name)[:60] + ending)
