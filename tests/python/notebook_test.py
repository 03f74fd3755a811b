"""The pages in a notebook's cell, as headless Chromium shows them."""

import html
import re
import shutil
import subprocess
from pathlib import Path

import packsim
import pytest

NAME = '"></iframe></script><b>x'
WORKLOAD = {"name": NAME, "layers": [{"name": NAME, "op": "softmax", "input": {"shape": [9, 99]}}]}
# The frame is of another origin, so it tells the notebook what it has drawn.
IN_FRAME = """<script>
  const inked = c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(b => b > 0);
  const tell = () => {
    const charts = [...document.querySelectorAll('canvas')].filter(inked).length;
    charts ? parent.postMessage(charts, '*') : setTimeout(tell, 50);
  };
  tell();
</script>"""
IN_NOTEBOOK = """<script>
  onmessage = event => document.title =
      `${event.data} charts, ${document.querySelectorAll('body > :not(script)').length} element`;
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
@pytest.mark.parametrize(
    "call",
    [
        lambda: packsim.run(WORKLOAD),
        lambda: packsim.compare(WORKLOAD, ["tiny", "pack2304"]),
        lambda: packsim.sweep(workloads=[WORKLOAD], vary={"engines": [1, 2]}),
    ],
    ids=["run", "compare", "sweep"],
)
def test_a_page_draws_its_charts_within_its_frame(call):
    cell = call()._repr_html_().replace('"></iframe>', html.escape(IN_FRAME) + '"></iframe>')
    Path("notebook.html").write_text(f"<meta charset=utf-8><body>{IN_NOTEBOOK}{cell}", "utf-8")
    browser = (
        "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
        "--disable-features=IsolateSandboxedIframes --virtual-time-budget=60000 "
        "--user-data-dir=profile --dump-dom"
    )
    shown = subprocess.run(
        [*browser.split(), Path("notebook.html").absolute().as_uri()],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert re.search(r"<title>[1-9]\d* charts, 1 element</title>", shown.stdout)


def test_a_count_has_no_page_and_shows_its_table():
    count = packsim.count("article")
    assert count._repr_html_() is None and "589,824" in repr(count)
