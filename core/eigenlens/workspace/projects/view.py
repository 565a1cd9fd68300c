"""What is on the screen. Opening a view changes nothing in its project.

Views are stored, so each choice has an id of its own here, whatever the page calls it.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from eigenlens.errors import InputError
from eigenlens.methods import METHODS, method_named
from eigenlens.methods.settings import SEED, Shape
from eigenlens.workspace.selection import Selection
from eigenlens.workspace.tasks.fitting import Job, Prepare

FEWEST_PANELS, MOST_PANELS = 2, 6
Position = Annotated[int, Field(ge=0)]
PanelKey = int | str
"""A position in Compare, or the key of a method's own page."""
Question = Literal["rank", "axes", "real", "outliers", "new rows"]


@dataclass(frozen=True)
class Panel:
    method: str
    params: dict[str, int | float | str] = field(default_factory=dict)
    """Only the settings that were chosen; the others follow the data."""
    seed: int = 0
    axes: Annotated[tuple[Position, ...], Field(min_length=1, max_length=3)] | None = None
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

    def job(self, data: Prepare, shape: Shape) -> Job:
        """Raises InputError if the method cannot run on these data."""
        method = METHODS[self.method]
        params = method.resolve({name: self.value(name, shape) for name in method.settings}, shape)
        seed = SEED.checked("seed", self.seed, shape) if method.seeded else 0
        return Job(data, method.key, asdict(params), seed, method.cost(shape, params))

    def spelled_out(self, data: Prepare, shape: Shape) -> "Panel":
        """With no setting left to a default, so that it means the same when defaults change."""
        with suppress(InputError):
            return replace(self, params=self.job(data, shape).params)
        return self


@dataclass(frozen=True)
class Display:
    """The switches and tabs of the pages. None leaves a choice to the data."""

    names: bool | None = None
    data_tab: Literal["preview", "columns", "samples", "correlation", "covariance", "vocabulary"] = "preview"
    compare_tab: Literal["pictures", "components"] = "pictures"
    factorisations: Annotated[tuple[Panel, ...], Field(max_length=len(METHODS))] = (
        Panel("vq"),
        Panel("pca"),
        Panel("nmf"),
    )
    """Those of Compare's components, which all take the shared rank."""
    shared_rank: Annotated[int, Field(ge=1)] | None = None

    biplot: bool = False
    ellipses: bool = False
    three_d: bool = False
    pca_side: Literal["variance", "components", "circle"] = "variance"
    pca_details: Literal[
        "loadings", "contributions", "cos2", "distances", "reconstruction", "eigenvalues"
    ] = "loadings"
    svd_side: Literal["values", "components"] = "values"
    terms: bool | None = None
    lsa_side: Literal["dimensions", "search", "similar", "values"] = "dimensions"
    query: str = ""
    term: str = ""
    kpca_axis: Position = 0
    decoder_columns: tuple[str, ...] = ()

    question: Question | None = None
    asked_panel: Position = 0
    target: str = ""
    test_selection: bool = False
    versus: Selection = ""
    """An earlier selection, to compare this one with."""
    slide: Position | None = None
    """While a story is presented: the step that is up."""


@dataclass(frozen=True)
class View:
    page: str = "compare"
    """"compare", "story", or the key of the method whose page this is."""
    panels: Annotated[tuple[Panel, ...], Field(min_length=1, max_length=MOST_PANELS)] = (
        Panel("pca"),
        Panel("nmf"),
        Panel("tsne"),
    )
    """Those of Compare."""
    pages: dict[str, Panel] = field(default_factory=dict)
    """The panel of each method's own page."""
    colour: str | None = None
    """A column; "" for none; None for the most sensible label."""
    by_reliability: bool = False
    selection: Selection = ""
    """A bit for each row of the data set."""
    display: Display = Display()
    title: str = ""
    caption: str = ""
    step: str | None = None
    """The story step that was opened, whose data then stand in for the project's."""
    step_edited: bool = False
    """Groups or names were made since it was opened, so it shows the project's and not its own."""
    rows: str = ""
    """Names the rows that the selections count, so that they never select others. Empty matches any."""
    space: str = ""
    """Names the prepared data that the zooms refer to, in the same way."""

    def panel(self, key: PanelKey) -> Panel:
        return self.panels[key] if isinstance(key, int) else self.pages.get(key) or Panel(key)

    def with_panel(self, key: PanelKey, **changes: Any) -> "View":
        panel = replace(self.panel(key), **changes)
        if isinstance(key, int):
            return replace(self, panels=(*self.panels[:key], panel, *self.panels[key + 1 :]))
        return replace(self, pages=self.pages | {key: panel})

    def with_display(self, **changes: Any) -> "View":
        return replace(self, display=replace(self.display, **changes))

    def unzoomed(self) -> "View":
        return replace(
            self,
            panels=tuple(replace(panel, zoom=None) for panel in self.panels),
            pages={key: replace(panel, zoom=None) for key, panel in self.pages.items()},
        )

    def unselected(self) -> "View":
        return replace(self, selection="").with_display(versus="")

    def following(self, rows: str, space: str) -> "View":
        """This view on data that may have changed since, as by Undo or in another tab."""
        view = self if self.rows in ("", rows) else self.unselected()
        view = view if self.space in ("", space) else view.unzoomed()
        return replace(view, rows=rows, space=space)

    def opening(self, step: str, saved: "View") -> "View":
        """A step's view, with this one's panels on the pages that the step does not show."""
        pages = self.unzoomed().pages | {
            key: panel for key, panel in saved.pages.items() if key == saved.page
        }
        panels = saved.panels if saved.page == "compare" else self.unzoomed().panels
        return replace(saved, step=step, panels=panels, pages=pages)

    def detached(self) -> "View":
        """For keeping together with its own data."""
        return replace(self, step=None, step_edited=False, rows="", space="")
