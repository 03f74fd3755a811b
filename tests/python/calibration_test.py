"""ONNX models, in files and in memory, with and without calibration."""

import json
import logging
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import packsim
import pytest
from onnx import numpy_helper, parser

RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.normal(size=(17, 3, 12, 12)).astype(np.float32)
WEIGHTS = {
    "w": RANDOM.normal(size=(8, 3, 3, 3)) / 5,
    "gain": RANDOM.uniform(0.2, 3, 8),
    "shift": RANDOM.normal(size=8),
    "mean": RANDOM.normal(size=8),
    "variance": RANDOM.uniform(0.5, 2, 8),
    "v": RANDOM.normal(size=(10, 8 * 5 * 5)) / 14,
}


def float_model(opset=17):
    model = parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : {opset}]>
        net (float[batch, 3, 12, 12] x) => (float[batch, 10] y) {{
            c = Conv(x, w)
            n = BatchNormalization(c, gain, shift, mean, variance)
            r = Relu(n)
            p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(r)
            f = Flatten(p)
            y = Gemm<transB = 1>(f, v, b)
        }}""")
    for name, array in {**WEIGHTS, "b": np.arange(10) / 10}.items():
        model.graph.initializer.append(numpy_helper.from_array(array.astype(np.float32), name))
    return model


def in_float(x):
    return onnxruntime.InferenceSession(float_model().SerializeToString()).run(None, {"x": x})[0]


@pytest.mark.parametrize("opset", [11, 17])
def test_a_calibrated_file_is_close_to_float_and_says_how_close(opset, capfd):
    onnx.save(float_model(opset), "net.onnx")
    x, handlers = IMAGES[:2], list(logging.root.handlers)
    result = packsim.run("net.onnx", inputs={"x": x}, calibration=IMAGES[2:])
    assert (result.check, result.values) == ("passed", "given")
    ours, exact = result.outputs["y"].ravel(), in_float(x).ravel()
    assert np.linalg.norm(ours - exact) < 0.04 * np.linalg.norm(exact)
    assert result.accuracy["y"] == pytest.approx(
        {
            "cosine": ours @ exact / np.linalg.norm(ours) / np.linalg.norm(exact),
            "relative_error": np.linalg.norm(ours - exact) / np.linalg.norm(exact),
            "max_error": abs(ours - exact).max(),
        },
        rel=1e-3,
    )
    assert f"float:  y has a cosine of {result.accuracy['y']['cosine']:.4f}" in str(result)
    assert [path.name for path in Path().iterdir()] == ["net.onnx"]
    assert capfd.readouterr() == ("", "") and logging.root.handlers == handlers


@pytest.mark.parametrize(
    "batches",
    [
        lambda: list(IMAGES),
        lambda: [IMAGES[:5], IMAGES[5:]],
        lambda: ({"x": image[None]} for image in IMAGES),
        lambda: [(IMAGES, np.arange(17))],
        lambda: IMAGES.astype(np.float64),
    ],
    ids=["samples", "uneven", "generator of dicts", "with labels", "doubles"],
)
def test_batches_of_any_form_give_the_same_network(batches):
    expected = packsim.convert(float_model(), IMAGES[:2], IMAGES).model
    assert packsim.convert(float_model(), IMAGES[:2], batches()).model == expected


def test_a_network_runs_on_other_inputs_and_as_a_file_and_in_a_sweep(command):
    network = packsim.convert(float_model(), calibration=IMAGES)
    result = packsim.run(network, inputs={"x": IMAGES[5:6]})
    np.testing.assert_allclose(result.outputs["y"], in_float(IMAGES[5:6]), atol=0.2)

    network.save("net.onnx")
    np.save("x.npy", IMAGES[5:6])
    ended = command("run", "net.onnx", "--input", "x=x.npy", "--save-outputs", "out", "--json", "-")
    assert json.loads(ended.stdout) == result.to_dict()
    np.testing.assert_array_equal(np.load("out/y.npy"), result.outputs["y"], strict=True)

    [row] = packsim.sweep(workloads=[network], vary={"engines": [1]}).rows
    assert (row["workload"], row["cycles"]) == ("net", result.total["cycles"])
    assert row["values"] == "given"


def test_calibration_that_is_unlike_the_inputs_warns():
    with pytest.warns(packsim.PacksimWarning) as caught:
        packsim.run(float_model(), inputs={"x": IMAGES[:1] * 30}, calibration=IMAGES)
    assert any("% off the float model's" in str(warning.message) for warning in caught)


def test_example_inputs_fix_the_shapes_for_a_run_and_a_sweep_alike():
    network = packsim.convert(float_model(), IMAGES[:4])
    with pytest.warns(packsim.PacksimWarning, match="generated int8 weights"):
        total = packsim.run(network).total
        [row] = packsim.sweep(workloads=[network], vary={"engines": [1]}).rows
    assert (row["macs"], row["cycles"]) == (4 * (8 * 27 * 100 + 10 * 200), total["cycles"])
    for other_batch in ({"params": {"batch": 2}}, {"inputs": {"x": IMAGES[:2]}}):
        with pytest.raises(packsim.InputError, match="`example_inputs`"):
            packsim.run(network, **other_batch)


def test_a_nan_is_refused_and_a_generators_own_error_stays_its_own():
    def batches():
        yield IMAGES
        raise LookupError("mine")

    with pytest.raises(LookupError, match="mine"):
        packsim.convert(float_model(), calibration=batches())
    with pytest.raises(packsim.InputError, match="has a NaN"):
        packsim.run(float_model(), inputs={"x": IMAGES[:1] * np.nan}, calibration=IMAGES)


def test_without_calibration_the_outputs_warn_that_they_are_made_up():
    with pytest.warns(packsim.PacksimWarning, match="on generated int8 weights"):
        result = packsim.run(float_model(), params={"batch": 2})
    assert result.total["macs"] == 2 * (8 * 27 * 100 + 10 * 200)
    assert (result.values, result.accuracy) == ("generated", {})
    with pytest.warns(packsim.PacksimWarning, match="made-up"):
        assert result.outputs["y"].shape == (2, 10)


@pytest.mark.parametrize(
    ("calibration", "message"),
    [
        ([], "is empty"),
        ("images/", "is a str"),
        ([IMAGES, IMAGES[:, :, :5]], "batch 1 of `calibration`: the input 'x' is [17, 3, 5, 12]"),
        (IMAGES.astype(np.uint8), "holds uint8"),
        ([IMAGES, IMAGES * np.nan], "not finite"),
        ([{"image": IMAGES}], "nothing for the input 'x'"),
    ],
)
def test_bad_calibration_is_refused(calibration, message):
    with pytest.raises(packsim.InputError) as caught:
        packsim.convert(float_model(), IMAGES[:1], calibration)
    assert message in str(caught.value)


def test_a_model_that_cannot_be_calibrated_is_refused():
    packsim.convert(float_model(), calibration=IMAGES).save("quantised.onnx")
    Path("torn.onnx").write_bytes(float_model().SerializeToString()[:999])
    Path("empty.onnx").touch()
    for name, message in {
        "quantised.onnx": "quantised already",
        "torn.onnx": "cut short",
        "empty.onnx": "has no graph",
        "missing.onnx": "cannot read missing.onnx",
    }.items():
        with pytest.raises(packsim.InputError, match=message):
            packsim.run(name, calibration=IMAGES)
    with pytest.raises(packsim.InputError, match=r"is \[1, 3, 5, 12\], but .* \[any, 3, 12, 12\]"):
        packsim.run(float_model(), calibration=IMAGES[:, :, :5])
