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
        calibration=[(left, right)],
    )
    for name, exact in model(left[:4], right[:4]).items():
        assert cosine(by_place.outputs[name], exact.detach()) > 0.999
        np.testing.assert_array_equal(by_name.outputs[name], by_place.outputs[name])


class Wrapped(nn.Module):
    def __init__(self, body):
        super().__init__()
        torch.manual_seed(0)
        self.q, self.k, self.v = (nn.Linear(16, 16) for _ in range(3))
        self.register_buffer("calls", torch.zeros(1))
        self.body = body

    def forward(self, x, option=None):
        return self.body(self, x, option)


def assert_close(result, exact, name="output", within=0.04):
    assert result.values == "given"
    assert np.linalg.norm(result.outputs[name] - exact.detach().numpy()) < within * exact.norm()


@pytest.mark.parametrize("fill", [-100.0, -1e4, -1e9, -torch.inf, "added", "sdpa"])
def test_a_mask_hides_its_scores_and_leaves_the_others_their_precision(fill):
    later = torch.ones(6, 6).triu(1).bool()

    def attention(self, x, _option):
        q, k, v = 2 * self.q(x), 2 * self.k(x), self.v(x)
        if fill == "sdpa":
            heads = (part[:, None] for part in (q, k, v))
            return nn.functional.scaled_dot_product_attention(*heads, is_causal=True)
        scores = q @ k.transpose(1, 2) / 4
        masked = scores + later * -3e38 if fill == "added" else scores.masked_fill(later, fill)
        return masked.softmax(-1) @ v

    model = Wrapped(attention)
    tokens = torch.randn(32, 6, 16)
    assert_close(packsim.run(model, calibration=tokens), model(tokens[:1]))


@pytest.mark.filterwarnings("ignore:.*left to the host")
def test_a_padding_mask_is_an_input_of_a_run_and_of_a_sweep():
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True).eval()
    batch = {
        "src": torch.randn(16, 10, 32),
        "src_key_padding_mask": torch.arange(10) >= torch.randint(3, 8, (16, 1)),
        "label": torch.arange(16),
    }
    network = packsim.convert(layer, calibration=[batch])
    result = packsim.run(network)
    assert_close(result, layer(batch["src"], None, batch["src_key_padding_mask"])[:1])
    [row] = packsim.sweep(workloads=[network], vary={"engines": [1]}).rows
    assert row["cycles"] == result.total["cycles"]


def test_an_output_that_also_feeds_a_relu_keeps_its_negative_values():
    model = Wrapped(lambda self, x, _: {"x": (y := self.q(x)), "logits": self.k(y.relu())})
    rows = torch.randn(64, 16)
    result = packsim.run(model, calibration=rows)
    assert_close(result, model(rows[:1])["x"], "output_x")
    assert_close(result, model(rows[:1])["logits"], "logits")


@pytest.mark.parametrize("option", [None, True, 3, torch.tensor(2.0)])
def test_an_argument_may_be_a_constant_or_a_scalar(option):
    model = Wrapped(lambda self, x, option: self.q(x) * (-1 if option is None else option))
    rows = torch.randn(64, 16)
    for example in ((rows[:1], option), {"option": option, "x": rows[:1]}):
        result = packsim.run(model, example_inputs=example, calibration=[(rows, option)])
        assert_close(result, model(rows[:1], option))


def test_a_buffer_that_forward_changes_is_put_back():
    model = Wrapped(lambda self, x, _: self.q(x) + self.calls.add_(1))
    rows = torch.randn(64, 16)
    result = packsim.run(model, calibration=rows)
    assert model.calls == 0
    assert_close(result, model(rows[:1]))


@pytest.mark.filterwarnings("ignore:Exporting a model while it is in training mode")
def test_a_module_from_torch_export_runs():
    model, images = small_cnn().eval(), torch.randn(8, 3, 8, 8)
    exported = torch.export.export(model, (images[:1],)).module()
    assert_close(packsim.run(exported, calibration=images), model(images[:1]))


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


@pytest.mark.filterwarnings("ignore:this is a float model")
def test_lengths_make_a_float_transformers_batch_ragged():
    layer, lengths = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), [3, 4, 9]
    count = packsim.count(layer, example_inputs=torch.ones(3, 10, 32), params={"lengths": lengths})
    assert count.total["macs"] == sum(n * 32 * (4 * 32 + 2 * 64 + 2 * n) for n in lengths)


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
    with pytest.raises(packsim.InputError, match="computes in double"):
        packsim.run(small_cnn().double(), calibration=torch.ones(2, 3, 8, 8).double())
    with pytest.raises(packsim.InputError, match="a tuple is no array"):
        packsim.run(nn.LSTM(4, 4), example_inputs=(torch.ones(1, 4), (torch.ones(1, 4),) * 2))
    with pytest.raises(packsim.InputError, match="returns no tensor"):
        packsim.run(Wrapped(lambda *_: None), example_inputs=torch.ones(3))
    with pytest.raises(packsim.InputError, match="packsim.convert"):
        packsim.sweep(workloads=[small_cnn()], vary={"engines": [1]})
