"""The code of the tutorial and of the manual runs, and the tutorial prints what it shows."""

import contextlib
import io
import re
from pathlib import Path

import matplotlib
import pytest

DOCS = Path(__file__).parents[2] / "docs"
# A block of code, and the block of its output if one follows.
BLOCK = re.compile(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", ["tutorial.md", "python.md"])
def test_a_page(page):
    matplotlib.use("agg")
    text, names = (DOCS / page).read_text(), {}
    blocks = BLOCK.findall(text)
    assert blocks
    for code, shown in blocks:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        assert printed.getvalue().split() == shown.split(), printed.getvalue()
    for picture in re.findall(r"\]\((\w+\.png)\)", text):
        assert Path(picture).exists() and (DOCS / picture).exists()
