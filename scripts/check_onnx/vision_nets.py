"""Small networks for images, each with the operators that mark its family."""

import timm
import torch
import torchvision
import transformers
from making import Example
from parts import Net, conv, on_image, residual
from torch import Tensor, nn
from torch.nn import functional


def backbone() -> nn.Module:
    """32 channels at an eighth of the size."""
    return nn.Sequential(conv(3, 16, 3, 2), conv(16, 32, 3, 2), conv(32, 32, 3, 2))


def bilinear(x: Tensor, size: int, align: bool = False) -> Tensor:
    return functional.interpolate(x, (size, size), mode="bilinear", align_corners=align)


def unet() -> nn.Module:
    def forward(m: Net, x: Tensor) -> Tensor:
        top = m.down[0](x)
        middle = m.down[1](functional.max_pool2d(top, 2))
        bottom = m.down[2](functional.max_pool2d(middle, 2))
        x = m.up[0](torch.cat([middle, m.grow(bottom)], 1))
        x = functional.interpolate(x, scale_factor=2.0, mode="bilinear")
        return m.head(m.up[1](torch.cat([top, x], 1)))

    def double(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(conv(inputs, outputs), conv(outputs, outputs))

    return Net(
        forward,
        down=[double(3, 16), double(16, 32), double(32, 64)],
        grow=nn.ConvTranspose2d(64, 32, 2, 2),
        up=[double(64, 32), double(48, 16)],
        head=nn.Conv2d(16, 4, 1),
    )


def yolo() -> nn.Module:
    def silu(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
        return conv(inputs, outputs, kernel, stride, nn.SiLU)

    def cross_stage(inputs: int, width: int) -> nn.Module:
        def stage(m: Net, x: Tensor) -> Tensor:
            kept, passed = m.first(x).chunk(2, 1)
            return m.last(torch.cat([kept, passed, m.body(passed)], 1))

        half = width // 2
        body = residual(silu(half, half), silu(half, half))
        return Net(stage, first=silu(inputs, width, 1), body=body, last=silu(3 * half, width, 1))

    def forward(m: Net, x: Tensor) -> Tensor:
        fine = m.fine(x)
        pyramid = [m.coarse(fine)]
        for _ in range(3):
            pyramid.append(functional.max_pool2d(pyramid[-1], 5, 1, 2))
        coarse = m.pooled(torch.cat(pyramid, 1))
        fine = m.neck(torch.cat([functional.interpolate(coarse, scale_factor=2.0), fine], 1))
        cells = torch.cat([m.heads[0](fine).flatten(2), m.heads[1](coarse).flatten(2)], 2)
        bins, classes = cells.split([32, 8], 1)
        sides = m.sides(bins.unflatten(1, (4, 8)).transpose(1, 2).softmax(1))
        return torch.cat([sides.flatten(1, 2), classes.sigmoid()], 1)

    return Net(
        forward,
        fine=nn.Sequential(
            silu(3, 16, 3, 2), silu(16, 32, 3, 2), silu(32, 32, 3, 2), cross_stage(32, 32)
        ),
        coarse=nn.Sequential(silu(32, 64, 3, 2), cross_stage(64, 64), silu(64, 32, 1)),
        pooled=silu(128, 64, 1),
        neck=cross_stage(96, 32),
        heads=[nn.Sequential(silu(width, 32), nn.Conv2d(32, 40, 1)) for width in [32, 64]],
        sides=nn.Conv2d(8, 1, 1, bias=False),
    )


def deeplab() -> Example:
    head = torchvision.models.segmentation.deeplabv3.ASPP(32, [2, 4, 6], 32)
    body = nn.Sequential(backbone(), head, nn.Conv2d(32, 5, 1))
    return on_image(Net(lambda m, x: bilinear(m.body(x), 64).argmax(1), body=body), 64)


def pspnet() -> Example:
    def forward(m: Net, x: Tensor) -> Tensor:
        x = m.body(x)
        x = torch.cat([x, *(bilinear(pool(x), 12, True) for pool in m.pools)], 1)
        return bilinear(m.head(x), 96, True).log_softmax(1)

    pools = [nn.Sequential(nn.AdaptiveAvgPool2d(n), conv(32, 8, 1)) for n in [1, 2, 3, 6]]
    return on_image(Net(forward, body=backbone(), pools=pools, head=conv(64, 5)), 96)


def segformer() -> Example:
    config = transformers.SegformerConfig(
        depths=[1] * 4, hidden_sizes=[16, 32, 40, 64], decoder_hidden_size=32, num_labels=5
    )
    model = transformers.SegformerForSemanticSegmentation(config)
    return on_image(Net(lambda m, x: m.body(x).logits, body=model), 64)


def cell_centres(cells: int) -> Tensor:
    return torch.cartesian_prod(torch.arange(cells), torch.arange(cells)) * 8.0 + 4


def retinanet() -> Example:
    def forward(m: Net, x: Tensor) -> tuple[Tensor, ...]:
        fine = m.body(x)
        levels = m.pyramid({"fine": fine, "coarse": m.coarse(fine)}).values()
        cells = torch.cat([m.head(y).permute(0, 2, 3, 1).reshape(-1, 9) for y in levels])
        centres = torch.cat([cell_centres(8), 2 * cell_centres(4)]) + 8 * cells[:, :2]
        sizes = cells[:, 2:4].clamp(max=4).exp() * 8
        boxes = torch.cat([centres - sizes, centres + sizes], 1)
        scores, labels = cells[:, 4:].sigmoid().max(1)
        kept = torchvision.ops.nms(boxes, scores, 0.5)
        return boxes[kept], scores[kept], labels[kept]

    pyramid = torchvision.ops.FeaturePyramidNetwork([32, 48], 32)
    head = nn.Sequential(conv(32, 32), nn.Conv2d(32, 9, 3, padding=1))
    coarse = conv(32, 48, 3, 2)
    return on_image(Net(forward, body=backbone(), coarse=coarse, pyramid=pyramid, head=head), 64)


def fcos() -> Example:
    def forward(m: Net, x: Tensor) -> tuple[Tensor, ...]:
        sides, centred, classes = m.body(x).flatten(2)[0].T.split([4, 1, 5], 1)
        sides, centres = 8 * sides.relu(), cell_centres(8)
        boxes = torch.cat([centres - sides[:, :2], centres + sides[:, 2:]], 1)
        scores, best = (classes.sigmoid() * centred.sigmoid()).sqrt().amax(1).topk(20)
        kept = torchvision.ops.nms(boxes[best], scores, 0.6)
        return boxes[best][kept], scores[kept]

    tower = [nn.Conv2d(32, 32, 3, padding=1), nn.GroupNorm(8, 32), nn.ReLU()]
    body = nn.Sequential(backbone(), *tower, nn.Conv2d(32, 10, 3, padding=1))
    return on_image(Net(forward, body=body), 64)


def centernet() -> Example:
    def forward(m: Net, x: Tensor) -> tuple[Tensor, ...]:
        x = m.body(x)
        heat = m.heat(x).sigmoid()
        peaks = heat * (functional.max_pool2d(heat, 3, 1, 1) == heat).float()
        scores, places = peaks.flatten(1).topk(10)
        return scores, m.size(x).flatten(2).gather(2, (places % 256)[:, None].expand(1, 2, 10))

    body = nn.Sequential(backbone(), nn.ConvTranspose2d(32, 16, 4, 2, 1), nn.ReLU())
    return on_image(Net(forward, body=body, heat=nn.Conv2d(16, 3, 1), size=nn.Conv2d(16, 2, 1)), 64)


def same(inputs: int, outputs: int, kernel: int = 3) -> nn.Module:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)


def esrgan() -> Example:
    def dense(m: Net, x: Tensor) -> Tensor:
        grown = x
        for layer in m.grow:
            grown = torch.cat([grown, functional.leaky_relu(layer(grown), 0.2)], 1)
        return x + 0.2 * m.last(grown)

    blocks = [Net(dense, grow=[same(16, 8), same(24, 8)], last=same(32, 16)) for _ in range(2)]
    tail = [nn.Upsample(scale_factor=2), same(16, 16), nn.LeakyReLU(0.2), same(16, 3)]
    return on_image(nn.Sequential(same(3, 16), residual(*blocks), *tail), 24)


def fsrcnn() -> Example:
    body = [same(1, 32, 5), nn.PReLU(32), same(32, 8, 1), nn.PReLU(8), same(8, 32), nn.PReLU()]
    return on_image(nn.Sequential(*body, nn.ConvTranspose2d(32, 1, 9, 3, 4, 2)), 24, 1)


def nafnet() -> Example:
    def channel_norm(_: Net, x: Tensor) -> Tensor:
        centred = x - x.mean(1, keepdim=True)
        return centred / (centred.pow(2).mean(1, keepdim=True) + 1e-6).sqrt()

    block = residual(
        Net(channel_norm),
        same(32, 64, 1),
        nn.Conv2d(64, 64, 3, padding=1, groups=64),
        Net(lambda _, x: torch.mul(*x.chunk(2, 1))),
        Net(lambda m, x: x * m.gain(x.mean((2, 3), keepdim=True)), gain=same(32, 32, 1)),
        same(32, 32, 1),
    )
    body = residual(nn.PixelUnshuffle(2), same(12, 32), block, same(32, 12), nn.PixelShuffle(2))
    return on_image(body, 32)


def dcgan() -> Example:
    layers = [nn.ConvTranspose2d(32, 64, 4)]
    for inputs, outputs in [(64, 32), (32, 16), (16, 3)]:
        layers += [nn.BatchNorm2d(inputs), nn.ReLU(), nn.ConvTranspose2d(inputs, outputs, 4, 2, 1)]
    return on_image(nn.Sequential(*layers, nn.Tanh()), 1, 32)


def cyclegan() -> Example:
    def normed(layer: nn.Module) -> nn.Module:
        return nn.Sequential(layer, nn.InstanceNorm2d(layer.out_channels), nn.ReLU())

    model = nn.Sequential(
        normed(nn.Conv2d(3, 8, 7, padding=3, padding_mode="reflect")),
        normed(nn.Conv2d(8, 16, 3, 2, 1)),
        residual(nn.ReflectionPad2d(1), normed(nn.Conv2d(16, 16, 3))),
        normed(nn.ConvTranspose2d(16, 8, 3, 2, 1, 1)),
        nn.Conv2d(8, 3, 7, padding=3, padding_mode="replicate"),
        nn.Tanh(),
    )
    return on_image(model, 32)


def progan() -> Example:
    def block(inputs: int, outputs: int) -> nn.Module:
        norm = Net(lambda _, x: x * (x.square().mean(1, keepdim=True) + 1e-8).rsqrt())
        grow = nn.Upsample(scale_factor=2)
        return nn.Sequential(grow, same(inputs, outputs), nn.LeakyReLU(0.2), norm)

    start = [Net(lambda _, z: functional.normalize(z)), nn.Linear(32, 512)]
    body = [nn.Unflatten(1, (32, 4, 4)), block(32, 32), block(32, 16), same(16, 3, 1)]
    return nn.Sequential(*start, *body), (torch.randn(1, 32),)


def time_embedding(width: int) -> nn.Module:
    def waves(_: Net, time: Tensor) -> Tensor:
        angles = time[:, None] * torch.exp(-torch.arange(8) / 2)
        return torch.cat([angles.sin(), angles.cos()], 1)

    return nn.Sequential(Net(waves), nn.Linear(16, 32), nn.SiLU(), nn.Linear(32, width))


def group_conv(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.GroupNorm(4, inputs), nn.SiLU(), same(inputs, outputs))


def diffusion_unet() -> Example:
    def forward(m: Net, x: Tensor, time: Tensor, text: Tensor) -> Tensor:
        top = m.first(x)
        x = m.down(top + m.time(time)[:, :, None, None])
        cells = x.flatten(2).transpose(1, 2)
        cells = cells + m.attend(cells, text, text, need_weights=False)[0]
        x = functional.interpolate(cells.transpose(1, 2).reshape(1, 32, 8, 8), scale_factor=2.0)
        return m.up(torch.cat([x, top], 1))

    model = Net(
        forward,
        first=same(4, 16),
        time=time_embedding(16),
        down=nn.Sequential(residual(group_conv(16, 16)), nn.Conv2d(16, 32, 3, 2, 1)),
        attend=nn.MultiheadAttention(32, 4, kdim=24, vdim=24, batch_first=True),
        up=nn.Sequential(group_conv(48, 16), group_conv(16, 4)),
    )
    return model, (torch.randn(1, 4, 16, 16), torch.ones(1), torch.randn(1, 7, 24))


def diffusion_transformer() -> Example:
    def forward(m: Net, x: Tensor, time: Tensor) -> Tensor:
        x = m.patches(x).flatten(2).transpose(1, 2)
        shift, gain, gate = m.time(time)[:, None].chunk(3, 2)
        normed = functional.layer_norm(x, [32]) * (1 + gain) + shift
        q, k, v = m.qkv(normed).reshape(1, 64, 3, 4, 8).permute(2, 0, 3, 1, 4).unbind()
        x = x + gate * functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        patches = m.last(x).reshape(1, 8, 8, 2, 2, 4)
        return torch.einsum("nhwpqc->nchpwq", patches).reshape(1, 4, 16, 16)

    model = Net(
        forward,
        patches=nn.Conv2d(4, 32, 2, 2),
        time=time_embedding(96),
        qkv=nn.Linear(32, 96),
        last=nn.Sequential(nn.Linear(32, 64), nn.GELU("tanh"), nn.Linear(64, 16)),
    )
    return model, (torch.randn(1, 4, 16, 16), torch.ones(1))


def mlp_mixer() -> Example:
    return on_image(timm.models.MlpMixer(10, 32, patch_size=8, num_blocks=2, embed_dim=32), 32)


def poolformer() -> Example:
    sizes = {"depths": (1, 1, 1, 1), "dims": (16, 32, 48, 64), "num_classes": 10}
    return on_image(timm.models.MetaFormer(**sizes, norm_layers=timm.layers.GroupNorm1), 64)


def xcit() -> Example:
    sizes = {"img_size": 64, "depth": 1, "embed_dim": 64, "num_classes": 10}
    return on_image(timm.create_model("xcit_nano_12_p16_224", **sizes), 64)


def pointnet() -> Example:
    def features(outputs: int) -> nn.Module:
        shared = [nn.Conv1d(3, 32, 1), nn.BatchNorm1d(32), nn.ReLU(), nn.Conv1d(32, 64, 1)]
        return nn.Sequential(*shared, Net(lambda _, x: x.max(2)[0]), nn.Linear(64, outputs))

    def forward(m: Net, points: Tensor) -> Tensor:
        turn = m.turn(points).reshape(1, 3, 3) + torch.eye(3)
        return m.classify(turn @ points).log_softmax(1)

    return Net(forward, turn=features(9), classify=features(10)), (torch.randn(1, 3, 128),)
