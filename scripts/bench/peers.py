"""packsim against other programs, on the same files."""

import os
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from costs import Packsim, run_in_turn, run_once

# SCALE-Sim's own command always writes traces, which would slow it.
SCALESIM = """import sys
from scalesim.scale_sim import scalesim
config, topology, layout, out = sys.argv[1:]
scalesim(save_disk_space=True, verbose=False, config=config, topology=topology,
         layout=layout).run_scale(top_path=out)
"""

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = " ".join(str(n) for n in range(1, 46))  # about 128 tokens, which any model continues
TOKENS = 16
ROUNDS = 5


def scalesim(builds: dict[str, Packsim], folder: Path, python: str) -> None:
    """Both read SCALE-Sim's topology and its config. It runs once, as it takes minutes."""
    shutil.copy(folder / "topologies/conv_nets/Resnet18.csv", "Resnet18.csv")
    shutil.copy(folder / "configs/scale.cfg", "scale.cfg")
    layers = len(Path("Resnet18.csv").read_text().splitlines())
    header, row = (folder / "layouts/conv_nets/test.csv").read_text().splitlines()[:2]
    Path("layout.csv").write_text("\n".join([header, *[row] * layers]) + "\n")
    os.environ["PYTHONPATH"] = str(folder)
    os.environ["TQDM_DISABLE"] = "1"
    theirs = run_once(
        [python, "-B", "-c", SCALESIM, "scale.cfg", "Resnet18.csv", "layout.csv", "."]
    )
    print(f"SCALE-Sim: {theirs.cpu:.1f} CPU s, {theirs.megabytes:.0f} MB")
    words = "Resnet18.csv -c scale.cfg --timing-only"
    commands = {name: build.command(words) for name, build in builds.items()}
    for name, ours in run_in_turn(commands).items():
        print(
            f"  {name}: {ours.cpu:.4f} CPU s, {ours.megabytes:.0f} MB, "
            f"{theirs.cpu / ours.cpu:,.0f} times as fast"
        )


def seconds_a_token(generate: Callable[[int], None]) -> float:
    """The prompt gives the first token, and its time is taken off."""
    seconds = []
    for tokens in (1, 1 + TOKENS):
        start = time.process_time()
        generate(tokens)
        seconds.append(time.process_time() - start)
    return (seconds[1] - seconds[0]) / TOKENS


def pytorch() -> None:
    """In this process, since loading and quantising the model would drown a token's time."""
    import packsim
    import torch
    import transformers

    torch.set_num_threads(1)
    ours = packsim.from_pretrained(MODEL)
    theirs = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    prompt = ours.tokenizer(PROMPT, return_tensors="pt").input_ids

    def simulated(tokens: int) -> None:
        if len(ours.generate([PROMPT], tokens, mode="no_check").tokens[0]) != tokens:
            raise SystemExit("bench: the model ended its text early")

    def in_float(tokens: int) -> None:
        fresh, cache = prompt, None
        with torch.inference_mode():
            for _ in range(tokens):
                step = theirs(fresh, cache=cache, use_cache=True)
                fresh, cache = step.logits[:, -1:].argmax(-1), step.cache

    rounds = [(seconds_a_token(simulated), seconds_a_token(in_float)) for _ in range(ROUNDS)]
    mine, other = (statistics.median(seconds) for seconds in zip(*rounds, strict=True))
    print(
        f"a token of SmolLM2 after {prompt.numel()}, unchecked: {mine:.4f} CPU s; PyTorch "
        f"{torch.__version__} in float32: {other:.4f}; {mine / other:.1f} times as long"
    )
