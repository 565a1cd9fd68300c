"""Every feature through Python, the command line and the page, on made-up tables of three sizes.

Each figure is one run with nothing cached but what the steps before it left, as a person would meet it.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

import eigenlens as el
from benchmarks.page import opened
from eigenlens.methods import METHODS
from tests.browser.driving import Server, downloaded, finished, go, lasso, launch, upload

VERDICT = re.compile("It is real|not a real group|to tell:")
SIZES = (1_000, 10_000, 100_000)
Steps = Iterator[tuple[str, Callable[[], object]]]


def write_table(path: Path, rows: int) -> None:
    """Eight groups in a curved space of six dimensions, seen through 50 noisy columns."""
    rng = np.random.default_rng(rows)
    groups = rng.integers(8, size=rows)
    hidden = 2 * rng.standard_normal((8, 6))[groups] + rng.standard_normal((rows, 6))
    values = np.logaddexp(0, hidden @ rng.standard_normal((6, 50))) + rng.exponential(size=(rows, 50))
    table = pd.DataFrame(values).add_prefix("measure ").assign(kind=np.array(list("abcdefgh"))[groups])
    table.to_csv(path, index=False, float_format="%.4f")


def in_python(path: Path) -> Steps:
    yield "load", partial(el.load, path)
    data, results = el.load(path), {}
    for key in METHODS:
        yield f"fit {key}", lambda key=key: results.update({key: el.fit(data, key, progress=False)})
    yield "compare", partial(el.compare, [results[key] for key in ("pca", "nmf", "tsne")])
    for key in ("pca", "nmf", "vq", "fa"):
        yield f"suggest_rank {key}", partial(el.suggest_rank, data, key)
    for key in ("pca", "nmf", "tsne"):
        yield f"odd_rows {key}", partial(el.odd_rows, results[key])
        yield f"place 1,000 rows {key}", partial(el.place, results[key], path.with_stem("1000"))


def as_commands(path: Path) -> Steps:
    def run(*words: object) -> None:
        command = [Path(sys.executable).with_name("eigenlens"), *words]
        environment = os.environ | {"EIGENLENS_HOME": str(path.with_suffix(".store"))}
        subprocess.run(list(map(str, command)), env=environment, capture_output=True, check=True)

    yield "--help", partial(run, "--help")
    yield "inspect", partial(run, "inspect", path)
    for key in ("pca", "nmf", "tsne"):
        yield f"fit {key}", partial(run, "fit", key, path)
    yield "fit pca --out", partial(run, "fit", "pca", path, "--out", path.with_suffix(".tables"))
    yield "compare --report", partial(run, "compare", path, "--report", path.with_suffix(".html"))
    yield "share", partial(run, "share", path)


def on_the_page(page: Page, path: Path) -> Steps:
    def until(text: str | re.Pattern[str], action: Callable[[], object] = lambda: None) -> None:
        action()
        page.get_by_text(text).first.wait_for()

    def press(name: str, role: str = "button") -> None:
        page.get_by_role(role, name=name).first.click()

    def fitted(title: str, panel: str) -> None:
        go(page, title)
        finished(page, panel)

    yield "Upload, until three panels", lambda: (upload(page, path), finished(page, "PCA", "NMF", "t-SNE"))
    yield "Then the quality table", lambda: page.locator(".el-quality tr").nth(3).wait_for()
    yield "Describe a lasso", partial(until, "These rows are", partial(lasso, page, 0))
    yield "Is this group real?", partial(until, VERDICT, page.get_by_text("Is this group real?").click)
    press("Keep as a label")
    page.get_by_label("Name of this group").fill("mine")
    yield (
        "Keep it as a label",
        partial(until, "Undo: Keep", page.get_by_role("button", name="Keep", exact=True).click),
    )
    page.keyboard.press("Escape")
    yield "Undo", partial(until, "Redo: Keep", partial(press, "Undo"))
    yield "Reload", lambda: (page.reload(), finished(page, "PCA", "NMF", "t-SNE"))
    press("Share")
    yield "Create a link", partial(until, "?s=", partial(press, "Create a link"))
    yield "Report", partial(downloaded, page, page.get_by_role("button", name="Download a report"))
    press("Export", "tab")
    for name in ("CSV", "Workbook", "Bundle"):
        yield name, partial(downloaded, page, page.get_by_role("button", name=name))
    press("Close")
    for question, answer in (
        ("How many?", "Use it"),
        ("What is that axis?", "accounts for"),
        ("Is it real?", "The data fall into"),
        ("Which rows are odd?", "is the oddest"),
    ):
        yield question, partial(until, answer, partial(press, question, "radio"))
    press("Which rows are odd?", "radio")
    yield "Components", partial(until, "Error against rank", partial(press, "Components", "radio"))
    titles = {"tsne": "SNE", "vq": "Vector quantisation"}
    for key in [key for key in METHODS if key != "sne"]:
        title = METHODS[key].title
        yield f"Open {title}", partial(fitted, titles.get(key, title), title)


def _seconds(steps: Steps) -> dict[str, float]:
    times = {}
    for name, step in steps:
        start = time.perf_counter()
        step()
        times[name] = time.perf_counter() - start
    return times


def _print(title: str, runs: list[dict[str, float]]) -> None:
    print(f"| {title} | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |\n|{' --- |' * (len(SIZES) + 1)}")
    for name in runs[0]:
        print(f"| {name} | {' | '.join(f'{run[name]:.2f}' for run in runs)} |")
    print(flush=True)


def features() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{rows}.csv") for rows in SIZES]
        for path, rows in zip(paths, SIZES, strict=True):
            write_table(path, rows)
        _seconds(in_python(paths[0]))  # imports and compiling
        _print("Python", [_seconds(in_python(path)) for path in paths])
        _print("Command", [_seconds(as_commands(path)) for path in paths])
        with sync_playwright() as playwright, Server(Path(folder, "home")) as server:
            browser, runs = launch(playwright), []
            for path in paths:
                page = opened(browser, server)
                page.wait_for_timeout(5000)
                runs.append(_seconds(on_the_page(page, path)))
                page.close()
            _print("Page", runs)
