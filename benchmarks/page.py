"""From a person's action to the redrawn picture, in Chromium, beside a plain Streamlit script."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import data
from tests.browser.driving import LEFT_HALF, Server, launch, slide, trace, upload

PLAIN = Path(__file__).with_name("plain_app.py")
STOPWATCH = """() => {
    let start = (window.seconds = null);
    for (const name of ["keydown", "change", "pointerup"]) {
        addEventListener(name, (event) => (start ??= event.timeStamp), { capture: true, once: true });
    }
    const stop = () => (window.seconds = (performance.now() - start) / 1000);
    const look = () => (start && (DONE) ? setTimeout(stop) : requestAnimationFrame(look));
    look();
}"""
FINAL = "document.querySelectorAll('.el-panel[data-state=final]').length === 3"


def timed(page: Page, action: Callable[[], object], done: str, rest: float = 3) -> float:
    """Seconds from the action's first event to the frame after `done` holds, both taken inside the page.

    `rest` is the pause before the action, as when a person looks at the last picture.
    """
    page.wait_for_timeout(1000 * rest)
    page.evaluate(STOPWATCH.replace("DONE", done))
    action()
    page.wait_for_function("window.seconds", polling=200)
    return page.evaluate("window.seconds")


def opened(browser: Browser, server: Server) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(900_000)
    page.goto(server.url)
    page.locator("input[type=file]").first.wait_for(state="attached")
    return page


def csv(folder: Path, rows: int) -> Path:
    table = pd.DataFrame(data.fashion_components()[-rows:]).add_prefix("x")
    table["kind"] = "kind " + pd.qcut(table["x0"], 10, labels=False).astype(str)
    table.to_csv(folder / f"{rows}.csv", index=False, float_format="%.4f")
    return folder / f"{rows}.csv"


def actions(page: Page, folder: Path, plain: bool) -> dict[str, float]:
    def shown(pca: int, perplexity: int, state: str = "[data-state=final]") -> str:
        if plain:
            titles = "[...document.querySelectorAll('.gtitle')].map(title => title.textContent).join()"
            return f"{titles} === 'PCA at {pca}.,NMF at 5.,t-SNE at {perplexity}.'"
        titles = (f"PCA, rank {pca}", "NMF, rank 5", f"t-SNE, perplexity {perplexity}")
        return " && ".join(f"document.querySelector('[data-title=\"{title}\"]{state}')" for title in titles)

    moving = shown(5, 15, ":not([data-state=waiting])")
    times = {
        "Upload 10,000 x 50 until three panels are final": timed(
            page, partial(upload, page, folder / "10000.csv"), shown(5, 30), 5
        ),
        "Move perplexity three notches: first picture": timed(page, partial(slide, page, 2, -3), moving),
    }
    page.goto(page.url.split("compare")[0])
    upload(page, folder / "20000.csv")
    page.wait_for_function(shown(5, 30))
    for name, key, ranks in (
        ("Move PCA's rank one notch", "ArrowRight", (6, 7, 8, 9, 10)),
        ("Move PCA's rank five notches", "PageUp", (15, 20, 25, 30, 35)),
        ("Go back to an earlier rank", "PageDown", (30, 25, 20, 15, 10)),
    ):
        page.get_by_role("slider").first.focus()
        moves = [timed(page, partial(page.keyboard.press, key), shown(rank, 30)) for rank in ranks]
        times[f"{name}, 20,000 rows"] = median(moves)
    return times


def lasso_without_the_server(page: Page, folder: Path) -> None:
    upload(page, folder / "70000.csv")
    page.wait_for_function(FINAL)
    page.wait_for_timeout(3000)
    trace(page, 0, LEFT_HALF)
    page.context.set_offline(True)
    mirrored = "!document.querySelector('.el-panel[data-selected=\"0\"]')"
    seconds = timed(page, page.mouse.up, mirrored, 0.2)
    count = int(page.locator(".el-panel").last.get_attribute("data-selected") or 0)
    print(f"\nLasso {count:,} of 70,000 points, with the network off: mirrored in {seconds:.2f} s.")


def cold_starts(browser: Browser, folder: Path) -> None:
    for run in ("First run after install", "A later run"):
        start = time.perf_counter()
        with Server(folder / run.replace(" ", ""), NUMBA_CACHE_DIR=str(folder / "kernels")) as server:
            page = opened(browser, server)
            first_page = time.perf_counter() - start
            example = timed(page, page.get_by_role("button", name="Wine").click, FINAL, 0)
            print(
                f"- {run}: first page after {first_page:.1f} s; "
                f"an example clicked at once takes {example:.1f} s."
            )
            page.wait_for_timeout(15_000 * run.startswith("First"))
            page.close()


def pages() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch(playwright)
        for rows in (10_000, 20_000, 70_000):
            csv(folder, rows)
        with Server(folder / "ours") as server:
            ours = actions(page := opened(browser, server), folder, plain=False)
            page.close()
        with Server(folder / "plain", "--server.address=127.0.0.1", script=PLAIN) as server:
            plain = actions(page := opened(browser, server), folder, plain=True)
            page.close()
        print("| Action | Eigenlens, s | Plain script, s | Ratio |\n| --- | --- | --- | --- |")
        for action, seconds in ours.items():
            print(
                f"| {action} | {seconds:.2f} | {plain[action]:.2f} | "
                f"{np.divide(plain[action], seconds):.1f} |"
            )
        with Server(folder / "lasso") as server:
            lasso_without_the_server(page := opened(browser, server), folder)
            page.close()
        cold_starts(browser, folder)
