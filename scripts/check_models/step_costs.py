"""What a decode step costs on pack2304, with generated weights."""

import subprocess
from pathlib import Path

import packsim
from figure import Figure, Figures, must_hold

SMOLLM2_LAYER = {"op": "decoder", "hidden": 576, "heads": 9, "kv_heads": 3, "ffn": 1536}


def timed(workload: str, **parameters: object) -> packsim.Result:
    return packsim.run(workload, params=parameters, mode="timing_only", exact=True)


def steps() -> Figures:
    for workload in ("smollm2_135m", "llama3_1b"):
        for weight_type, most in (("int8", 1.2), ("int4", float("inf"))):
            total, label = (
                timed(workload, weight_type=weight_type).total,
                f"{workload}, {weight_type}",
            )
            yield Figure(f"{label}: compulsory bytes", total["bounds"]["dram_bytes"])
            yield Figure(f"{label}: cycles (limit: {total['limit']})", total["cycles"])
            ratio = total["cycles"] / total["bounds"]["dram_cycles"]
            yield Figure(f"{label}: cycles / those bytes' at DRAM's peak", ratio, most=most)
            yield Figure(f"{label}: mJ", total["energy_per_token_pj"] / 1e9)


def caches() -> Figures:
    for batching, most in (("ragged", 1.05), ("padded", float("inf"))):
        result = timed("smollm2_135m", batch=32, past="race", batching=batching)
        attention = [step for step in result.layers[0]["steps"] if step["op"] == "attention"]
        label = f"32 caches of RACE, {batching}"
        ratio = sum(step["dram"]["read_bytes"] for step in attention) / result.total["cache_bytes"]
        yield Figure(f"{label}: attention's reads / the caches' bytes", ratio, most=most)
        yield Figure(f"{label}: attention's cycles", sum(step["cycles"] for step in attention))
        yield Figure(f"{label}: the step's cycles", result.total["cycles"])


def rtl() -> Figures:
    batch = {"lengths": [1, 5], "past": [128, 0], "vocabulary": 256, "weight_type": "int4"}
    result = packsim.run({"layers": [SMOLLM2_LAYER | batch]}, rtl=True)
    yield must_hold(
        "a layer of SmolLM2 with int4 weights passes on the RTL", result.check == "passed"
    )
    yield Figure(
        "its cycles / the model's",
        result.total["cycles"] / result.total["model_cycles"],
        0.99,
        1.01,
    )
    timing = [str(Path(__file__).parents[1] / "timing.sh"), "pack2304", "--check-model"]
    ended = subprocess.run(timing, stdout=subprocess.PIPE, text=True)
    yield must_hold("pack2304's RTL meets the timing limit", ended.returncode == 0)
    print("   ", *(line for line in ended.stdout.splitlines() if line.startswith("longest")))
