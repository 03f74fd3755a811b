"""run.py RTL IMAGE WORK: builds pack_core from that folder, and runs core_bench.py on the image."""

import json
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

rtl, image, work = (Path(word).resolve() for word in sys.argv[1:])
folders = [rtl, *(folder for folder in sorted(rtl.iterdir()) if folder.is_dir())]
runner = get_runner("verilator")
runner.build(
    sources=[rtl / "engine/engine_pkg.sv", rtl / "core/pack_core.sv"],
    hdl_toplevel="pack_core",
    defines={"SYNTHESIS": 1, **json.loads((image / "manifest.json").read_text())["defines"]},
    build_args=["-Wno-fatal", *(word for f in folders for word in ("-y", str(f)))],
    build_dir=work,
    timescale=("1ns", "1ps"),
    always=True,
)
tests, failures = get_results(
    runner.test("core_bench", "pack_core", extra_env={"IMAGE": str(image)}, test_dir=work)
)
sys.exit(0 if tests > 0 and failures == 0 else 1)
