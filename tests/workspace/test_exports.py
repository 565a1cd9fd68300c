import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest

import eigenlens as el
from eigenlens.workspace.exports import tables
from eigenlens.workspace.exports.bundle import open_bundle
from eigenlens.workspace.exports.snippet import python_code
from eigenlens.workspace.exports.spreadsheets import as_workbook
from eigenlens.workspace.format_1.migration import open_store
from eigenlens.workspace.projects.library import Library
from eigenlens.workspace.projects.view import Panel, View
from eigenlens.workspace.sharing import Shared
from eigenlens.workspace.storage import upkeep
from eigenlens.workspace.tasks.kept import open_cache
from tests.workspace.conftest import computed


@pytest.mark.parametrize("colour", [None, ""])
def test_the_python_lines_give_the_same_numbers(cache, data, tmp_path, monkeypatch, colour):
    panels = (Panel("nmf", {"loss": "kl"}), Panel("tsne", seed=4), Panel("fa"))
    scene = computed(cache, data, View(panels=panels, colour=colour))
    monkeypatch.chdir(tmp_path)
    exec(python_code(scene, cache.store), names := {})
    for ours, theirs in zip(scene.results, names["results"], strict=True):
        np.testing.assert_array_equal(ours.scores, theirs.scores)
    np.testing.assert_allclose(names["quality"], scene.comparison.table.dropna(axis=1, how="all"))


def test_a_workbook_has_every_table_with_text_as_text_and_numbers_as_numbers(cache, data):
    scene = computed(cache, data)
    book = openpyxl.load_workbook(io.BytesIO(as_workbook(tables.all_tables(scene))))
    assert len(book.sheetnames) == 2 + sum(len(result.tables) + 1 for result in scene.results)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    head, *rows = book["1 pca scores"].values
    assert (head[0], head[-1], rows[0][0], rows[0][-1]) == ("id", "kind", "=0+1", "@x")
    np.testing.assert_allclose([row[1] for row in rows], scene.results[0].scores[:, 0])


def test_a_bundle_opens_elsewhere_with_its_fits_and_none_of_this_servers_secrets(cache, data, tmp_path):
    scene = computed(cache, data)
    content = Shared.of_view("Mine", scene).bundle(cache)
    index = zipfile.ZipFile(io.BytesIO(content)).read("bundle.json").decode()
    assert not any(upload in index for upload in (data.source.upload, *data.source.tables))
    other = open_cache(open_store(tmp_path / "other"))
    library = Library(other.store)
    saved = open_bundle(library, "me", content)
    upkeep.prune(other, everything=True)
    again = computed(other, saved.project.data, library.latest_view(saved.id))
    assert all(other.place(each.job.key).is_relative_to(other.store.home / "fits") for each in again.fits)
    np.testing.assert_array_equal(again.results[2].scores, scene.results[2].scores)
    assert (saved.project.name, again.context.label) == ("Mine", "kind")
    library.delete(saved.id)
    assert not [path for kind in ("uploads", "fits", "cache") for path in other.store.home.glob(f"{kind}/*")]


def altered(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        files = {name: source.read(name) for name in source.namelist()}
    index = json.loads(files["bundle.json"])
    change(index, files)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name, body in (files | {"bundle.json": json.dumps(index)}).items():
            target.writestr(name, body)
    return result.getvalue()


def pickled(index, files):
    np.save(file := io.BytesIO(), np.array([print], object), allow_pickle=True)
    files["fits/0/1.npy"] = file.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda index, files: index.update(format=3),
        lambda index, files: index["project"]["data"]["source"].update(upload="../../elsewhere"),
        lambda index, files: index["view"].update(panels=[{"method": "pca"}] * 7),
        lambda index, files: index["view"]["panels"][0].update(method="eval"),
        lambda index, files: index.update(jobs=index["jobs"] * 500),
        lambda index, files: [files.pop(name) for name in list(files) if name.startswith("files/1")],
        lambda index, files: files.update({"fits/0/tree.json": '{"Popen": {"args": "true"}}'}),
        pickled,
    ],
)
def test_a_bad_bundle_is_refused_and_stores_nothing(cache, data, tmp_path, change):
    library = Library(open_store(tmp_path / "other"))
    with pytest.raises(el.InputError):
        open_bundle(
            library, "me", altered(Shared.of_view("Mine", computed(cache, data)).bundle(cache), change)
        )
    assert not library.everyones() and not [
        *library.store.home.glob("uploads/*"),
        *library.store.home.glob("fits/*"),
    ]
