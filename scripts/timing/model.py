"""Holds the gates of the model's area (sim/arch/logic.cpp) to those that were mapped."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from blocks import Measurement

# How far the model may be from the mapping.
PART_TOLERANCE = 0.2
TOTAL_TOLERANCE = 0.05

# A block belongs to the first part whose pattern is found in "its name:its module".
PARTS = {
    "crossbars": r":(macro_reader|macro_writer|macro_select|run_picker|turn_reader|turn_writer)$",
    "transforms": r":(winograd_\w+|tile_transform)$",
    "macs": r"^engine\.product\.arrays",
    "input_buffer": r"^engine\.inputs",
    "weight_buffer": r"^engine\.weights",
    "accumulator_buffer": r"^engine\.accumulators",
    "transposer": r"^engine\.turn",
    "requantiser": r"^engine\.requantise",
    "vector": r"^vector",
    "dma": r"^(dma|axi)",
    "gather": r"^engine",
    "sequencer": r"",
}


def model_gates(
    packsim: Callable[..., str], technology: Path, config: list[str]
) -> dict[str, float]:
    """Of one engine: its area in a technology whose gates have 1 mm², and whose SRAM has none."""
    unit_areas = "area_um2: {gate: 1000000, sram_bit: 0}"
    with tempfile.TemporaryDirectory() as folder:
        table, report = Path(folder, "gates.yaml"), Path(folder, "report.json")
        table.write_text(re.sub(r"(?m)^area_um2:.*", unit_areas, technology.read_text()))
        settings = ["--set", f"technology={table}", "--set", "engines=1"]
        packsim("run", "article", "-c", *config, *settings, "--timing-only", "--json", str(report))
        return dict(json.loads(report.read_text())["hardware"]["area_breakdown_mm2"])


def compare(rows: list[Measurement], model: dict[str, float]) -> bool:
    """Prints both, part by part, and says whether they agree."""
    mapped: dict[str, float] = defaultdict(float)
    for row in rows:
        name = f"{row.block}:{row.module}"
        mapped[next(part for part in PARTS if re.search(PARTS[part], name))] += row.gates
    lines = [(part, mapped[part], model[part], PART_TOLERANCE) for part in model if part in PARTS]
    lines.append(("all", sum(mapped.values()), sum(model[part] for part in PARTS), TOTAL_TOLERANCE))

    print(f"\n{'gates':18} {'mapped':>10} {'model':>10}  ratio")
    all_agree = True
    for part, found, stated, tolerance in lines:
        agrees = abs(stated - found) <= tolerance * found
        all_agree &= agrees
        ratio = f"{stated / found:6.2f}" if found else ""
        print(f"{part:18} {found:10.0f} {stated:10.0f} {ratio}{'' if agrees else '  DIFFERS'}")
    return all_agree
