"""Bad input raises InputError, in the command's words, and the next call is none the worse."""

import copy
import random
import warnings
from pathlib import Path

import numpy as np
import packsim
import pytest

FILES = {
    "typo.yaml": b"layers:\n  - {op: conv, input: {shape: [1, 3, 8, 8]}, filtres: 4}",
    "torn.yaml": b"layers: [{op: conv",
    "empty.yaml": b"",
    "later.yaml": b"version: 99\nlayers: []",
    "huge.yaml": b"layers: [{op: softmax, input: {shape: [99999999, 99999999, 99999999]}}]",
    "torn.onnx": b"\x08\x07\x3a\xff\xff\x03 and no more",
    "noise.csv": bytes(range(256)),
}


@pytest.mark.parametrize(
    ("workload", "keywords", "flags"),
    [
        *((name, {}, "") for name in (*FILES, "resnet51", "missing.yaml", ".")),
        ("article", {"config": "pack2305"}, "-c pack2305"),
        ("article", {"set": {"engine.lane": 2}}, "--set engine.lane=2"),
        ("article", {"set": {"engines": 0}}, "--set engines=0"),
        ("article", {"set": {"engines": 1.5}}, "--set engines=1.5"),
        ("article", {"params": {"bach": 2}}, "--param bach=2"),
        ("article", {"layers": "none"}, "--layers none"),
        ("article", {"config": "matrix48", "rtl": True}, "-c matrix48 --rtl"),
    ],
)
def test_the_message_is_the_commands(command, workload, keywords, flags):
    for name, contents in FILES.items():
        Path(name).write_bytes(contents)
    with pytest.raises(packsim.InputError) as caught:
        packsim.run(workload, **keywords)
    ended = command("run", workload, *flags.split())
    assert (ended.returncode, ended.stderr) == (2, f"packsim: {caught.value}\n")


def test_a_note_gives_the_keyword_for_a_flag():
    with pytest.raises(packsim.InputError) as caught:
        packsim.run("article", set={"engines": 0})
    assert caught.value.__notes__ == ["In Python, --set is set={...}"]
    assert type(caught.value).__module__ == "packsim"


def containing_itself():
    layers = []
    layers.append(layers)
    return {"layers": layers}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: packsim.run({"layers": [{"op": "softmax", "input": {"shape": [1, -2]}}]}),
            "workload['layers'][0]['input']['shape'][1]: ",
        ),
        (lambda: packsim.run("article", {"engine": {"lane": 2}}), "config['engine']['lane']: "),
        (lambda: packsim.run("article", {"engines": 1, "Engines": 2}), "given twice"),
        (lambda: packsim.run(containing_itself()), "contains itself"),
        (lambda: packsim.run({"layers": {1, 2}}), "a set is no number"),
        (lambda: packsim.run(None), "a workload is a name, a path or a dict"),
        (lambda: packsim.run("article", 7), "a config is a name, a path or a dict"),
        (lambda: packsim.run("article\0x"), "null character"),
        (lambda: packsim.run("\udcff.yaml"), "\udcff.yaml"),
        (lambda: packsim.run("\ud800"), "lone surrogate"),
        (lambda: packsim.run("article", mode="fast"), "'fast' is no mode"),
        (lambda: packsim.run("article", set=["engines=2"]), "`set` must be a dict"),
        (lambda: packsim.run("article", set={"engines": 10**30}), "engines"),
        (lambda: packsim.run("article", set={"clock_mhz": float("nan")}), "clock_mhz"),
        (lambda: packsim.run("article", layers=[]), "names no layer"),
        (lambda: packsim.run("article", layers=3), "`layers` must be"),
        (lambda: packsim.run("article", inputs={"conv": [[1], [2, 3]]}), "no array"),
        (lambda: packsim.run("article", inputs={"conv": np.zeros((0, 3), np.int8)}), "'conv'"),
        (lambda: packsim.run("article", tensors=True, mode="timing_only"), "no tensors"),
        (lambda: packsim.run("article", calibration=np.zeros(3)), "a PyTorch module or an ONNX"),
        (lambda: packsim.compare("article", "tiny"), "nothing to compare"),
        (lambda: packsim.sweep(workloads=["article"], vary={"engines": [1]}, jobs=0), "`jobs`"),
    ],
)
def test_what_only_python_can_get_wrong_is_named(call, message):
    with pytest.raises(packsim.InputError) as caught:
        call()
    assert message in str(caught.value)


def test_a_misspelt_keyword_is_not_passed_over():
    with pytest.raises(TypeError, match="'param'"):
        packsim.run("article", param={"batch": 2})


def places_in(value):
    """Each as the container and the key."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def test_any_value_in_any_place_runs_or_is_refused():
    conv = {"op": "conv", "filters": 4, "kernel": [3, 3], "weights": {"scale": [1, 2, 3, 4]}}
    good = {
        "workload": {
            "params": {"n": 1},
            "layers": [
                {**conv, "input": {"file": np.ones((1, 3, 6, 6), np.int8), "zero_point": 1}},
                {"op": "attention", "lengths": [3, "$n"], "heads": 2, "hidden": 8},
            ],
        },
        "config": packsim.run("article", "tiny").to_dict()["resolved_config"],
    }
    odd = [None, True, -1, 0, 2, 2**63, 0.5, float("inf"), "", "$x", "\n", [], [[]], {}, {1: 2}]
    odd += [np.zeros(()), np.zeros((0,), np.int8), {"file": np.zeros((), np.int8)}, b"x", object()]
    before = packsim.run(**good).to_dict()
    choice, refused = random.Random(1).choice, 0
    for _ in range(1500):
        arguments = copy.deepcopy(good)
        container, key = choice(list(places_in(arguments[choice(list(good))])))
        container[key] = choice(odd)
        try:
            with warnings.catch_warnings(action="ignore"):
                assert packsim.run(**arguments).check == "passed"
        except packsim.InputError:
            refused += 1
    assert 1000 < refused < 1500
    assert packsim.run(**good).to_dict() == before
