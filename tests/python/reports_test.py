"""`run`, `count` and `compare` give what their commands give."""

import json
import pickle
from pathlib import Path

import numpy as np
import packsim
import pytest

NET = {
    "name": "net",
    "params": {"batch": 1},
    "layers": [
        {"op": "conv", "input": {"shape": ["$batch", 8, 12, 12]}, "filters": 16, "kernel": 3},
        {"name": "pool", "op": "maxpool", "kernel": 2},
    ],
}


@pytest.mark.parametrize(
    ("workload", "keywords", "flags"),
    [
        ("resnet50", {}, ""),
        ("article", {"config": "tiny", "mode": "no_check"}, "-c tiny --no-check"),
        (
            "article",
            {"mode": "timing_only", "what_if": True, "exact": True},
            "--timing-only --what-if --exact",
        ),
        (
            "article",
            {
                "set": {"engines": 2, "engine.array": (4, 4), "dram": {"model": "hbm2"}},
                "params": {"batch": np.int64(3)},
            },
            "--set engines=2 --set engine.array=[4,4] --set dram.model=hbm2 --param batch=3",
        ),
        (
            "encoder",
            {"params": {"lengths": np.array([9, 4]), "batch": 2}},
            "--param lengths=[9,4] --param batch=2",
        ),
        ("resnet18", {"layers": ["conv1", "fc"]}, "--layers conv1,fc"),
    ],
)
def test_a_run_equals_the_commands(command, workload, keywords, flags):
    result = packsim.run(workload, **keywords)
    assert result.to_dict() == json.loads(
        command("run", workload, *flags.split(), "--json", "-").stdout
    )
    assert result.check == ("skipped" if "mode" in keywords else "passed")


@pytest.mark.parametrize(
    ("call", "words", "endings"),
    [
        (lambda: packsim.run("article"), "run article", "json csv html"),
        (lambda: packsim.count("article"), "count article", "json csv"),
        (
            lambda: packsim.compare("article", ["tiny", "matrix48"]),
            "compare article -c tiny -c matrix48",
            "json csv html",
        ),
    ],
)
def test_the_table_and_each_file_equal_the_commands(command, call, words, endings):
    for report in (call(), pickle.loads(pickle.dumps(call()))):
        assert f"{report}\n" == command(*words.split()).stdout
        for ending in endings.split():
            report.save(f"ours.{ending}")
            command(*words.split(), f"--{ending}", f"theirs.{ending}")
            assert Path(f"ours.{ending}").read_bytes() == Path(f"theirs.{ending}").read_bytes()


def test_a_dict_runs_as_its_file_does():
    config = {"name": "mine", "base": "tiny", "engine": {"lanes": 3}, "clock_mhz": 500.0}
    Path("net.yaml").write_text(json.dumps(NET))
    Path("mine.yaml").write_text(json.dumps(config))
    from_files = packsim.run(Path("net.yaml"), Path("mine.yaml"), params={"batch": 2})
    assert packsim.run(NET, config, params={"batch": 2}).to_dict() == from_files.to_dict()
    assert from_files.total["macs"] == 2 * 16 * 10 * 10 * 8 * 3 * 3


def test_a_reported_config_runs_again():
    first = packsim.run(NET, "tiny", set={"engines": 2, "dram.model": "hbm2"})
    assert packsim.run(NET, first.to_dict()["resolved_config"]).total == first.total


def test_a_frame_has_a_row_for_each_layer():
    result = packsim.run(NET, "tiny")
    frame = result.to_frame()
    assert list(frame["name"]) == ["conv0", "pool"]
    assert frame["cycles"].sum() == result.total["cycles"]
    assert frame["breakdown.compute"].sum() == result.total["breakdown"]["compute"]
    assert packsim.count(NET).to_frame()["macs"].sum() == result.total["macs"]


def test_a_comparison_has_each_configs_own_run():
    comparison = packsim.compare(NET, ["tiny", {"name": "two", "base": "tiny", "engines": 2}])
    assert comparison.runs["two"]["total"] == packsim.run(NET, "tiny", set={"engines": 2}).total
    assert len(comparison.to_frame()) == 2


def test_changing_a_dict_changes_no_result():
    result = packsim.run(NET, "tiny")
    result.to_dict()["total"]["cycles"] = 0
    assert result.to_dict()["total"]["cycles"] == result.total["cycles"] > 0


def test_a_file_that_cannot_be_written_leaves_nothing():
    result = packsim.run(NET, "tiny")
    Path("taken.json").mkdir()
    for name in ("taken.json", "missing/report.json"):
        with pytest.raises(packsim.HostError, match=f"cannot write {name}"):
            result.save(name)
    with pytest.raises(packsim.InputError, match="must end in .json or .csv or .html"):
        result.save("report.txt")
    assert [path.name for path in Path().iterdir()] == ["taken.json"]


def test_the_commands_notes_are_warnings_at_the_callers_line(command):
    with pytest.warns(packsim.PacksimWarning) as caught:
        packsim.run(NET, "tiny", set={"clock_mhz": 5000})
    assert [warning.filename for warning in caught] == [__file__]
    told = command("run", "article", "-c", "tiny", "--set", "clock_mhz=5000").stderr
    assert str(caught[0].message).splitlines()[0] in told


def test_progress_rises_to_the_end_and_the_bar_leaves_no_trace(capsys):
    shares = []
    packsim.run("resnet50", params={"batch": 4}, progress=lambda _what, share: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] == 0 and shares[-1] == 1 and any(0 < share < 1 for share in shares)
    assert capsys.readouterr() == ("", "")
    packsim.run("article", progress=True)
    drawn = capsys.readouterr().err
    assert "0%" in drawn and drawn.endswith(" \r") and "\n" not in drawn
