"""What the networks that are written out here are made of."""

from collections.abc import Callable

import torch
from making import Example
from torch import nn


class Net(nn.Module):  # type: ignore[misc]
    """A module from its named parts and a function, which takes the module and then the inputs."""

    def __init__(self, function: Callable[..., object], **parts: object) -> None:
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, nn.ModuleList(part) if isinstance(part, list) else part)

    def forward(self, *inputs: torch.Tensor) -> object:
        return self.function(self, *inputs)


def residual(*layers: nn.Module) -> nn.Module:
    return Net(lambda m, x: x + m.body(x), body=nn.Sequential(*layers))


def conv(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    stride: int = 1,
    activation: type[nn.Module] = nn.ReLU,
) -> nn.Module:
    product = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(product, nn.BatchNorm2d(outputs), activation())


def on_image(model: nn.Module, size: int, channels: int = 3) -> Example:
    return model, (torch.randn(1, channels, size, size),)


def tokens(count: int) -> torch.Tensor:
    return torch.randint(3, 100, (1, count))
