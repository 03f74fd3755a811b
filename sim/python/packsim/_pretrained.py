"""`from_pretrained`: a trained transformer, calibrated in PyTorch, on the accelerator."""

from __future__ import annotations

import itertools
import json
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _checkpoint, _core
from ._arrays import NumpyArray, unpacked
from ._default_texts import TEXTS
from ._errors import InputError, warn
from ._families import Transformer, describe
from ._files import AnyPath
from ._generation import Generation, decode
from ._progress import Progress
from ._requests import Config, Mode, Options, Plain, WorkloadRequest, config_request, plain
from ._results import TextResult, concluded
from ._saving import save_workload
from ._simulator import Tick, call, simulator

if TYPE_CHECKING:
    from ._calibration import Calibration

#: A text, or its token numbers. One text may stand for a list of them.
Text: TypeAlias = str | Sequence[int]
Texts: TypeAlias = str | Iterable[Text]

# A longer calibration text is taken in pieces.
_LONGEST_PIECE = 1024
_FEWEST_TOKENS = 128
_SAME_IN_FLOAT = 1e-3  # a relative error


class Pretrained:
    """A quantised transformer with its tokenizer. `from_pretrained` makes one."""

    def __init__(self, checkpoint: _checkpoint.Checkpoint, texts: Texts, int4: bool) -> None:
        from ._integer_model import layers_of

        model = describe(checkpoint.model)
        #: The model's name on the hub, or its folder's.
        self.name = checkpoint.name
        #: As the `transformers` library has it.
        self.tokenizer = checkpoint.tokenizer
        self._is_decoder = model.is_decoder
        self._is_pooled = "pooler" in model.outer
        self._context = model.context
        self._vocabulary = len(model.outer["embedding"].weight)
        self._stops = _stop_tokens(checkpoint)
        pieces = self._pieces(texts)
        self._example = pieces[0]
        self._layers = layers_of(model, _calibrated(model, checkpoint, pieces), int4)

    def __repr__(self) -> str:
        return f"<packsim.Pretrained {self.name}>"

    def run(
        self,
        texts: Texts,
        config: Config = "pack2304",
        *,
        set: Mapping[str, Any] | None = None,
        mode: Mode = "check",
        rtl: bool = False,
        progress: Progress = None,
    ) -> TextResult:
        """Run the texts as one ragged batch. The other arguments are those of `packsim.run`."""
        batch = self._batch(texts, "text")
        request = self._request(self._parameters(batch))
        options, hardware = Options(mode, rtl=bool(rtl)), config_request(config, set)
        findings = call(
            lambda library, tick: library.run(request, hardware, options, tick), progress
        )
        lengths = None if self._is_pooled else [*map(len, batch)]
        return concluded(TextResult(findings, lengths), findings)

    def generate(
        self,
        prompts: Texts,
        max_new_tokens: int = 20,
        config: Config = "pack2304",
        *,
        set: Mapping[str, Any] | None = None,
        mode: Literal["check", "no_check"] = "check",
        chat: bool = False,
        on_text: Callable[[int, str], object] | None = None,
        progress: Progress = None,
    ) -> Generation:
        """Continue each prompt with its likeliest tokens, up to the model's end-of-text token.

        Args:
            prompts: They run as one ragged batch: a prefill, and then a step for each token.
            max_new_tokens: For each prompt.
            config: With `set`, `mode` and `progress`, as in `packsim.run`.
            chat: Put each prompt to the model as a user's message, by its chat template.
            on_text: Gets a prompt's number and each piece of its text, as that comes.
        """
        if not self._is_decoder:
            raise InputError(f"{self.name} is an encoder, which generates no text; use `run`")
        if not isinstance(max_new_tokens, numbers.Integral) or max_new_tokens < 1:
            raise InputError(f"`max_new_tokens` must be 1 or more, but is {max_new_tokens!r}")
        options = Options(mode)
        if options.mode == "timing_only":
            raise InputError("a timing-only run has no logits to choose from; use mode='no_check'")
        # The last new token is not cached.
        batch = self._batch(prompts, "prompt", chat=chat, to_come=int(max_new_tokens) - 1)
        request = self._request({"tokens": [0], "lengths": [1], "logits": "last"}, picks=True)
        capacity = [len(tokens) + int(max_new_tokens) - 1 for tokens in batch]
        steps = simulator().decoding(request, config_request(config, set), capacity)
        check = "passed" if mode == "check" else "skipped"
        generation = Generation(
            ["" for _ in batch], [[] for _ in batch], [[] for _ in batch], check
        )

        def step(fresh: list[list[int]]) -> tuple[dict[str, Any], NumpyArray, list[int]]:
            def work(_library: _core.Simulator, tick: Tick) -> _core.Findings:
                return steps.run(fresh, options, tick)

            findings = call(work, progress)
            concluded(TextResult(findings, None), findings, known=generation.notes)
            generation.notes += [note for note in findings.notes if note not in generation.notes]
            outputs = {name: unpacked(*array) for name, array in findings.outputs.items()}
            return json.loads(findings.total), outputs["outputs"], outputs["next"].tolist()

        decode(
            generation,
            batch,
            step,
            most_tokens=max_new_tokens,
            stops=self._stops,
            text_of=lambda tokens: self.tokenizer.decode(
                tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
            ),
            on_text=on_text or (lambda _index, _piece: None),
        )
        return generation

    def save(self, folder: AnyPath, texts: Texts | None = None) -> Path:
        """Write a workload that `packsim run FOLDER` runs without Python, and return its path.

        Its parameters are the batch: that of `texts`, or else the first calibration text.
        """
        batch = [self._example] if texts is None else self._batch(texts, "text")
        document = self._document(self._parameters(batch), self._layers)
        return save_workload(document, folder)

    def _tokens(self, texts: Texts, kind: str, chat: bool = False) -> list[list[int]]:
        if not isinstance(texts, Iterable) or isinstance(texts, Mapping):
            raise InputError(f"give a list of {kind}s, and not a {type(texts).__name__}")
        batch = [
            self._tokens_of(text, f"{kind} {number}", chat)
            for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1)
        ]
        if not batch:
            raise InputError(f"there is no {kind}; give one or more")
        return batch

    def _tokens_of(self, text: object, place: str, chat: bool) -> list[int]:
        if chat and not (isinstance(text, str) and self.tokenizer.chat_template):
            raise InputError(
                f"a chat takes texts, and a model with a chat template; {place} cannot"
            )
        if chat:
            message = [{"role": "user", "content": text}]
            text = self.tokenizer.apply_chat_template(
                message, add_generation_prompt=True, tokenize=False
            )
        if isinstance(text, str):
            # Bytes of a command line that are no UTF-8 become the replacement character.
            text = text.encode(errors="surrogatepass").decode(errors="replace")
            text = self.tokenizer(text, add_special_tokens=not chat, verbose=False)["input_ids"]
        tokens = text.tolist() if hasattr(text, "tolist") else text
        if not isinstance(tokens, list | tuple) or not all(
            isinstance(token, numbers.Integral) and 0 <= int(token) < self._vocabulary
            for token in tokens
        ):
            raise InputError(
                f"{place} is neither a text nor a list of tokens from 0 to {self._vocabulary - 1}"
            )
        return [*map(int, tokens)]

    def _batch(
        self, texts: Texts, kind: str, chat: bool = False, to_come: int = 0
    ) -> list[list[int]]:
        batch = self._tokens(texts, kind, chat)
        for number, tokens in enumerate(batch, 1):
            if not tokens:
                raise InputError(f"{kind} {number} is empty; give it one token or more")
            if len(tokens) + to_come > self._context:
                more = f", and {to_come} more are to be cached" if to_come else ""
                raise InputError(
                    f"{kind} {number} has {len(tokens)} tokens{more}, but the context of "
                    f"{self.name} holds {self._context}; shorten it"
                )
        return batch

    def _pieces(self, texts: Texts) -> list[list[int]]:
        size = min(self._context, _LONGEST_PIECE)
        pieces = [
            tokens[first : first + size]
            for tokens in self._tokens(texts, "calibration text")
            for first in range(0, len(tokens), size)
        ]
        if not pieces:
            raise InputError("the calibration texts are empty; give some that are like your inputs")
        if (count := sum(map(len, pieces))) < _FEWEST_TOKENS:
            warn(
                f"the calibration has only {count} tokens, so other texts may clip and come out "
                "far off; give about a thousand"
            )
        return pieces

    def _parameters(self, batch: list[list[int]]) -> dict[str, Any]:
        lengths = [*map(len, batch)]
        common = {"tokens": [*itertools.chain(*batch)], "lengths": lengths}
        if self._is_decoder:
            return common | {"logits": "all"}
        positions = {"positions": [place for length in lengths for place in range(length)]}
        starts = {"starts": [0, *itertools.accumulate(lengths[:-1])]} if self._is_pooled else {}
        return common | positions | starts

    def _document(self, parameters: dict[str, Any], layers: list[Any]) -> dict[str, Any]:
        return {
            "version": 1,
            "name": self.name.replace("$", "$$", 1) if self.name.startswith("$") else self.name,
            "params": parameters,
            "outputs": [{"name": "outputs", "layer": self._layers[-1]["name"], "type": "float32"}],
            "layers": layers,
        }

    @cached_property
    def _plain_layers(self) -> list[Plain]:
        return [plain(layer, layer["name"]) for layer in self._layers]

    def _request(self, parameters: dict[str, Any], picks: bool = False) -> WorkloadRequest:
        """With `picks`, the accelerator also finds each row's likeliest token."""
        document = self._document(parameters, [])
        if picks:
            document["layers"] = [{"name": "next", "op": "argmax", "axis": 1, "keepdims": False}]
            document["outputs"].append("next")
        source: Any = plain(document, "workload")
        source["layers"][:0] = self._plain_layers
        return WorkloadRequest(source)


