"""From the models of the `transformers` library to one description, in packsim's own names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._errors import InputError

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module

_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
    "silu": "silu",
    "swish": "silu",
}
# By option: the values with which a model is the network that packsim builds. None is allowed too.
_OPTIONS: dict[str, list[object]] = {
    "activation": [*_ACTIVATIONS],
    "activation_function": [*_ACTIVATIONS],
    "add_cross_attention": [False],
    "auto_map": [],
    "hidden_act": [*_ACTIVATIONS],
    "partial_rotary_factor": [1],
    "position_embedding_type": ["absolute"],
    "quantization_config": [],
    "rope_interleaved": [False],
    "rope_type": ["default", "linear", "llama3"],
    "scale_attn_by_inverse_layer_idx": [False],
    "scale_attn_weights": [True],
    "sliding_window": [],
}


@dataclass
class Part:
    """A table, a norm, or a product, whose weights are [outputs, inputs]."""

    weight: Tensor
    bias: Tensor | None = None


@dataclass
class Transformer:
    """A decoder, or an encoder with its embeddings and any head."""

    is_decoder: bool
    #: The keys of its layer, in the workload's names.
    keys: dict[str, Any]
    #: The most tokens of a text.
    context: int
    #: `embedding`, `positions`, `norm`, `pooler` and `head`, as far as it has them. A decoder's
    #: norm follows its copies, and an encoder's its embeddings.
    outer: dict[str, Part]
    copies: list[dict[str, Part]]
    #: Of the pooler, which with the head sees only each text's first token.
    pooler_activation: str = ""


def _part(module: Module) -> Part:
    return Part(module.weight, getattr(module, "bias", None))


def _llama(model: Module) -> Transformer:
    config, body = model.config, model.model
    keys = {
        "hidden": config.hidden_size,
        "heads": config.num_attention_heads,
        "kv_heads": config.num_key_value_heads,
        "head_size": config.head_dim,
        "ffn": config.intermediate_size,
        "activation": _ACTIVATIONS[config.hidden_act],
        "epsilon": config.rms_norm_eps,
        "frequencies": body.rotary_emb.inv_freq.tolist(),
    }
    outer = {"embedding": body.embed_tokens, "norm": body.norm, "head": model.lm_head}
    copies = [
        {
            "norm1": layer.input_layernorm,
            "q": layer.self_attn.q_proj,
            "k": layer.self_attn.k_proj,
            "v": layer.self_attn.v_proj,
            "projection": layer.self_attn.o_proj,
            "norm2": layer.post_attention_layernorm,
            "gate": layer.mlp.gate_proj,
            "up": layer.mlp.up_proj,
            "down": layer.mlp.down_proj,
        }
        for layer in body.layers
    ]
    return Transformer(
        True, keys, config.max_position_embeddings, _parts(outer), [*map(_parts, copies)]
    )


def _parts(modules: dict[str, Module]) -> dict[str, Part]:
    return {name: _part(module) for name, module in modules.items()}


def _gpt2(model: Module) -> Transformer:
    config, body = model.config, model.transformer
    keys = {
        "hidden": config.n_embd,
        "heads": config.n_head,
        "ffn": config.n_inner or 4 * config.n_embd,
        "activation": _ACTIVATIONS[config.activation_function],
        "epsilon": config.layer_norm_epsilon,
        "gated": False,
        "norm": "layer",
        "positions": "learned",
    }
    outer = {"embedding": body.wte, "positions": body.wpe, "norm": body.ln_f, "head": model.lm_head}
    copies = []
    for layer in body.h:
        # Its products have their weights as [inputs, outputs], and q, k and v side by side.
        joined = layer.attn.c_attn
        parts = _parts({"norm1": layer.ln_1, "norm2": layer.ln_2})
        for name, weight, bias in zip(
            "qkv", joined.weight.T.chunk(3), joined.bias.chunk(3), strict=True
        ):
            parts[name] = Part(weight, bias)
        others = {"projection": layer.attn.c_proj, "up": layer.mlp.c_fc, "down": layer.mlp.c_proj}
        copies.append(parts | {name: Part(m.weight.T, m.bias) for name, m in others.items()})
    return Transformer(True, keys, config.n_positions, _parts(outer), copies)


def _encoder_ends(embeddings: Module, pooler: Module | None, model: Module) -> dict[str, Part]:
    outer = {
        "embedding": embeddings.word_embeddings,
        "positions": embeddings.position_embeddings,
        "norm": embeddings.LayerNorm,
    }
    if hasattr(model, "classifier"):
        outer |= {"head": model.classifier} | ({"pooler": pooler} if pooler else {})
    return _parts(outer)


def _bert(model: Module) -> Transformer:
    config, body = model.config, model.base_model
    keys = {
        "hidden": config.hidden_size,
        "heads": config.num_attention_heads,
        "ffn": config.intermediate_size,
        "activation": _ACTIVATIONS[config.hidden_act],
        "epsilon": config.layer_norm_eps,
    }
    outer = _encoder_ends(body.embeddings, body.pooler and body.pooler.dense, model)
    # A single text is all of the first type.
    first_type = body.embeddings.token_type_embeddings.weight[0]
    outer["positions"] = Part(outer["positions"].weight + first_type)
    copies = [
        {
            "q": layer.attention.self.query,
            "k": layer.attention.self.key,
            "v": layer.attention.self.value,
            "projection": layer.attention.output.dense,
            "norm1": layer.attention.output.LayerNorm,
            "ffn1": layer.intermediate.dense,
            "ffn2": layer.output.dense,
            "norm2": layer.output.LayerNorm,
        }
        for layer in body.encoder.layer
    ]
    context = config.max_position_embeddings
    return Transformer(False, keys, context, outer, [*map(_parts, copies)], "tanh")


def _distilbert(model: Module) -> Transformer:
    config, body = model.config, model.base_model
    keys = {
        "hidden": config.dim,
        "heads": config.n_heads,
        "ffn": config.hidden_dim,
        "activation": _ACTIVATIONS[config.activation],
        "epsilon": body.embeddings.LayerNorm.eps,
    }
    outer = _encoder_ends(body.embeddings, getattr(model, "pre_classifier", None), model)
    copies = [
        {
            "q": layer.attention.q_lin,
            "k": layer.attention.k_lin,
            "v": layer.attention.v_lin,
            "projection": layer.attention.out_lin,
            "norm1": layer.sa_layer_norm,
            "ffn1": layer.ffn.lin1,
            "ffn2": layer.ffn.lin2,
            "norm2": layer.output_layer_norm,
        }
        for layer in body.transformer.layer
    ]
    context = config.max_position_embeddings
    return Transformer(False, keys, context, outer, [*map(_parts, copies)], "relu")


def _encoder_classes(prefix: str) -> dict[str, str]:
    """The heads of pretraining are left out."""
    bare = {
        f"{prefix}{end}": f"{prefix}Model" for end in ("Model", "ForMaskedLM", "ForPreTraining")
    }
    classifiers = [f"{prefix}For{unit}Classification" for unit in ("Sequence", "Token")]
    return bare | {name: name for name in classifiers}


# By family: its reader, and the class to load for each that a config may name. The first is usual.
_FAMILIES: dict[str, tuple[Callable[[Module], Transformer], dict[str, str]]] = {
    "bert": (_bert, _encoder_classes("Bert")),
    "distilbert": (_distilbert, _encoder_classes("DistilBert")),
    "gpt2": (_gpt2, {"GPT2LMHeadModel": "GPT2LMHeadModel"}),
    "llama": (_llama, {"LlamaForCausalLM": "LlamaForCausalLM"}),
}


def architecture_of(config: dict[str, Any], file: str) -> str:
    """The class to load for a config.json. Refuses what packsim does not have, by name."""
    family = config.get("model_type")
    if not isinstance(family, str) or family not in _FAMILIES:
        raise InputError(
            f"{file}: packsim has no family {family!r}; it reads {', '.join(_FAMILIES)}"
        )
    classes = _FAMILIES[family][1]
    named = config.get("architectures") or [*classes][:1]
    if not isinstance(named, list) or str(named[0]) not in classes:
        raise InputError(f"{file}: packsim has no {named}; it reads {', '.join(classes)}")

    options = dict(config)
    for rotary in (config.get("rope_scaling"), config.get("rope_parameters")):
        if isinstance(rotary, dict):
            options |= {"rope_type": rotary.get("type")} | rotary
    encoder_only: dict[str, list[object]] = {"is_decoder": [False]} if "bert" in family else {}
    for option, allowed in (_OPTIONS | encoder_only).items():
        if (value := options.get(option)) is not None and value not in allowed:
            raise InputError(f"{file}: packsim has no {family} with {option} = {value!r}")
    return classes[named[0]]


def describe(model: Module) -> Transformer:
    """It shares the model's tensors."""
    return _FAMILIES[model.config.model_type][0](model)
