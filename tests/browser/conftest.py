import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import PATIENCE_MS, Server, launch


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "home") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new visitor.

    Script errors, outside requests and logged tracebacks fail the test.
    """
    contexts, faults, logged = [], [], len(server.log.read_text())

    def open_page(url=server.url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        local = ("http://127.0.0.1:", "data:", "blob:", "file:")
        page.on(
            "request",
            lambda sent: (
                (sent.url.startswith(local) and "missing" not in sent.url) or faults.append(sent.url)
            ),
        )
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def page(visit):
    return visit()


@pytest.fixture
def table(tmp_path):
    """Writes a CSV of two far groups. Labels alternate, so a row's place says nothing of its colour."""

    def write(rows=120, name="samples.csv"):
        rng = np.random.default_rng(rows)
        far = rng.random(rows) < 0.5
        values = rng.random((rows, 8)) + 3 * np.where(far[:, None], np.arange(8) < 4, np.arange(8) >= 4)
        frame = pd.DataFrame(values.round(4)).add_prefix("measure ")
        frame.insert(0, "batch", np.resize(["north", "south", "west"], rows))
        frame.insert(0, "id", [f"{'far' if is_far else 'near'}-{row}" for row, is_far in enumerate(far)])
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write
