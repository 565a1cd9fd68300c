"""The dashboard under Streamlit's AppTest, with real workers and no browser."""

import html
import json
import re
import secrets
import time

import numpy as np
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from eigenlens.workspace.selection import pack
from pages.parts.shell import MENU
from pages.server.access import VISITOR_COOKIE
from pages.server.feeds import feed_at
from pages.server.lifespan import workspace

PATHS = {
    key: module.__name__.rpartition(".")[2] for group in MENU.values() for key, (_, module) in group.items()
}
PATIENCE = 120


def _script():
    from pages.parts.shell import main

    main()


def fetch(address, **query):
    """What the server answers at a feed's address, or None for a refusal."""
    feed = feed_at(address.rpartition("/")[2])
    return feed and (feed.content if isinstance(feed.content, bytes) else feed.content(query))


class Window:
    """One browser tab. Each action returns once the page has all that it waits for."""

    def __init__(self, visitor=None, page="projects", **query):
        self.visitor = visitor or secrets.token_hex(16)
        self.app = AppTest.from_function(_script, default_timeout=PATIENCE)
        self.app.query_params.update(query)
        self.page = page
        self.run()

    @property
    def session(self):
        return self.app.session_state.session

    @property
    def project(self):
        return self.session.tab.project

    @property
    def address(self):
        return {name: "".join(value) for name, value in self.app.query_params.items()}

    def run(self):
        deadline = time.monotonic() + PATIENCE
        while True:
            self._run_once()
            requests, runner = self.session.requests, workspace().runner
            awaited = [task for task in requests.needed if not runner.failure(task)]
            if not awaited:
                return self
            while not runner.wait(awaited, 1):
                runner.hear(requests.viewer)
                assert time.monotonic() < deadline

    def _run_once(self):
        real = ContextProxy.cookies
        ContextProxy.cookies = {VISITOR_COOKIE: self.visitor}
        try:
            if self.page:
                self.app._page_hash, self.page = calc_hash(PATHS[self.page]), None
            self.app.run()
        finally:
            ContextProxy.cookies = real
        assert not self.app.exception

    def go(self, page):
        self.page, self.session.sharing = page, False
        return self.run()

    def reloaded(self, page=None):
        return Window(self.visitor, page or self.session.view.page, **self.address)

    def widget(self, label, at=0):
        kinds = (
            "button",
            "toggle",
            "text_input",
            "text_area",
            "selectbox",
            "multiselect",
            "slider",
            "button_group",
        )
        found = [
            each for kind in kinds for each in self.app.get(kind) if _plain(each.label).startswith(label)
        ]
        assert found, f"No {label!r} in: {self.text}"
        return found[at]

    def has(self, label):
        return any(_plain(each.label).startswith(label) for each in self.app.button)

    def click(self, label, at=0):
        assert not self.widget(label, at).disabled
        self.widget(label, at).click()
        return self.run()

    def set(self, label, value, at=0):
        self.widget(label, at).set_value(value)
        return self.run()

    def upload(self, label, name, content):
        (picker,) = [each for each in self.app.file_uploader if each.label == label]
        picker.upload(name, content.encode() if isinstance(content, str) else content)
        return self.run()

    def select(self, rows):
        """As a lasso would, by positions in the data set."""
        self.session.update(selection=pack(np.isin(np.arange(max(rows) + 1), rows)))
        return self.run()

    def keep(self, rows, name):
        self.select(rows).widget("Name of this group").set_value(name)
        return self.click("Keep")

    def add_step(self, title=""):
        self.click("Share").widget("Title").set_value(title)
        self.click("Add this view")
        self.session.sharing = False
        return self.run()

    def make_link(self):
        """Of the story on its page, and elsewhere of the view. Returns the token."""
        if self.has("Share"):
            self.click("Share")
        if self.has("Create a link"):
            self.click("Create a link")
        return re.search(r"s=(\w+)", self.app.code[0].value)[1]

    def elements(self, kind):
        found = [json.loads(each.proto.json) for each in self.app.get("bidi_component")]
        return [each for each in found if each["kind"] == kind]

    def points(self, panel=0):
        return np.frombuffer(fetch(self.elements("panel")[panel]["points"]), "<f4").reshape(-1, 2)

    @property
    def ids(self):
        return json.loads(fetch(self.elements("legend")[0]["rows"]["ids"]))

    @property
    def legend(self):
        groups = self.elements("legend")[0]["colours"]["groups"]
        return {group["name"]: group["count"] for group in groups if group["count"]}

    def file_address(self, label):
        (button,) = [each for each in self.elements("download") if each["label"] == label]
        return button["url"]

    def download(self, label):
        """Waits for what is computed only in idle time, too."""
        deadline = time.monotonic() + PATIENCE
        while not self.file_address(label):
            assert time.monotonic() < deadline
            workspace().runner.wait(self.session.requests.watched, 0.5)
            self.run()
        return fetch(self.file_address(label))

    @property
    def errors(self):
        return " ".join(_plain(each.value) for each in self.app.error)

    @property
    def text(self):
        markup = " ".join(each.proto.body for each in self.app.get("html"))
        words = [
            each.value
            for kind in ("markdown", "caption", "info", "error", "subheader")
            for each in self.app.get(kind)
        ]
        return " ".join([html.unescape(re.sub("<[^>]*>", " ", markup)), *map(_plain, words)])


def _plain(markdown):
    return re.sub(r"\\(.)", r"\1", markdown)
