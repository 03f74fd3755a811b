"""A Hugging Face model from the hub or a folder. Only its data is read, and none of its code."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import HostError, InputError, optional_module
from ._families import architecture_of
from ._files import AnyPath
from ._progress import is_watched

if TYPE_CHECKING:
    from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

_VOCABULARIES = ["tokenizer.json", "vocab.json", "vocab.txt", "tokenizer.model"]
MODEL_FILES = [
    *_VOCABULARIES,
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "generation_config.json",
    "merges.txt",
    "model*.safetensors",
    "model.safetensors.index.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
]
# In float, and then as integers in Python, in the library and in the simulated DRAM.
_HOST_BYTES_OF_A_WEIGHT = 4 + 4


@dataclass
class Checkpoint:
    name: str
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase


def _needed(name: str) -> ModuleType:
    return optional_module(name, "a pretrained model", "transformers")


def _fetched(source: str, files: list[str]) -> Path:
    """The folder that has those of the files that exist."""
    if os.path.isdir(source):
        return Path(source)
    if os.path.exists(source):
        raise InputError(f"{source} is a file; give the model's folder")
    hub, errors, utils = (_needed(f"huggingface_hub{part}") for part in ("", ".errors", ".utils"))
    shows_bars = is_watched() and len(files) > 1
    try:
        with nullcontext() if shows_bars else utils.disable_progress_bars():
            return Path(hub.snapshot_download(source, allow_patterns=files))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise InputError(
            f"'{source}' is neither a folder nor a model that huggingface.co lets you read; check "
            "the name, or log in"
        ) from error
    except OSError as error:
        raise HostError(f"cannot fetch '{source}' from huggingface.co: {error}") from error


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}:{error.colno}: {error.msg}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is no text; fetch it again") from error
    if not isinstance(config, dict):
        raise InputError(f"{path} is no model's config; it must be a JSON object")
    return config


def _check_memory(source: str, kind: type[PreTrainedModel], config: PreTrainedConfig) -> None:
    with _needed("torch").device("meta"):
        weights = sum(tensor.numel() for tensor in kind(config).parameters())
    needed, there = weights * _HOST_BYTES_OF_A_WEIGHT, _core.host_memory()
    if needed > there:
        raise InputError(
            f"{source}: its {weights / 1e9:.1f} billion weights need about {needed / 2**30:.0f} "
            f"GiB of memory, and this host has {there / 2**30:.0f} GiB; a timing-only run of its "
            "config.json gives the cycles without them"
        )


def _check_files(folder: Path) -> None:
    safetensors = _needed("safetensors")
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise InputError(
            f"{folder} has no model.safetensors; packsim reads no pickled weights, as those can "
            "run code, so save the model as safetensors"
        )
    for file in files:
        try:
            with safetensors.safe_open(file, "np"):
                pass
        except (safetensors.SafetensorError, OSError) as error:
            raise InputError(f"{file} is truncated or damaged ({error}); fetch it again") from error
    if not any((folder / name).exists() for name in _VOCABULARIES):
        raise InputError(f"{folder} has no tokenizer; save that there too")


@contextmanager
def _reading(what: str, transformers: ModuleType) -> Iterator[None]:
    """What the library would log is refused by name instead. Its errors have no common class."""
    logging = transformers.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"cannot read {what}: {error}") from error
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


def load(name_or_folder: AnyPath) -> Checkpoint:
    """What can be refused from the config alone is, before any weights are fetched."""
    source = os.fspath(name_or_folder)
    config_file = _fetched(source, ["config.json"]) / "config.json"
    written = _read_config(config_file)
    architecture = architecture_of(written, str(config_file))

    torch, transformers = _needed("torch"), _needed("transformers")
    kind = getattr(transformers, architecture)
    with _reading(str(config_file), transformers):
        config = kind.config_class.from_dict(written, attn_implementation="sdpa")
        _check_memory(source, kind, config)
    folder = _fetched(source, MODEL_FILES)
    _check_files(folder)
    with _reading(f"the weights in {folder}", transformers):
        model, found = kind.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            local_files_only=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    # The library has made these up. A bare encoder does not use its pooler.
    lacking = {key for key in found["missing_keys"] if not key.startswith("pooler.")}
    lacking |= {entry[0] for entry in found["mismatched_keys"]}
    if lacking:
        raise InputError(
            f"{folder} lacks {len(lacking)} tensors of the shapes that its config.json asks for, "
            f"such as '{min(lacking)}'; fetch it again"
        )
    with _reading(f"the tokenizer in {folder}", transformers):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, config=config, trust_remote_code=False, local_files_only=True
        )
    name = Path(source).resolve().name if os.path.isdir(source) else source
    return Checkpoint(name, model.eval().requires_grad_(False), tokenizer)
