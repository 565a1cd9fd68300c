"""What one person sees. The address bar names a view."""

from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.preparation import Preparation
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.workspace.tasks import Job, Prepare, Source

Role = Literal["feature", "label", "id", "ignored"]
FEWEST_PANELS, MOST_PANELS = 2, 6


@dataclass(frozen=True)
class Panel:
    method: str
    params: dict[str, int | float | str] = field(default_factory=dict)
    """Only the settings that were chosen; the others follow the data."""
    seed: int = 0
    axes: tuple[int, ...] | None = None
    zoom: tuple[float, float, float, float] | None = None
    """Left, right, bottom, top."""

    def value(self, name: str, shape: Shape) -> Any:
        """A setting as it will be used: its default, or the remembered value within what the data allow."""
        setting = METHODS[self.method].settings[name]
        if name in self.params:
            return setting.nearest(self.params[name], shape)
        return setting.opening(shape) if setting.opening else setting.default_for(shape)


@dataclass(frozen=True)
class View:
    source: Source
    preparation: Preparation = field(default_factory=Preparation)
    panels: tuple[Panel, ...] = (Panel("pca"), Panel("nmf"), Panel("tsne"))
    """Those of Compare."""
    pages: dict[str, Panel] = field(default_factory=dict)
    """The panel of each method's own page."""
    roles: dict[str, Role] = field(default_factory=dict)
    """Columns whose role was changed."""
    colour: str | None = None
    """A column; "" for none; None for the most sensible label."""
    selection: str = ""
    """A bit for each row of the data set, in base 64."""
    options: dict[str, bool | int | str] = field(default_factory=dict)
    """Display switches of the pages."""

    @property
    def data(self) -> Prepare:
        return Prepare(self.source, self.preparation)

    def job(self, panel: Panel, shape: Shape, **exactly: Any) -> Job:
        method = METHODS[panel.method]
        given = {name: panel.value(name, shape) for name in method.settings} | exactly
        return Job(
            self.data, method.key, asdict(method.resolve(given, shape)), panel.seed if method.seeded else 0
        )

    def role(self, dataset: Dataset, column: str) -> Role:
        if column == dataset.id_name:
            return "id"
        guess: Role = (
            "ignored"
            if column in dataset.ignored
            else "label"
            if column in dataset.annotations
            else "feature"
        )
        return self.roles.get(column, guess)

    def with_role(self, dataset: Dataset, column: str, role: Role | None) -> "View":
        """The column in a new role, or with None back in the one that was guessed."""
        roles = {name: each for name, each in (self.roles | {column: role}).items() if each}
        features = {name for name, each in roles.items() if each == "feature"}
        preparation = replace(
            self.preparation,
            drop_columns=tuple(
                name for name in roles if name not in features and name not in dataset.annotations
            ),
            add_columns=tuple(name for name in features if name in dataset.annotations),
        )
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
        return _VIEWS.dump_json(self, exclude_defaults=True).decode()

    @staticmethod
    def from_json(body: str) -> "View":
        return _VIEWS.validate_json(body)


_VIEWS: TypeAdapter[Any] = TypeAdapter(View)


def pack(chosen: Array) -> str:
    return b64encode(np.packbits(chosen, bitorder="little").tobytes()).decode() if chosen.any() else ""


def unpack(selection: str, count: int) -> Array:
    """A boolean for each of `count` rows."""
    return (
        np.unpackbits(np.frombuffer(b64decode(selection) or b"\0", np.uint8), count=count, bitorder="little")
        > 0
    )
