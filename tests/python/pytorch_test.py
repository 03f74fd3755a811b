"""PyTorch modules, through their ONNX export."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import packsim
import pytest
import timm
import torch
from sklearn.datasets import load_sample_images
from torch import nn


def cosine(a, b):
    return float(torch.cosine_similarity(torch.as_tensor(a).flatten(), b.flatten(), dim=0))


def small_cnn():
    torch.manual_seed(0)
    return nn.Sequential(
        nn.Conv2d(3, 8, 3),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.Dropout(),
        nn.Flatten(),
        nn.Linear(288, 5),
    )


class TwoWays(nn.Module):
    def __init__(self):
        super().__init__()
        self.shared = nn.Linear(16, 16)

    def forward(self, left, right):
        return {"sum": self.shared(left) + self.shared(right), "gate": left.sigmoid()}


def crops(photo, count):
    pixels = torch.tensor(photo).permute(2, 0, 1) / 255
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    normal = (pixels - mean) / deviation
    return torch.stack([normal[:, 25 * i :, 50 * i :][:, :224, :224] for i in range(count)])


def test_a_trained_resnet18_gives_pytorchs_logits():
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    images = torch.cat([crops(photo, 9) for photo in load_sample_images().images])
    unseen = [4, 13]
    calibration = images[[i for i in range(len(images)) if i not in unseen]]
    result = packsim.run(model, example_inputs=images[unseen], calibration=calibration)
    assert (result.check, result.values) == ("passed", "given")
    assert result.total["macs"] == 2 * packsim.count("resnet18").total["macs"]
    for ours, exact in zip(result.outputs["output"], model(images[unseen]).detach(), strict=True):
        assert cosine(ours, exact) > 0.99
        # These logits share a large offset, which would flatter any answer.
        assert cosine(ours - ours.mean(), exact - exact.mean()) > 0.98


def test_a_module_is_run_for_inference_and_left_as_it_was(capfd):
    model, images = small_cnn(), torch.randn(40, 3, 8, 8)
    model[0].eval()
    state = {name: value.clone() for name, value in model.state_dict().items()}
    loader = torch.utils.data.DataLoader(list(zip(images, range(40), strict=True)), batch_size=16)
    result = packsim.run(model, calibration=loader)
    assert capfd.readouterr() == ("", "")
    assert [part.training for part in model] == [False] + 5 * [True]
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)

    exact = model.eval()(images[:1]).detach()
    assert result.accuracy["output"]["cosine"] == pytest.approx(
        cosine(result.outputs["output"], exact), abs=1e-5
    )
    assert result.accuracy["output"]["cosine"] > 0.999
    assert [layer["name"] for layer in result.layers if layer["macs"]] == ["0", "5"]


def test_several_inputs_and_outputs_go_by_their_names():
    torch.manual_seed(0)
    model, left, right = TwoWays(), torch.randn(64, 16), 3 * torch.randn(64, 16)
    by_place = packsim.run(model, example_inputs=(left[:4], right[:4]), calibration=[(left, right)])
    by_name = packsim.run(
        model,
        inputs={"right": right[:4], "left": left[:4]},
        calibration={"left": left, "right": right},
    )
    for name, exact in model(left[:4], right[:4]).items():
        assert cosine(by_place.outputs[name], exact.detach()) > 0.999
        np.testing.assert_array_equal(by_name.outputs[name], by_place.outputs[name])


def test_a_transformer_layer_keeps_its_answer_and_its_macs():
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(32, 4, 64, activation="gelu", batch_first=True)
    tokens = torch.randn(16, 10, 32)
    result = packsim.run(layer, calibration=tokens)
    assert result.values == "given"
    assert cosine(result.outputs["output"], layer.eval()(tokens[:1]).detach()) > 0.995
    assert result.total["macs"] == 10 * 32 * (4 * 32 + 2 * 64 + 2 * 10)


@pytest.mark.filterwarnings("ignore:this is a float model")
def test_without_calibration_a_module_gives_its_shapes_also_from_several_threads():
    def macs(batch):
        return packsim.count(small_cnn(), example_inputs=torch.ones(batch, 3, 8, 8)).total["macs"]

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(macs, (1, 2, 3))) == [n * 288 * (27 + 5) for n in (1, 2, 3)]


def test_a_module_that_cannot_run_is_refused_with_the_cause():
    class Branches(nn.Module):
        def forward(self, x):
            return x + 1 if x.sum() > 0 else x - 1

    with pytest.raises(packsim.InputError, match="give `example_inputs`"):
        packsim.run(small_cnn())
    with pytest.raises(packsim.InputError, match="Sequential does not run on the example inputs"):
        packsim.run(small_cnn(), example_inputs=torch.ones(1, 4, 8, 8))
    with pytest.raises(packsim.InputError, match="PyTorch cannot export Branches"):
        packsim.run(Branches(), example_inputs=torch.ones(3))
    with pytest.raises(packsim.InputError, match="packsim.convert"):
        packsim.sweep(workloads=[small_cnn()], vary={"engines": [1]})
