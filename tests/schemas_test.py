"""The JSON Schemas against the shipped files. Its argument is the packsim program."""

import json
import subprocess
import sys
from pathlib import Path

try:
    import jsonschema
    import yaml
except ImportError:
    sys.exit(77)

ROOT = Path(__file__).parent.parent
CASES = [
    ("workload", "workloads/*.yaml", {"layers": [{"op": "conv", "strides": 2}]}),
    ("config", "configs/*.yaml", {"engine": {"lanes": 0}}),
    ("sweep", "docs/study*.yaml", {"workloads": ["a"], "vary": {}, "objectives": ["speed"]}),
]
# Keys that no shipped file has.
UNSHIPPED = {
    "workload": {
        "values": "approximate",
        "guessed_scales": ["t"],
        "outputs": ["a", {"layer": "a", "shape": [], "type": "bool"}, {"name": "h", "host": True}],
        "layers": [],
    },
    "sweep": {"workloads": ["a"], "vary": {}, "skip_unsupported": True, "shapes": {"x": [1, 3]}},
}

for kind, pattern, wrong in CASES:
    schema = json.loads(subprocess.check_output([sys.argv[1], "schema", kind]))
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    files = list(ROOT.glob(pattern))
    assert files, pattern
    for file in files:
        validator.validate(yaml.safe_load(file.read_text()))
    assert not validator.is_valid(wrong), kind
    validator.validate(UNSHIPPED.get(kind, {}))
