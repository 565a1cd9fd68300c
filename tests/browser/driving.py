"""A real server on loopback, and the gestures that tests and benchmarks make in a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

APP = Path(__file__).parents[2] / "app.py"
PATIENCE_MS = int(os.environ.get("EIGENLENS_TEST_PATIENCE_MS", 90_000))
expect.set_options(timeout=PATIENCE_MS)


def launch(playwright):
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("EIGENLENS_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, home, *flags, script=APP, **environment):
        self.home, self.script, self.flags, self.port = Path(home), script, flags, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {"EIGENLENS_HOME": str(home), **environment}
        self.log = self.home.with_suffix(".log")

    def __enter__(self):
        command = [sys.executable, "-m", "streamlit", "run", self.script, f"--server.port={self.port}"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--server.headless=true", *self.flags],
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        for _ in range(3000):
            assert self.process.poll() is None, self.log.read_text()
            with suppress(OSError), closing(HTTPConnection("127.0.0.1", self.port)) as connection:
                connection.request("GET", "/")
                connection.getresponse()
                return self
            time.sleep(0.02)
        self.process.kill()
        raise TimeoutError(self.log.read_text())

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    @property
    def printed_address(self):
        return re.findall(r"Eigenlens is at (\S+)", self.log.read_text())[-1]

    def restart(self):
        self.process.kill()
        self.process.wait()
        self.__enter__()


def upload(page, *paths):
    page.locator("input[type=file]").first.set_input_files(paths)


def go(page, title):
    if title in ("Projects", "Data", "Compare", "PCA", "NMF", "SNE"):
        page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    else:
        page.get_by_test_id("stTopNavSection").filter(
            has_text="Present" if title in ("Story", "Learn") else "More"
        ).click()
        page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title).click()
        page.keyboard.press("Escape")


def finished(page, *titles):
    """Wait until the page's panels are these, all final."""
    page.wait_for_function(
        """titles => {
            const panels = [...document.querySelectorAll(".el-panel")];
            return panels.length === titles.length && panels.every((panel, at) =>
                panel.dataset.state === "final" && panel.panel.pixels &&
                panel.dataset.title.includes(titles[at]));
        }""",
        arg=titles,
    )


def slide(page, slider, notches):
    handle = page.get_by_role("slider").nth(slider)
    handle.focus()
    for _ in range(abs(notches)):
        page.keyboard.press("ArrowRight" if notches > 0 else "ArrowLeft")


def trace(page, panel, corners):
    """Press, and move through corners given as shares of the panel's width and height. Does not release."""
    box = page.locator(".el-panel canvas").nth(panel).bounding_box()
    first, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    page.mouse.move(*first)
    page.mouse.down()
    for corner in rest:
        page.mouse.move(*corner, steps=3)


LEFT_HALF = [(0.01, 0.1), (0.5, 0.1), (0.5, 0.99), (0.01, 0.99), (0.01, 0.14)]


def lasso(page, panel, corners=LEFT_HALF):
    trace(page, panel, corners)
    page.mouse.up()


def read(page, panel, expression):
    return page.locator(".el-panel").nth(panel).evaluate(f"({{ panel }}) => {expression}")


def points(page, panel):
    return np.reshape(read(page, panel, "[...panel.points]"), (-1, 2))


def coloured_rows(page, panel):
    """For each row, whether its point on the canvas has colour, not the grey of the unselected."""
    return np.array(
        read(
            page,
            panel,
            """Array.from({ length: panel.pixels.length / 2 }, (_, row) => {
                const at = [panel.pixels[2 * row], panel.pixels[2 * row + 1]].map(Math.floor);
                const { data } = panel.canvas.getContext("2d").getImageData(at[0] - 1, at[1] - 1, 3, 3);
                return data.some((red, cell) => cell % 4 === 0 && Math.abs(red - data[cell + 2]) > 60);
            })""",
        )
    )


def share(page):
    """Make a link to the current view, and return its address."""
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Create a link").click()
    address = page.get_by_role("dialog").locator("code").filter(has_text="?s=").first.inner_text()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    return address


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value
