"""What one person sees. The address bar names a view, and a link keeps one."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.preparation import Preparation
from eigenlens.errors import InputError
from eigenlens.methods import METHODS, method_named
from eigenlens.methods.result import Result
from eigenlens.methods.settings import SEED, Shape
from eigenlens.workspace.selection import Selection, unpack
from eigenlens.workspace.tasks.fitting import Job, Prepare, Source, adapter

Role = Literal["feature", "label", "id", "ignored"]
FEWEST_PANELS, MOST_PANELS, MOST_STEPS = 2, 6, 50
MOST_SHARED_RANK = 64


@dataclass(frozen=True)
class Panel:
    method: str
    params: dict[str, int | float | str] = field(default_factory=dict)
    """Only the settings that were chosen; the others follow the data."""
    seed: int = 0
    axes: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1, max_length=3)] | None = None
    zoom: tuple[float, float, float, float] | None = None
    """Left, right, bottom, top."""

    def __post_init__(self) -> None:
        if method_named(self.method).key != self.method:
            raise InputError(f"There is no method {self.method!r}.")

    def value(self, name: str, shape: Shape) -> Any:
        """A setting as it will be used: its default, or the remembered value within what the data allow."""
        setting = METHODS[self.method].settings[name]
        if name in self.params:
            return setting.nearest(self.params[name], shape)
        return setting.opening(shape) if setting.opening else setting.default_for(shape)


@dataclass(frozen=True)
class ComponentName:
    """A name belongs to a pattern, not to a position, so it follows its component from rank to rank."""

    method: str
    text: str
    weights: dict[str, float]
    """The component's strongest features when it was named."""

    def likeness(self, result: Result) -> Array:
        """With each of the result's components: about 1 for the same pattern."""
        columns = result.feature_names.get_indexer(list(self.weights))
        weights = np.array(list(self.weights.values())) * (columns >= 0)
        lengths = np.maximum(np.linalg.norm(result.contrast, axis=1), 1e-300)
        return result.contrast[:, columns] @ weights / lengths / max(weights @ weights, 1e-300)


