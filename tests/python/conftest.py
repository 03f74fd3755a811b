"""Every test runs in a folder of its own, and can hold the package against its command."""

import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    # The space and the quote are there to trip whatever mishandles a path.
    folder = tmp_path / "it's here"
    folder.mkdir()
    monkeypatch.chdir(folder)


def _python(*arguments):
    return subprocess.run(
        [sys.executable, "-B", *arguments], capture_output=True, text=True, timeout=600
    )


@pytest.fixture
def command():
    return lambda *arguments: _python("-m", "packsim", *arguments)


@pytest.fixture
def script():
    """Runs code in an interpreter of its own, which must end well and in silence."""

    def run(code):
        ended = _python("-c", textwrap.dedent(code))
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout

    return run
