"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_wine

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLES = {
    name: code
    for name, path in PAGES.items()
    for code in re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.S)
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the examples name."""
    folder, rng = tmp_path_factory.mktemp("examples"), np.random.default_rng(0)
    wine = load_wine(as_frame=True).data.set_axis([f"w{row}" for row in range(178)]).rename_axis("id")
    survey = wine.assign(wave=np.resize([1, 2], 178), region=np.resize(["north", "south", "east"], 178))
    for name, table in {
        "samples": wine,
        "next_month": wine[:5],
        "expression": wine.T,
        "survey": survey,
        "next_wave": survey[:5],
    }.items():
        table.to_csv(folder / f"{name}.csv")
    survey[["region"]].to_excel(folder / "samples.xlsx")
    pd.DataFrame(rng.integers(256, size=(9, 784))).add_prefix("pixel").to_csv(
        folder / "pixels.csv", index=False
    )
    (folder / "faces").mkdir()
    for number in range(3):
        Image.fromarray(rng.integers(256, size=(80, 70), dtype=np.uint8)).save(
            folder / "faces" / f"{number}.png"
        )
    shutil.make_archive(folder / "faces", "zip", folder / "faces")
    return folder


@pytest.mark.parametrize("page", EXAMPLES)
def test_an_example_runs(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    exec(EXAMPLES[page], names := {})
    assert set(names) > {"el", "__builtins__"}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_pages_and_headings(page):
    for target, heading in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", PAGES[page].read_text("utf-8")):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)$", path.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
