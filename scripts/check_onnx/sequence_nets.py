"""Small networks for sound and text, each with the operators that mark its family."""

import torch
import transformers
from making import Example
from parts import Net, conv, residual, tokens
from torch import Tensor, nn
from torch.nn import functional

TOKENS = 16
WIDTH = 64
SIZES = {
    "vocab_size": 100,
    "hidden_size": WIDTH,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 64,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
# Both products of each pair of tokens that a causal mask hides, in a model of SIZES.
MASKED_MACS = 2 * WIDTH * TOKENS * (TOKENS - 1)


def transformer(kind: str, **settings: object) -> nn.Module:
    config = transformers.AutoConfig.for_model(kind, **{**SIZES, **settings})
    return transformers.AutoModel.from_config(config, attn_implementation="eager")


def language_model(kind: str, **settings: object) -> Example:
    def forward(m: Net, ids: Tensor) -> Tensor:
        return m.body(ids, attention_mask=torch.ones(1, TOKENS, dtype=torch.long)).last_hidden_state

    return Net(forward, body=transformer(kind, **settings)), (tokens(TOKENS),)


def qwen3() -> Example:
    return language_model("qwen3", num_key_value_heads=2, head_dim=16, use_cache=False)


def gemma2() -> Example:
    return language_model("gemma2", num_key_value_heads=1, head_dim=16, use_cache=False)


def gpt_neox() -> Example:
    return language_model("gpt_neox", use_cache=False)


def modernbert() -> Example:
    return language_model("modernbert", local_attention=8, cls_token_id=1, sep_token_id=2)


def bart() -> Example:
    def forward(m: Net, source: Tensor, target: Tensor) -> Tensor:
        return m.body(source, decoder_input_ids=target, use_cache=False).last_hidden_state

    decoder = {"decoder_layers": 2, "decoder_attention_heads": 4, "decoder_ffn_dim": 128}
    body = transformer("bart", encoder_ffn_dim=128, **decoder)
    return Net(forward, body=body), (tokens(20), tokens(TOKENS))


def gru_tagger() -> Example:
    model = Net(
        lambda m, ids: m.head(m.gru(m.embed(ids))[0]).log_softmax(2),
        embed=nn.Embedding(100, 24),
        gru=nn.GRU(24, 32, 2, batch_first=True, bidirectional=True),
        head=nn.Linear(64, 9),
    )
    return model, (tokens(12),)


def bahdanau() -> Example:
    def forward(m: Net, source: Tensor, target: Tensor) -> Tensor:
        memory, state = m.encoder(m.embed(source))
        states = m.decoder(m.embed(target), state)[0]
        scores = m.score((m.query(states)[:, :, None] + m.key(memory)[:, None]).tanh())
        return m.head(torch.cat([scores[..., 0].softmax(2) @ memory, states], 2))

    model = Net(
        forward,
        embed=nn.Embedding(100, 24),
        encoder=nn.GRU(24, 32, batch_first=True),
        decoder=nn.GRU(24, 32, batch_first=True),
        query=nn.Linear(32, 16),
        key=nn.Linear(32, 16),
        score=nn.Linear(16, 1),
        head=nn.Linear(64, 100),
    )
    return model, (tokens(10), tokens(6))


def crnn() -> Example:
    model = Net(
        lambda m, x: m.head(m.gru(m.body(x).flatten(1, 2).permute(2, 0, 1))[0]).argmax(2),
        body=nn.Sequential(conv(1, 16), nn.MaxPool2d(2), conv(16, 16), nn.MaxPool2d((4, 1))),
        gru=nn.GRU(32, 24, bidirectional=True),
        head=nn.Linear(48, 37),
    )
    return model, (torch.randn(1, 1, 16, 32),)


def conv_tasnet() -> Example:
    def block(dilation: int) -> nn.Module:
        spread = nn.Conv1d(48, 48, 3, padding=dilation, dilation=dilation, groups=48)
        layers = [nn.Conv1d(32, 48, 1), nn.PReLU(), nn.GroupNorm(1, 48), spread, nn.PReLU()]
        return residual(*layers, nn.Conv1d(48, 32, 1))

    def forward(m: Net, x: Tensor) -> Tensor:
        x = m.encode(x)
        return m.decode((m.masks(x).reshape(1, 2, 32, -1) * x[:, None]).flatten(0, 1))

    masks = nn.Sequential(block(1), block(2), block(4), nn.Conv1d(32, 64, 1), nn.Sigmoid())
    encode, decode = nn.Conv1d(1, 32, 16, 8), nn.ConvTranspose1d(32, 1, 16, 8)
    return Net(forward, encode=encode, masks=masks, decode=decode), (torch.randn(1, 1, 800),)


def hifigan() -> Example:
    config = transformers.SpeechT5HifiGanConfig(
        model_in_dim=20,
        upsample_initial_channel=32,
        upsample_rates=[4, 2],
        upsample_kernel_sizes=[8, 4],
        resblock_kernel_sizes=[3, 7],
        resblock_dilation_sizes=[[1, 3], [1, 3]],
    )
    return transformers.SpeechT5HifiGan(config), (torch.randn(1, 16, 20),)


def conformer() -> Example:
    def forward(m: Net, x: Tensor) -> Tensor:
        x = m.project(m.subsample(x).transpose(1, 2).flatten(2))
        x = x + 0.5 * m.feed(x)
        x = x + m.attend(x, x, x)[0]
        x = x + m.mix(functional.pad(x.transpose(1, 2), (6, 0))).transpose(1, 2)
        return functional.layer_norm(x, [32])

    spread = [nn.Conv1d(32, 32, 7, groups=32), nn.BatchNorm1d(32), nn.SiLU()]
    model = Net(
        forward,
        subsample=nn.Sequential(conv(1, 8, 3, 2), conv(8, 8, 3, 2)),
        project=nn.Linear(40, 32),
        feed=nn.Sequential(nn.LayerNorm(32), nn.Linear(32, 64), nn.SiLU(), nn.Linear(64, 32)),
        attend=nn.MultiheadAttention(32, 4, batch_first=True),
        mix=nn.Sequential(nn.Conv1d(32, 64, 1), nn.GLU(1), *spread, nn.Conv1d(32, 32, 1)),
    )
    return model, (torch.randn(1, 1, 64, 20),)


def wavenet() -> Example:
    def block(dilation: int) -> nn.Module:
        return residual(
            nn.ConstantPad1d((dilation, 0), 0.0),
            nn.Conv1d(16, 32, 2, dilation=dilation),
            Net(lambda _, x: x[:, :16].tanh() * x[:, 16:].sigmoid()),
            nn.Conv1d(16, 16, 1),
        )

    layers = [nn.Conv1d(1, 16, 1), *map(block, [1, 2, 4, 8]), nn.ReLU(), nn.Conv1d(16, 64, 1)]
    return nn.Sequential(*layers, nn.Softmax(1)), (torch.randn(1, 1, 128),)
