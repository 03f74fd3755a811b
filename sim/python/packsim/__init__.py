"""A simulator of a tensor-pack systolic accelerator: exact values, explained cycles.

>>> import packsim
>>> result = packsim.run("resnet18", set={"engines": 2}, mode="timing_only")
>>> result.total["macs"]
1814073344

`run`, `count`, `compare` and `sweep` are the commands of those names. A workload may also be a
dict, or a PyTorch module; `convert` exports and quantises one once, for many runs.
`from_pretrained` does so for a trained transformer, which then takes and generates text.
"""

from ._api import compare, count, run, sweep
from ._core import version as __version__
from ._errors import CheckError, HostError, InputError, InternalError, PacksimWarning
from ._generation import Generation
from ._network import Network, convert
from ._pretrained import Pretrained, from_pretrained
from ._results import Comparison, Count, Report, Result, Sweep, TextResult

__all__ = [
    "CheckError",
    "Comparison",
    "Count",
    "Generation",
    "HostError",
    "InputError",
    "InternalError",
    "Network",
    "PacksimWarning",
    "Pretrained",
    "Report",
    "Result",
    "Sweep",
    "TextResult",
    "__version__",
    "compare",
    "convert",
    "count",
    "from_pretrained",
    "run",
    "sweep",
]
