"""NumPy arrays go in and come out, with no files."""

from pathlib import Path

import numpy as np
import packsim
import pytest

X = np.array([[1, 2, 3], [-4, 5, -6]], np.int8)
W = np.array([[1, 0, -1], [4, 5, 6]], np.int8)
SUMS = X.astype(np.int32) @ W.T.astype(np.int32)


def product(input, weights):
    layer = {"name": "fc", "op": "linear", "features": 2, "output": {"type": "int32"}}
    return {"layers": [{**layer, "input": input, "weights": weights}]}


def test_arrays_may_stand_in_a_dict_or_in_inputs():
    in_dict = packsim.run(product({"file": X}, {"file": W}))
    by_name = packsim.run(
        product({"shape": X.shape, "scale": 1}, {"scale": 1}), inputs={"fc": X, "fc/weights": W}
    )
    for result in (in_dict, by_name):
        assert result.values == "given"
        assert result.outputs["fc"].dtype == np.int32
        np.testing.assert_array_equal(result.outputs["fc"], SUMS)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "laid_out",
    [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
        np.frombuffer(X.tobytes(), np.int8).reshape(X.shape),
    ],
    ids=["by columns", "strided", "backwards", "read-only"],
)
def test_an_arrays_layout_does_not_matter(laid_out):
    outputs = packsim.run(product({"file": laid_out}, {"file": W})).outputs
    np.testing.assert_array_equal(outputs["fc"], SUMS)


def test_a_big_endian_bias_is_read_by_its_values():
    workload = product({"file": X}, {"file": W})
    workload["layers"][0]["bias"] = {"file": np.array([1000, -7], ">i4")}
    np.testing.assert_array_equal(packsim.run(workload).outputs["fc"], SUMS + [1000, -7])


def test_scales_may_be_an_array_of_any_float():
    def result(scale):
        workload = product({"file": X}, {"file": W, "scale": scale})
        workload["layers"][0]["output"] = {"scale": 0.5}
        return packsim.run(workload).outputs["fc"].tolist()

    scales = np.array([2, 0.5], np.float16)
    assert result(scales) == result({"file": scales}) == (SUMS * [4, 1]).tolist()


@pytest.mark.parametrize("kind", [np.float32, np.int64, np.uint16, bool, complex, object, str])
def test_stored_values_are_never_cast(kind):
    with pytest.raises(packsim.InputError, match=r"\['input'\]\['file'\]"):
        packsim.run(product({"file": X.astype(kind)}, {"file": W}))
    with pytest.raises(packsim.InputError, match="'fc'"):
        packsim.run(product({"shape": X.shape}, {"file": W}), inputs={"fc": X.astype(kind)})


def test_outputs_and_tensors_are_those_that_the_command_saves(command):
    result = packsim.run("resnet18", tensors=True)
    command("run", "resnet18", "--save-outputs", "outputs", "--save-tensors", "tensors")
    for folder, arrays in (("outputs", result.outputs), ("tensors", result.tensors)):
        saved = {file.stem: np.load(file) for file in Path(folder).glob("*.npy")}
        assert saved and saved.keys() == arrays.keys()
        for name, array in saved.items():
            np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_an_array_that_was_not_kept_says_how_to_get_it():
    with pytest.raises(KeyError, match="tensors=True"):
        packsim.run("article").tensors["conv"]
    with pytest.raises(KeyError, match="timing-only"):
        packsim.run("article", mode="timing_only").outputs["conv"]
