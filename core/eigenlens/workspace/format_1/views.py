"""A view of format 1, or a task, as today's values."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from eigenlens.data.dataset import Dataset
from eigenlens.errors import InputError
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.workspace.format_1 import defaults
from eigenlens.workspace.projects.project import Data, Group, Project, Step
from eigenlens.workspace.projects.view import Panel, View
from eigenlens.workspace.selection import unpack
from eigenlens.workspace.tasks.fitting import Job, Prepare, Source, Task, adapter
from eigenlens.workspace.tasks.quality import Assess

T = TypeVar("T")
Plain = dict[str, Any]

SWITCHES = {
    "names": "names",
    "shared rank": "shared_rank",
    "biplot": "biplot",
    "ellipses": "ellipses",
    "3d": "three_d",
    "terms": "terms",
    "query": "query",
    "term": "term",
    "asked panel": "asked_panel",
    "target": "target",
    "is it real": "test_selection",
    "versus": "versus",
}
TABS = {
    "data tab": (
        "data_tab",
        {title: title.lower() for title in ("Columns", "Correlation", "Covariance", "Vocabulary")},
    ),
    "compare tab": ("compare_tab", {"Components": "components"}),
    "pca side": ("pca_side", {"Components": "components", "Correlation circle": "circle"}),
    "pca tab": (
        "pca_details",
        {"cos²": "cos2"}
        | {title: title.lower() for title in ("Contributions", "Distances", "Reconstruction", "Eigenvalues")},
    ),
    "svd side": ("svd_side", {"Components": "components"}),
    "lsa side": ("lsa_side", {"Search": "search", "Similar terms": "similar", "Singular values": "values"}),
    "question": (
        "question",
        {
            "How many?": "rank",
            "What is that axis?": "axes",
            "Is it real?": "real",
            "Which rows are odd?": "outliers",
            "What about new rows?": "new rows",
        },
    ),
}
"""Format 1 stored the words on a tab."""


@dataclass(frozen=True)
class Converter:
    obtain: Callable[[Task[Any]], Any]
    """Defaults depended on the data, and groups were positions in them, so they must be read."""
    locate: Callable[[Source], Source]
    """Says where a source's files and results are now."""

    def project(self, name: str, plain: Plain) -> tuple[Project, View]:
        data, view = self._view(plain)
        steps = [self._view(step) for step in plain["story"]]
        story = tuple(
            Step(f"step-{number}", view, data) for number, (data, view) in enumerate(steps, start=1)
        )
        return Project(name, data, story), view

    def task(self, kind: str, plain: Plain) -> Task[Any]:
        if kind == "Source":
            return self._source(plain)
        if kind == "Prepare":
            return self._prepare(plain["of"], plain["preparation"])
        if kind == "Assess":
            return Assess(self.job(plain["job"]), plain["axes"] and tuple(plain["axes"]))
        return self.job(plain)

    def job(self, plain: Plain) -> Job:
        data, method = self._prepare(plain["data"]["of"], plain["data"]["preparation"]), plain["method"]
        return Job(data, method, plain["params"], plain["seed"]).completed()

    def _source(self, plain: Plain) -> Source:
        tables = [plain["annotations"]] if plain["annotations"] else []
        reading = defaults.reading(plain["reading"])
        return self.locate(_validated(Source, upload=plain["upload"], reading=reading, tables=tables))

    def _prepare(self, source: Plain, preparation: Plain) -> Prepare:
        of = self._source(source)
        preparation = defaults.preparation(preparation, self._if_possible(of))
        return _validated(Prepare, of=of.to_plain(), preparation=preparation)

    def _view(self, plain: Plain) -> tuple[Data, View]:
        prepare = self._prepare(plain["source"], plain["preparation"])
        dataset, prepared = self._if_possible(prepare.of), self._if_possible(prepare)
        data = _validated(Data, source=prepare.of.to_plain(), roles=plain["roles"], names=plain["names"])
        data = replace(
            data, preparation=prepare.preparation, groups=_groups(plain, dataset) if dataset else ()
        )
        by_reliability = plain["colour"] == "(reliability)"
        view = _validated(
            View,
            **{name: plain[name] for name in ("page", "panels", "pages", "selection", "title", "caption")},
            colour=None if by_reliability else plain["colour"],
            by_reliability=by_reliability,
            display=_display(plain["options"]),
        )
        if dataset and prepared:
            view = _spelled_out(view, Shape.of(dataset, prepared), bool(prepared.image_shape))
        return data, view

    def _if_possible(self, task: Task[T]) -> T | None:
        """Data that could not be read or prepared had no picture to keep."""
        try:
            return self.obtain(task)
        except InputError:
            return None


def _validated(kind: type[T], **plain: Any) -> T:
    return adapter(kind).validate_json(json.dumps(plain))


def _groups(plain: Plain, dataset: Dataset) -> tuple[Group, ...]:
    ids = dataset.row_ids
    return tuple(
        Group(label, name, tuple(ids[unpack(selection, len(ids))]))
        for label, groups in plain["labels"].items()
        for name, selection in groups.items()
    )


def _display(options: Plain) -> Plain:
    display = {name: options[old] for old, name in SWITCHES.items() if old in options}
    display |= {name: ids[options[old]] for old, (name, ids) in TABS.items() if options.get(old) in ids}
    keys = dict.fromkeys(options.get("factorisations", "vq pca nmf").split())
    display["factorisations"] = [
        {"method": key} for key in keys if key in METHODS and METHODS[key].factorises
    ]
    display["decoder_columns"] = options.get("own columns", "").splitlines()
    if number := options.get("kpca axis", "").removeprefix("KPC"):
        display["kpca_axis"] = int(number) - 1 if number.isdecimal() else 0
    if options.get("presenting"):
        display["slide"] = 0
    return display


def _spelled_out(view: View, shape: Shape, images: bool) -> View:
    def spelled(panel: Panel) -> Panel:
        return replace(panel, params=defaults.settings(panel.method, shape) | panel.params)

    pages = ({view.page: Panel(view.page)} if view.page in METHODS else {}) | view.pages
    view = view.with_display(
        factorisations=tuple(map(spelled, view.display.factorisations)),
        shared_rank=view.display.shared_rank or defaults.shared_rank(shape, images),
    )
    return replace(
        view,
        panels=tuple(map(spelled, view.panels)),
        pages={key: spelled(each) for key, each in pages.items()},
    )
