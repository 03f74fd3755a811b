"""What scripts/check_wheel.sh asks of an installed package. It needs nothing but that."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import packsim

result = packsim.run("resnet50")
assert result.check == "passed"
assert result.outputs["fc"].shape == (1, 1000)
command = [sys.executable, Path(sys.executable).with_name("packsim"), "run", "resnet50"]
assert result.to_dict() == json.loads(subprocess.check_output([*command, "--json", "-"]))
with tempfile.TemporaryDirectory() as folder:
    result.save(f"{folder}/report.html")
    assert "Chart.js" in Path(folder, "report.html").read_text("utf-8")
print(f"passed in {result.total['cycles']:,} cycles, and equal to --json")
