"""Greedy decoding, a step of the accelerator for each token, and what that came to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ._arrays import NumpyArray

#: Runs the accelerator on each sequence's new tokens. Returns the report's `total`, and the logits
#: and the next token of each sequence that had any.
Step = Callable[[list[list[int]]], tuple[dict[str, Any], NumpyArray, list[int]]]

_INCOMPLETE = "\N{REPLACEMENT CHARACTER}"


@dataclass(repr=False)
class Generation:
    """What `generate` returns. `print` gives the texts, and the figures of `total`."""

    #: For each prompt, what follows it.
    texts: list[str]
    #: The same as token numbers, with the end-of-text token if one came.
    tokens: list[list[int]]
    #: For each prompt, the logits that each of those was chosen from.
    logits: list[list[NumpyArray]]
    #: Against the golden model: "passed" or "skipped".
    check: str
    #: What a reader of the figures must not miss.
    notes: list[str] = field(default_factory=list)
    #: The `total` of each step's report. The first is the prefill.
    steps: list[dict[str, Any]] = field(default_factory=list)

    @property
    def total(self) -> dict[str, Any]:
        """The figures of all steps. Its tokens are the generated ones."""
        total = {
            key: sum(step[key] for step in self.steps)
            for key in ("macs", "cycles", "seconds", "energy_pj")
        }
        tokens = sum(map(len, self.tokens))
        return total | {
            "dram": {
                key: sum(step["dram"][key] for step in self.steps)
                for key in ("read_bytes", "write_bytes")
            },
            "prompt_tokens": self.steps[0]["tokens"],
            "tokens": tokens,
            "time_to_first_token_seconds": self.steps[0]["seconds"],
            "tokens_per_second": tokens / total["seconds"],
            "energy_per_token_pj": total["energy_pj"] / tokens,
            "cache_bytes": self.steps[-1]["cache_bytes"],
        }

    def __repr__(self) -> str:
        return "\n".join([*self.texts, "", figures_of(self)])


def figures_of(generation: Generation) -> str:
    """As lines for a reader."""
    t = generation.total
    return "\n".join(
        [
            f"tokens: {t['prompt_tokens']:,} of prompt and {t['tokens']:,} new, at "
            f"{t['tokens_per_second']:,.1f} a second; the first after "
            f"{t['time_to_first_token_seconds'] * 1e3:.4g} ms",
            f"time:   {t['cycles']:,} cycles, {t['seconds'] * 1e3:.4g} ms",
            f"energy: {t['energy_pj'] / 1e9:.4g} mJ (an estimate), "
            f"{t['energy_per_token_pj'] / 1e9:.4g} mJ a new token",
            f"cache:  {t['cache_bytes']:,} bytes",
            f"check:  {generation.check}",
            *(f"note:   {note}" for note in generation.notes),
        ]
    )


def decode(
    generation: Generation,
    prompts: list[list[int]],
    step: Step,
    *,
    most_tokens: int,
    stops: set[int],
    text_of: Callable[[list[int]], str],
    on_text: Callable[[int, str], object],
) -> None:
    """Fill the empty generation. A sequence that has ended keeps its cache, and costs nothing."""
    fresh = prompts
    while any(fresh):
        total, logits, chosen = step(fresh)
        generation.steps.append(total)
        running = [index for index, tokens in enumerate(fresh) if tokens]
        fresh = [[] for _ in prompts]
        for index, row, token in zip(running, logits, chosen, strict=True):
            tokens = generation.tokens[index]
            tokens.append(token)
            generation.logits[index].append(row)
            if token not in stops and len(tokens) < most_tokens:
                fresh[index] = [token]
            # A token's text depends on those before it, and a character may take several tokens.
            text = text_of(prompts[index] + tokens).removeprefix(
                text_of(prompts[index]).rstrip(_INCOMPLETE)
            )
            text = text.rstrip(_INCOMPLETE) if fresh[index] else text
            if piece := text[len(generation.texts[index]) :]:
                on_text(index, piece)
            generation.texts[index] = text
