"""Random sequences of edits, undo, redo, reloads and restarts, beside a model kept in plain lists."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.projects import changes, states
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.projects.project import Data, Project, Step
from eigenlens.workspace.projects.tab import Tab, Visitor, open_address
from eigenlens.workspace.projects.view import View
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks.fitting import Source

ME = Visitor("me")
START = Project("Wine", Data(Source("example-wine")))
WORDS = some.text(min_size=1, max_size=5).map(str.strip).filter(bool) | some.just("$part")
ROWS = some.builds(
    lambda first, count: [str(row) for row in range(first, first + count)],
    some.integers(0, 9),
    some.sampled_from([1, 3, 900]),
)


def summary(project):
    data = project.data
    return {
        "name": project.name,
        "excluded": set(data.preparation.exclude_rows),
        "log": data.preparation.log,
        "groups": [(group.name, list(group.rows)) for group in data.groups],
        "steps": [
            (step.id, step.view.caption, set(step.data.preparation.exclude_rows)) for step in project.story
        ],
    }


class Work(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.library = Library(open_store(self.home))
        saved = self.library.create(ME.id, START, View())
        self.tabs = [Tab(self.library, ME, saved, View()) for _ in range(2)]
        self.done, self.undone, self.steps_made = [(None, summary(START))], [], 0

    @property
    def now(self):
        return self.done[-1][1]

    def edit(self, tab, change, **expected):
        """The tab may not have seen the other's changes."""
        self.tabs[tab].change(change)
        if self.now | expected != self.now:
            self.done.append((change.name, self.now | expected))
            self.undone = []

    @rule(tab=some.integers(0, 1), rows=ROWS)
    def exclude(self, tab, rows):
        self.edit(tab, changes.exclude(rows), excluded=self.now["excluded"] | set(rows))

    @rule(tab=some.integers(0, 1), rows=ROWS)
    def bring_back(self, tab, rows):
        self.edit(tab, changes.bring_back(rows), excluded=self.now["excluded"] - set(rows))

    @rule(tab=some.integers(0, 1), on=some.booleans())
    def take_logarithms(self, tab, on):
        self.edit(tab, changes.prepare("Logarithms", log=on), log=on)

    @rule(tab=some.integers(0, 1), name=WORDS)
    def rename(self, tab, name):
        self.edit(tab, changes.rename(name), name=name)

    @rule(tab=some.integers(0, 1), name=WORDS, rows=ROWS)
    def keep_group(self, tab, name, rows):
        groups = [each for each in self.now["groups"] if each != (name, rows)]
        self.edit(tab, changes.keep_groups("Keep", "mine", {name: rows}), groups=[*groups, (name, rows)])

    @rule(tab=some.integers(0, 1))
    def add_step(self, tab):
        self.tabs[tab].refresh()
        self.steps_made += 1
        step = Step(str(self.steps_made), View(), self.tabs[tab].project.data)
        for _ in range(2):
            others = [each for each in self.now["steps"] if each[0] != step.id]
            self.edit(tab, changes.add_step(step), steps=[*others, (step.id, "", self.now["excluded"])])

    @precondition(lambda self: self.now["steps"])
    @rule(
        tab=some.integers(0, 1),
        at=some.integers(0, 9),
        what=some.sampled_from(["remove", "first", "open"]) | WORDS,
    )
    def touch_step(self, tab, at, what):
        steps = self.now["steps"]
        chosen = steps[at % len(steps)]
        step, others = Step(chosen[0], View(), START.data), [each for each in steps if each != chosen]
        if what == "remove":
            self.edit(tab, changes.remove_step(step), steps=others)
        elif what == "first":
            self.edit(tab, changes.move_step(step, 0), steps=[chosen, *others])
        elif what == "open":
            self.tabs[tab].view = self.tabs[tab].view.opening(step.id, step.view)
        else:
            written = [(each[0], what, each[2]) if each == chosen else each for each in steps]
            self.edit(tab, changes.write_step(step, "caption", what), steps=written)

    @rule(tab=some.integers(0, 1), by=some.sampled_from([-1, -1, 1]))
    def undo_or_redo(self, tab, by):
        self.tabs[tab].refresh()
        self.tabs[tab].step_through(self.tabs[tab].saved, by)
        if by < 0 and len(self.done) > 1:
            self.undone.append(self.done.pop())
        elif by > 0 and self.undone:
            self.done.append(self.undone.pop())

    @rule(tab=some.integers(0, 1))
    def reload(self, tab):
        self.tabs[tab] = open_address(self.library, ME, self.tabs[tab].address())

    @rule(index=some.sampled_from(["kept", "lost", "damaged"]))
    def restart(self, index):
        addresses = [tab.address() for tab in self.tabs]
        if index == "lost":
            (self.home / "index.sqlite").unlink()
        elif index == "damaged":
            (self.home / "index.sqlite").write_bytes(b"not a database" * 99)
        states.read_state.cache_clear()
        states.read_data.cache_clear()
        self.library = Library(open_store(self.home))
        upkeep.clear_litter(self.library.store)
        self.tabs = [open_address(self.library, ME, address) for address in addresses]

    @invariant()
    def nothing_is_lost(self):
        (saved,) = self.library.of(ME.id)
        assert summary(saved.project) == self.now
        assert (saved.to_undo, saved.to_redo) == (
            self.done[-1][0],
            self.undone[-1][0] if self.undone else None,
        )

    def teardown(self):
        shutil.rmtree(self.home)


TestWork = Work.TestCase
TestWork.settings = settings(
    max_examples=25, stateful_step_count=40, deadline=None, derandomize=True, database=None
)


def test_changes_made_at_the_same_moment_are_all_kept(tmp_path):
    project = Library(open_store(tmp_path)).create(ME.id, START, View()).id
    libraries = [Library(open_store(tmp_path)) for _ in range(2)]
    with ThreadPoolExecutor(4) as threads:
        list(
            threads.map(lambda row: libraries[row % 2].apply(project, changes.exclude([str(row)])), range(24))
        )
    assert len(libraries[0].load(project).project.data.preparation.exclude_rows) == 24


def test_a_small_change_does_not_store_a_large_group_again(tmp_path):
    library = Library(open_store(tmp_path))
    project = library.create(ME.id, START, View()).id

    def size_after(change):
        library.apply(project, change)
        return sum(path.stat().st_size for path in library.folder(project).rglob("*.json"))

    large = size_after(changes.keep_groups("Keep", "mine", {"all": map(str, range(50_000))}))
    step = Step("one", View(), library.load(project).project.data)
    size_after(changes.add_step(step))
    assert size_after(changes.prepare("Logarithms", log=True)) < 1.05 * large
