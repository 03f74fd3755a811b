"""`packsim generate`."""

import argparse
import json
import os
import sys
import warnings
from pathlib import Path

from ._checkpoint import MODEL_FILES
from ._errors import CheckError, HostError, InputError, InternalError, PacksimWarning
from ._files import write_whole_file
from ._generation import figures_of
from ._pretrained import from_pretrained

# As the program's.
_STATUSES: dict[type[Exception], int] = {
    CheckError: 1,
    InputError: 2,
    HostError: 3,
    ImportError: 3,
    MemoryError: 3,
    InternalError: 4,
}
_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "packsim generate", description="Text from a trained language model, on the accelerator."
    )
    add = parser.add_argument
    add("model", help="a GPT-2 or Llama model: its name on huggingface.co, or its folder")
    add("prompt")
    add("-n", "--max-new-tokens", type=int, default=40, metavar="N", help="40 by default")
    add("--chat", action="store_true", help="ask as a user, by the model's chat template")
    add("--weight-type", choices=["int8", "int4"], default="int8")
    add(
        "--calibration",
        metavar="FILE",
        help="a text that sets the scales; by default packsim's own",
    )
    add("-c", "--config", default="pack2304", help="a YAML file, or a shipped name")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the config")
    add("--no-check", action="store_true", help="skip the golden model")
    add("--json", metavar="FILE", help="write the text, its tokens and the figures")
    return parser


def _text_in(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is no UTF-8 text; save it as that") from error


def _check_replaces_no_input(arguments: argparse.Namespace) -> None:
    inputs = [Path(name) for name in (arguments.calibration, arguments.config) if name]
    for pattern in MODEL_FILES:
        inputs += Path(arguments.model).glob(pattern)
    if Path(arguments.json).resolve() in map(Path.resolve, inputs):
        raise InputError(f"{arguments.json} is an input, which --json would replace; name another")


def _generate(arguments: argparse.Namespace) -> None:
    if malformed := [setting for setting in arguments.set if "=" not in setting]:
        raise InputError(f"--set {malformed[0]}: write KEY=VALUE")
    if arguments.json not in (None, "-"):
        _check_replaces_no_input(arguments)
    # With `--json -`, standard output holds nothing else.
    for_people = sys.stderr if arguments.json == "-" else sys.stdout
    calibration = None if arguments.calibration is None else _text_in(arguments.calibration)
    model = from_pretrained(arguments.model, calibration, weight_type=arguments.weight_type)
    warnings.simplefilter("ignore", PacksimWarning)  # the figures end in the same notes
    generation = model.generate(
        [arguments.prompt],
        arguments.max_new_tokens,
        arguments.config,
        set=dict(setting.split("=", 1) for setting in arguments.set),
        mode="no_check" if arguments.no_check else "check",
        chat=arguments.chat,
        on_text=lambda _index, piece: print(_printable(piece), end="", file=for_people, flush=True),
        progress=False,
    )
    print(f"\n\n{figures_of(generation)}", file=for_people)
    if arguments.json is not None:
        report = {"version": 1, "model": model.name, "text": generation.texts[0]} | {
            "tokens": generation.tokens[0],
            "check": generation.check,
            "notes": generation.notes,
            "total": generation.total,
            "steps": generation.steps,
        }
        text = json.dumps(report, indent=2)
        if arguments.json == "-":
            print(text)
        else:
            write_whole_file(arguments.json, f"{text}\n".encode())


def _printable(text: str) -> str:
    """A model's text must not steer the terminal."""
    return "".join(
        "?" if (c < " " and c not in "\n\t") or "\x7f" <= c <= "\x9f" else c for c in text
    )


def main(arguments: list[str]) -> int:
    """Return the exit status."""
    parsed = _parser().parse_args(arguments)
    # PyTorch's threads would otherwise spin, which is very slow where the cores are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    warnings.showwarning = lambda message, *_, **__: print(f"packsim: {message}", file=sys.stderr)
    try:
        _generate(parsed)
    except tuple(_STATUSES) as error:
        print(f"packsim: {error}", file=sys.stderr)
        return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
