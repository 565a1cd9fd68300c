import numpy as np
import pytest
from sklearn.datasets import load_wine

import eigenlens as el
from eigenlens.commands.storing import stored_data
from eigenlens.data.preparation import Preparation
from eigenlens.methods.settings import MOST_RANK, Shape
from eigenlens.workspace.projects import changes
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.projects.project import Data, Project
from eigenlens.workspace.projects.tab import Tab, Visitor, open_address
from eigenlens.workspace.projects.view import Panel, View
from eigenlens.workspace.selection import pack, unpack
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import Source
from tests.workspace.conftest import computed

WINE = Data(Source("example-wine"))


def test_a_view_outlives_its_server(cache):
    chosen = np.arange(178) % 5 == 0
    data = Data(WINE.source, Preparation(keep_labels={"cultivar": ["cultivar 1"]}, missing_codes=[99]))
    panels = (
        Panel("tsne", {"perplexity": 10, "metric": "cosine"}, 3, None, (0.5, 1, 2, 3)),
        Panel("pca", axes=(2, 0)),
    )
    library, me = Library(cache.store), Visitor("me")
    tab = Tab(
        library,
        me,
        library.create("me", Project("Wine", data), View()),
        View(panels=panels, selection=pack(chosen)),
    )
    again = open_address(Library(Store(cache.store.home)), me, tab.address())
    assert again.view == tab.view and again.view.panels == panels
    assert unpack(again.view.selection, 178).tolist() == chosen.tolist()
    assert computed(cache, again.data, again.view).context.prepared.values.shape == (59, 13)


def test_a_selection_never_selects_other_rows_after_undo(cache):
    library = Library(cache.store)
    tab = Tab(library, Visitor("me"), library.create("me", Project("Wine", WINE), View()), View())
    tab.change(changes.of_data("Other data", lambda data: Data(Source("example-digits"))))
    tab.view = View(selection=pack(np.arange(9) > 3)).with_panel(0, zoom=(0, 1, 0, 1))
    assert tab.view.selection and tab.view.panels[0].zoom
    tab.step_through(tab.saved, -1)
    assert not tab.view.selection and not tab.view.panels[0].zoom


def test_remembered_settings_are_brought_within_smaller_data():
    def job(params, rows):
        return Panel("tsne", params).job(WINE.prepare, Shape(rows, 4))

    assert job({"perplexity": 50}, 20).params["perplexity"] == 6
    assert job({"perplexity": 30}, 500).key == job({}, 500).key


def test_an_advised_rank_past_the_sliders_end_is_the_rank_that_is_fitted():
    def rank(asked, columns=5000):
        return Panel("pca", {"rank": asked}).job(WINE.prepare, Shape(400, columns)).params["rank"]

    assert [rank(50), rank(99), rank(10**6), rank(99, 13)] == [50, 99, MOST_RANK, 13]


def test_settings_from_outside_cannot_raise_the_cost_past_the_sliders():
    job = Panel("tsne", {"steps": 10**9, "perplexity": 10**9}).job(WINE.prepare, Shape(39, 4))
    assert (job.params["steps"], job.params["perplexity"]) == (3000, 12)


def test_a_name_follows_its_component_to_another_rank_and_no_other_method():
    rng = np.random.default_rng(0)
    parts = np.kron(np.eye(4), np.ones(5))
    X = rng.exponential(size=(200, 4)) * [1, 2, 3, 4] @ parts + 0.01 * rng.random((200, 20))
    four, three = (el.fit(X, "nmf", rank=rank) for rank in (4, 3))
    data = changes.name_component(four, 1, "second").edit(Project("", WINE)).data
    (key,) = data.named(three).names
    assert three.basis[three.axis_keys.index(key)].argmax() // 5 == four.basis[1].argmax() // 5
    assert not data.named(el.fit(X, "pca", rank=4)).names
    assert not changes.name_component(four, 1, "").edit(Project("", data)).data.names


def test_a_later_group_takes_a_row_from_an_earlier():
    project = Project("", WINE)
    for name, rows in (("a", ["0", "1"]), ("b", ["1", "2", "no such row"])):
        project = changes.keep_groups("Keep", "mine", {name: rows}).edit(project)
    column = project.data.labelled(el.load(load_wine().data)).annotations["mine"]
    assert column.dropna().to_dict() == {"0": "a", "1": "b", "2": "b"}


def test_changing_one_role_keeps_the_columns_that_a_command_left_out(cache, data, tmp_path):
    data, _ = stored_data(cache, [tmp_path / "it's.csv"], drop_columns=("b",))
    dataset = cache.get(data.source.key)
    assert data.role(dataset, "b") == "ignored"
    labelled = data.with_role(dataset, "d", "label")
    assert labelled.preparation.drop_columns == ("b", "d")
    assert labelled.with_role(dataset, "b", "feature").preparation.drop_columns == ("d",)
    assert labelled.with_role(dataset, "d", None) == data


def test_a_command_refuses_a_choice_that_names_nothing_even_the_second_time(cache, data, tmp_path):
    for _ in range(2):
        with pytest.raises(el.InputError, match="nobody"):
            stored_data(cache, [tmp_path / "it's.csv"], exclude_rows=["nobody"])