def _stop_tokens(checkpoint: _checkpoint.Checkpoint) -> set[int]:
    ends = getattr(getattr(checkpoint.model, "generation_config", None), "eos_token_id", None)
    return set() if ends is None else set(ends if isinstance(ends, list) else [ends])


def _calibrated(
    model: Transformer, checkpoint: _checkpoint.Checkpoint, pieces: list[list[int]]
) -> Calibration:
    """It also holds packsim's reading of the model against the library's own, in float."""
    import torch

    from ._calibration import Calibration

    calibration = Calibration(model)
    with torch.no_grad():
        ours = calibration.take(pieces[0])
        theirs = checkpoint.model(torch.tensor(pieces[:1]))[0].reshape(ours.shape)
        for tokens in pieces[1:]:
            calibration.take(tokens)
    if not all(edge.peaks.isfinite().all() for edge in calibration.edges.values()):
        raise InputError(f"{checkpoint.name} gives values that are not finite; fetch it again")
    if (error := (ours - theirs).norm() / theirs.norm()) > _SAME_IN_FLOAT:
        raise InputError(
            f"{checkpoint.name} has an option that packsim does not know: in float, its results "
            f"are {error:.1%} off those of the network that packsim builds"
        )
    return calibration


def from_pretrained(
    name_or_folder: AnyPath,
    calibration: Texts | None = None,
    *,
    weight_type: Literal["int8", "int4"] = "int8",
) -> Pretrained:
    """Quantise a BERT, DistilBERT, GPT-2 or Llama model for the accelerator.

    Args:
        name_or_folder: A model of huggingface.co, or its folder. None of its code runs.
        calibration: Texts like those that it will see, of about a thousand tokens in all. They set
            the scales. By default, a mixed text of packsim's own.
        weight_type: "int4" nearly halves the weights' bytes, and is lossy.

    Raises:
        InputError: The family or an option is unsupported, a file is damaged, or the model is too
            large for this host.
        HostError: The hub cannot be reached.
    """
    if not isinstance(name_or_folder, str | os.PathLike):
        raise InputError(
            f"give a model's name or folder, and not a {type(name_or_folder).__name__}; a model in "
            "memory has `save_pretrained`"
        )
    if weight_type not in ("int8", "int4"):
        raise InputError(f"{weight_type!r} is no weight_type; give 'int8' or 'int4'")
    texts = TEXTS if calibration is None else calibration
    return Pretrained(_checkpoint.load(name_or_folder), texts, weight_type == "int4")