@dataclass(frozen=True)
class View:
    source: Source
    preparation: Preparation = field(default_factory=Preparation)
    page: str = "compare"
    """"compare", or the key of the method whose page this is; for a link to a story, "story"."""
    panels: Annotated[tuple[Panel, ...], Field(min_length=1, max_length=MOST_PANELS)] = (
        Panel("pca"),
        Panel("nmf"),
        Panel("tsne"),
    )
    """Those of Compare."""
    pages: dict[str, Panel] = field(default_factory=dict)
    """The panel of each method's own page."""
    roles: dict[str, Role] = field(default_factory=dict)
    """Columns whose role was changed."""
    colour: str | None = None
    """A column; "" for none; None for the most sensible label."""
    selection: Selection = ""
    """A bit for each row of the data set, in base 64."""
    options: dict[str, bool | int | str] = field(default_factory=dict)
    """Display switches of the pages."""
    names: tuple[ComponentName, ...] = ()
    labels: dict[str, dict[str, Selection]] = field(default_factory=dict)
    """Labels made here rather than read: each one's groups by name.

    A later group takes a row from an earlier.
    """
    title: str = ""
    caption: str = ""
    story: Annotated[tuple["View", ...], Field(max_length=MOST_STEPS)] = ()

    @property
    def data(self) -> Prepare:
        return Prepare(self.source, self.preparation)

    def job(self, panel: Panel, shape: Shape, **exactly: Any) -> Job:
        method = METHODS[panel.method]
        params = method.resolve({name: panel.value(name, shape) for name in method.settings} | exactly, shape)
        seed = SEED.checked("seed", panel.seed, shape) if method.seeded else 0
        return Job(self.data, method.key, asdict(params), seed, method.cost(shape, params))

    @property
    def shows_components(self) -> bool:
        return self.page == "compare" and self.options.get("compare tab") == "Components"

    def shows_names(self, dataset: Dataset) -> bool:
        return bool(self.options.get("names", dataset.id_name == "word"))

    def factorisations(self, shape: Shape, images: bool) -> tuple[list[str], int]:
        """The methods of Compare's Components view, and the rank that they share."""
        keys = str(self.options.get("factorisations", "vq pca nmf")).split()
        most = min(shape.rows, shape.columns, MOST_SHARED_RANK)
        rank = int(self.options.get("shared rank", 16 if images else min(5, most // 2 + 1)))
        known = [key for key in dict.fromkeys(keys) if key in METHODS and METHODS[key].factorises]
        return known, min(rank, most)

    def shown_panels(self, shape: Shape, images: bool) -> list[tuple[Panel, dict[str, Any]]]:
        """The panels on this view's page, each with any setting that the page fixes."""
        if self.shows_components:
            keys, rank = self.factorisations(shape, images)
            return [(Panel(key), {"rank": rank}) for key in keys]
        own = self.page in METHODS and self.pages.get(self.page, Panel(self.page))
        return [(panel, {}) for panel in ([own] if own else self.panels)]

    def spelled_out(self, shape: Shape) -> "View":
        """The same view with no setting left to a default."""

        def spelled(panel: Panel) -> Panel:
            with suppress(InputError):
                return replace(panel, params=self.job(panel, shape).params)
            return panel

        pages = ({self.page: Panel(self.page)} if self.page in METHODS else {}) | self.pages
        return replace(
            self,
            panels=tuple(map(spelled, self.panels)),
            pages={key: spelled(each) for key, each in pages.items()},
        )

    def named(self, result: Result) -> Result:
        """The result with this view's own labels, and its names for components."""
        if not self.names and not self.labels:
            return result
        names = {result.axis_keys[index]: name.text for index, name in self._bearers(result).items()}
        return replace(result, names=names, dataset=self.labelled(result.dataset))

    def _bearers(self, result: Result) -> dict[int, ComponentName]:
        own = [
            name for name in self.names if name.method == result.method.key and result.components is not None
        ]
        matches = sorted(((name.likeness(result), name) for name in own), key=lambda match: match[0].max())
        return {int(likeness.argmax()): name for likeness, name in matches if likeness.max() >= 0.6}

    def with_name(self, result: Result, index: int, text: str) -> "View":
        weights = result.contrast[index] / (np.linalg.norm(result.contrast[index]) or 1)
        strongest = {
            result.feature_names[at]: round(float(weights[at]), 5)
            for at in np.argsort(-np.abs(weights))[:200]
        }
        others = [name for name in self.names if name != self._bearers(result).get(index)]
        return replace(
            self, names=(*others, *[ComponentName(result.method.key, text, strongest)] * bool(text))
        )

    def labelled(self, dataset: Dataset) -> Dataset:
        """The data set with this view's own labels among its annotations."""
        annotations = dataset.annotations.copy(deep=False)
        for label, groups in self.labels.items():
            annotations[label] = pd.Series(None, dataset.row_ids, "str")
            for name, selection in groups.items():
                annotations.loc[unpack(selection, len(annotations)), label] = name
        return replace(dataset, annotations=annotations) if self.labels else dataset

    def role(self, dataset: Dataset, column: str) -> Role:
        if column == dataset.id_name:
            return "id"
        if column in self.roles:
            return self.roles[column]
        if column in self.preparation.add_columns:
            return "feature"
        if column in dataset.ignored or column in self.preparation.drop_columns:
            return "ignored"
        return "label" if column in dataset.annotations else "feature"

    def with_role(self, dataset: Dataset, column: str, role: Role | None) -> "View":
        """The column in a new role, or with None back in the one that was guessed."""
        roles = {name: each for name, each in (self.roles | {column: role}).items() if each}
        dropped, added = (
            [name for name in names if name != column]
            for names in (self.preparation.drop_columns, self.preparation.add_columns)
        )
        if role == "feature" and column in dataset.annotations:
            added.append(column)
        elif role not in (None, "feature") and column not in dataset.annotations:
            dropped.append(column)
        preparation = replace(self.preparation, drop_columns=tuple(dropped), add_columns=tuple(added))
        colour = column if role == "label" else None if self.colour == column else self.colour
        return replace(self.unzoomed(), roles=roles, preparation=preparation, colour=colour)

    def unzoomed(self) -> "View":
        panels = tuple(replace(panel, zoom=None) for panel in self.panels)
        return replace(
            self, panels=panels, pages={key: replace(panel, zoom=None) for key, panel in self.pages.items()}
        )

    def label(self, dataset: Dataset) -> str | None:
        """The column that colours the points."""
        if self.colour == "" or (self.colour is not None and dataset.column(self.colour) is not None):
            return self.colour or None
        ignored = [name for name in dataset.annotations if self.role(dataset, name) == "ignored"]
        return default_label(dataset.annotations, tuple(ignored))

    def to_json(self) -> str:
        return adapter(View).dump_json(self).decode()

    @staticmethod
    def from_json(body: str) -> "View":
        return adapter(View).validate_json(body)
