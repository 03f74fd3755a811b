"""A calibrated Transformer as the layers of a workload. docs/language_models.md has the scheme."""

from __future__ import annotations

import torch

from ._balancing import balance
from ._calibration import Calibration, Place
from ._families import Part, Transformer
from ._rounding import LARGEST_BIAS, Spec, as_int4, by_row, with_one_scale

_RESIDUAL = {"embedding", "positions", "add0", "projection", "add1", "down", "ffn2", "add2"}
# An int32 edge reaches 2**8 times as far as calibration did, and an int16 one this many times.
_INT32_LSBS = 2**23
_INT16_HEADROOM = 4
_LEAST_RANGE = 1e-6
_INT4_LSBS = 16  # about, as a group seldom spans its whole row


class _Quantiser:
    def __init__(self, model: Transformer, calibration: Calibration, int4: bool) -> None:
        self._model = model
        self._edges = calibration.edges
        self._sources = calibration.sources
        self._int4 = int4
        turned = "frequencies" in model.keys
        self._attended = {"rotate_q", "rotate_k", "v"} if turned else {"q", "k", "v"}
        self._residual = max(e.largest for (_, name), e in self._edges.items() if name in _RESIDUAL)

    def output(self, place: Place) -> Spec:
        edge, name = self._edges[place], place[1]
        if name in self._attended:
            low, high = edge.ends
            scale = max(high - low, _LEAST_RANGE) / 255
            return {"type": "int8", "scale": scale, "zero_point": round(-128 - low / scale)}
        largest = max(self._residual if name in _RESIDUAL else edge.largest, _LEAST_RANGE)
        if name in _RESIDUAL or name == "head":
            return {"type": "int32", "scale": largest / _INT32_LSBS}
        return {"type": "int16", "scale": _INT16_HEADROOM * largest / 32767}

    def tensors(self, place: Place, part: Part) -> Spec:
        """Its `weights`, and any `bias`."""
        if place in self._sources:
            return self._product(place, part)
        if part.weight.ndim == 2:
            # The few rows of the positions have outliers, and cost little.
            kind = torch.int16 if place[1] == "positions" else torch.int8
            return {"weights": by_row(part.weight, kind)[0]}
        bias = {} if part.bias is None else {"bias": with_one_scale(part.bias, torch.int32)}
        return {"weights": with_one_scale(part.weight, torch.int16)} | bias

    def _product(self, place: Place, part: Part) -> Spec:
        source = self._edges[self._sources[place]]
        input_scale = self.output(self._sources[place])["scale"]
        bias = torch.zeros(len(part.weight)) if part.bias is None else part.bias
        finest = bias.abs() / input_scale / LARGEST_BIAS
        int4 = self._int4 and place[0] is not None
        if int4:
            weights, meant = as_int4(part.weight, source.energies, finest)
        else:
            weights, meant = by_row(part.weight, torch.int8, finest)
        if part.bias is None and not int4 and place[1] != "head":
            return {"weights": weights}
        # The bias takes off what rounding the weights adds to a result, on average.
        bias = bias + (part.weight - meant) @ source.means
        lsbs = bias.double() / input_scale / torch.from_numpy(weights["scale"]["file"])
        stored = lsbs.round().clamp(-2 * LARGEST_BIAS, 2 * LARGEST_BIAS - 1).to(torch.int32)
        return {"weights": weights, "bias": {"file": stored.numpy()}}

    def stack(self, with_outer: bool) -> Spec:
        """The layer of the copies, without its batch."""
        copies = self._model.copies
        by_key: dict[str, list[Spec]] = {
            key: [{} for _ in copies] for key in ("outputs", "weights", "bias")
        }
        for copy, name in self._edges:
            if copy is None and not with_outer:
                continue
            parts = self._model.outer if copy is None else copies[copy]
            tensors = self.tensors((copy, name), parts[name]) if name in parts else {}
            for key, spec in ({"outputs": self.output((copy, name))} | tensors).items():
                by_key[key][copy or 0][name] = spec
        return self._model.keys | {"repeat": len(copies)} | by_key

    def outer(self, name: str, op: str, **keys: object) -> Spec:
        """An outer part as a layer of its own."""
        part = self._model.outer.get(name)
        tensors = self.tensors((None, name), part) if part else {}
        return {"name": name, "op": op, **keys, "output": self.output((None, name)), **tensors}


def _decoder_layers(model: Transformer, quantiser: _Quantiser) -> list[Spec]:
    decoder = {"name": "model", "op": "decoder", "tokens": "$tokens", "lengths": "$lengths"}
    sizes = {"vocabulary": len(model.outer["embedding"].weight), "context": model.context}
    return [decoder | {"logits": "$logits"} | sizes | quantiser.stack(with_outer=True)]


def _encoder_layers(model: Transformer, quantiser: _Quantiser) -> list[Spec]:
    def table(name: str, indices: str) -> Spec:
        rows, columns = model.outer[name].weight.shape
        return quantiser.outer(
            name, "embedding", indices=indices, vocabulary=rows, features=columns
        )

    def linear(name: str, **keys: object) -> Spec:
        return quantiser.outer(name, "linear", features=len(model.outer[name].weight), **keys)

    encoder = {"name": "model", "op": "encoder", "lengths": "$lengths"}
    layers = [
        table("embedding", "$tokens"),
        table("positions", "$positions"),
        quantiser.outer("add0", "add", input=["embedding", "positions"]),
        quantiser.outer("norm", "layernorm", epsilon=model.keys["epsilon"]),
        encoder | quantiser.stack(with_outer=False),
    ]
    if "pooler" in model.outer:
        layers.append({"name": "pick", "op": "gather", "indices": "$starts"})
        layers.append(linear("pooler", activation=model.pooler_activation))
    if "head" in model.outer:
        layers.append(linear("head"))
    return layers


def layers_of(model: Transformer, calibration: Calibration, int4: bool) -> list[Spec]:
    """Their batch is left to parameters; see `_pretrained.Pretrained._parameters`."""
    balance(model, calibration, 32767 / _INT16_HEADROOM, _INT4_LSBS if int4 else 127)
    quantiser = _Quantiser(model, calibration, int4)
    return (_decoder_layers if model.is_decoder else _encoder_layers)(model, quantiser)
