"""The RTL in the model's place."""

import json
import shutil

import packsim
import pytest


@pytest.mark.skipif(not shutil.which("verilator"), reason="Verilator is not installed")
def test_it_runs_again_and_again_as_under_the_command(command):
    expected = json.loads(command("run", "article", "-c", "tiny", "--rtl", "--json", "-").stdout)
    assert expected != packsim.run("article", "tiny").to_dict()
    for _ in range(3):
        assert packsim.run("article", "tiny", rtl=True).to_dict() == expected


def test_a_missing_verilator_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PACKSIM_CACHE", str(tmp_path))
    with pytest.raises(packsim.HostError, match="verilator"):
        packsim.run("article", "tiny", rtl=True)
