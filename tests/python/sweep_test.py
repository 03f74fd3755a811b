"""Sweeps, from Python's values."""

import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
import packsim
import pytest

SPACE = {
    "workloads": ["article"],
    "config": "tiny",
    "vary": {"engines": [0, 1, 2], "engine.array": [[2, 2], [4, 4]], "dram.model": ["hbm2"]},
}


def test_it_writes_the_commands_results_and_each_goes_on_from_the_other(command):
    Path("space.yaml").write_text(json.dumps(SPACE))
    ours = packsim.sweep("space.yaml", "ours", check_front=True)
    theirs = command("sweep", "space.yaml", "-o", "theirs", "--check-front")
    assert f"{ours}\n" == theirs.stdout
    assert Path("ours/results.csv").read_bytes() == Path("theirs/results.csv").read_bytes()
    assert ours.simulations > 0
    assert packsim.sweep(SPACE, "theirs").simulations == 0
    assert command("sweep", "space.yaml", "-o", "ours").stderr.startswith("0 simulations")
    assert ours.front and all(row["check"] == "passed" for row in ours.front)


def test_each_row_equals_the_run_that_its_set_describes():
    sweep = packsim.sweep(**SPACE)
    assert [row["engines"] for row in sweep.rows] == [0, 0, 1, 1, 2, 2]
    for row in sweep.rows[:2]:
        assert row["status"].startswith("illegal") and row["cycles"] is None
    for row in sweep.rows[2:]:
        total = packsim.run("article", "tiny", set=row["set"]).total
        assert (row["cycles"], row["macs"]) == (total["cycles"], total["macs"])
    assert sweep.to_frame()["cycles"].min() == min(row["cycles"] for row in sweep.front)
    assert pickle.loads(pickle.dumps(sweep)).to_dict() == sweep.to_dict() == {"rows": sweep.rows}


def test_a_row_has_the_parameters_that_its_workload_takes():
    plain = {"name": "plain", "layers": [{"op": "softmax", "input": {"shape": [4, 9]}}]}
    rows = packsim.sweep(workloads=["article", plain], vary={"params.batch": [3]}).rows
    assert [row["params"] for row in rows] == [{"batch": "3"}, {}, {}]
    assert packsim.run("article", params=rows[0]["params"]).total["cycles"] == rows[0]["cycles"]


@pytest.mark.filterwarnings("ignore:.*these scales were guessed")
def test_workloads_and_the_config_may_be_dicts_with_arrays_and_paths():
    np.save("x.npy", np.ones((40, 8), np.int8))
    layer = {"op": "linear", "features": 5, "weights": {"file": np.ones((5, 8), np.int8)}}
    workload = {"name": "a/b", "layers": [{**layer, "input": {"file": "x.npy"}}]}
    config = {"base": "tiny", "engine": {"lanes": 3}}
    sweep = packsim.sweep(
        workloads=[workload, "article"], config=config, vary={"engines": range(1, 3)}
    )
    assert [row["workload"] for row in sweep.rows[::2]] == ["a/b", "article", "all"]
    assert (
        sweep.rows[1]["cycles"] == packsim.run(workload, config, set={"engines": 2}).total["cycles"]
    )
    assert {row["workload"] for row in sweep.front} == {"all"}


def test_a_temporary_folder_goes_with_its_results(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    sweep = packsim.sweep(**SPACE)
    assert list(Path().iterdir())
    del sweep
    assert not list(Path().iterdir())


def test_an_empty_front_says_why():
    with pytest.warns(packsim.PacksimWarning, match="no point .* the first is over the limit"):
        assert (
            packsim.sweep(workloads=["article"], vary={"engines": [1]}, limits={"cycles": 9}).front
            == []
        )


def test_a_wrong_space_is_refused_with_its_place():
    with pytest.raises(packsim.InputError, match=r"sweep\['vary'\].*did you mean 'engine.lanes'"):
        packsim.sweep(workloads=["article"], vary={"engine.lane": [1]}, folder="out")
    assert not Path("out").exists()
