"""What a task is, and the three that all others go on from: reading, preparing and fitting."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import version
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field, TypeAdapter

from eigenlens.data.dataset import Dataset
from eigenlens.data.examples import EXAMPLES
from eigenlens.data.joining import annotated, read_sheet, samples_are_columns
from eigenlens.data.load import load
from eigenlens.data.naming import named_by
from eigenlens.data.preparation import Preparation, Prepared, prepare
from eigenlens.data.preparation.applicable import applicable
from eigenlens.data.reading import Reading
from eigenlens.data.summary import Summary, summarise
from eigenlens.errors import InputError
from eigenlens.methods import METHODS
from eigenlens.methods.frozen import placed_fit, prepare_like
from eigenlens.methods.method import Fit, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Shape
from eigenlens.methods.stages import flat_view
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import NAME

T = TypeVar("T")

RELEASE = version("eigenlens")
EXAMPLE = "example-"
Name = Annotated[str, Field(pattern=NAME)]


class Task(Generic[T]):
    def run(self, work: "Work") -> T:
        raise NotImplementedError

    @property
    def source(self) -> "Source":
        raise NotImplementedError

    @property
    def version(self) -> object:
        return RELEASE

    @property
    def seconds(self) -> float:
        """Roughly how long it will take, where that is known."""
        return 0.0

    def to_plain(self) -> dict[str, Any]:
        return adapter(type(self)).dump_python(self, mode="json")

    @cached_property
    def key(self) -> str:
        return _key(
            self.source, json.dumps([type(self).__name__, self.version, self.to_plain()], sort_keys=True)
        )


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
"""Turns a dataclass into JSON, and validates it on the way back."""


def _key(source: "Source", text: str) -> str:
    return f"{source.results or source.upload}/{hashlib.sha256(text.encode()).hexdigest()[:32]}"


@dataclass(frozen=True)
class Work:
    """What a task has at hand while it runs."""

    cache: Cache
    on_step: OnStep

    def obtain(self, task: Task[T]) -> T:
        return self.recall(task.key, lambda: task.run(self))

    def stage(self, data: "Prepare") -> Stage:
        """Recalls intermediate results of these prepared data."""

        def stage(name: str, compute: Callable[[], T], enough: Callable[[T], bool] | None = None) -> T:
            return self.recall(_key(data.of, data.key + name), compute, enough)

        return stage

    def result(self, job: "Job") -> Result:
        return job.result(self.obtain(job), self.obtain(job.source), self.obtain(job.data))

    def recall(self, key: str, compute: Callable[[], T], enough: Callable[[T], bool] | None = None) -> T:
        value = self.cache.get(key)
        if value is None or (enough and not enough(value)):
            value = compute()
            self.cache.put(key, value)
        return value


@dataclass(frozen=True)
class Source(Task[Dataset]):
    """An upload, whose id is a digest of all its bytes, or an example; and how to read it."""

    upload: Name
    reading: Reading = field(default_factory=Reading)
    tables: tuple[Name, ...] = ()
    """Other uploads: tables of labels to join by id."""
    results: Name | None = None
    """The link or opened bundle whose kept results come first. Whatever else is computed ends with it."""

    @property
    def source(self) -> "Source":
        return self

    @property
    def is_example(self) -> bool:
        return self.upload.startswith(EXAMPLE)

    def run(self, work: Work) -> Dataset:
        work.on_step(Step("Reading the data"))
        if self.is_example:
            if (example := EXAMPLES.get(self.upload.removeprefix(EXAMPLE))) is None:
                raise InputError("This server does not have that example. Upgrade it.")
            data: Any = example.load()
        else:
            data = _paths(work, self.upload)
        dataset = load(data, **asdict(replace(self.reading, name_features_by=None)))
        for table in self.tables:
            try:
                dataset = annotated(dataset, _paths(work, table), self.reading)
            except InputError as error:  # it stays with the project, for a reading whose ids it matches
                note = f"{work.cache.store.upload_name(table)} is not joined. {error}"
                dataset = replace(dataset, notes=(*dataset.notes, note), unjoined=(*dataset.unjoined, table))
        if self.reading.name_features_by:
            try:
                dataset = named_by(dataset, self.reading.name_features_by)
            except InputError as error:  # the table that had the names was removed
                dataset = replace(dataset, notes=(*dataset.notes, str(error)))
        return dataset


def _paths(work: Work, upload: str) -> Any:
    paths = work.cache.store.upload_paths(upload)
    if not paths:
        raise InputError("These data have been deleted from the server. Upload them again.")
    return paths[0] if len(paths) == 1 else paths


@dataclass(frozen=True)
class CheckTable(Task[bool]):
    """Fails unless the table's ids name the source's rows or columns. False if it shows those are samples."""

    of: Source
    table: Name

    @property
    def source(self) -> Source:
        return self.of

    def run(self, work: Work) -> bool:
        reading, table = replace(self.of.reading, name_features_by=None), _paths(work, self.table)
        dataset = work.obtain(replace(self.of, reading=reading))
        try:
            joined = annotated(dataset, table, reading)
        except InputError as error:
            try:
                annotated(load(dataset, transpose=True), table, reading)
            except InputError:
                raise error from None
            return False
        if joined.feature_annotations is dataset.feature_annotations or dataset.turned:
            return True
        return not samples_are_columns(dataset.feature_names, dataset.row_ids, [read_sheet(table, Reading())])


@dataclass(frozen=True)
class Describe(Task[Summary]):
    of: Source
    missing_codes: tuple[float, ...] = ()
    column_codes: tuple[tuple[str, tuple[float, ...]], ...] = ()

    @property
    def source(self) -> Source:
        return self.of

    def run(self, work: Work) -> Summary:
        return summarise(work.obtain(self.of), self.missing_codes, self.column_codes)


@dataclass(frozen=True)
class Prepare(Task[Prepared]):
    """Choices that name rows or columns which these data lack are passed over, with a note."""

    of: Source
    preparation: Preparation
    model: "Prepare | None" = None
    """Earlier data whose fits are kept. These rows then go through its recipe, and are placed on its fits."""

    @property
    def source(self) -> Source:
        return self.of

    def run(self, work: Work) -> Prepared:
        dataset = work.obtain(self.of)
        work.on_step(Step("Preparing the data"))
        choices, passed_over = applicable(self.preparation, dataset)
        if self.model:
            name = work.obtain(self.model.of).name
            prepared = prepare_like(work.obtain(self.model), name, dataset, choices)
        else:
            prepared = prepare(dataset, choices)
        return replace(prepared, notes=(*prepared.notes, *passed_over))


@dataclass(frozen=True)
class OnData(Task[T]):
    """A task that goes on from prepared data."""

    data: Prepare

    @property
    def source(self) -> Source:
        return self.data.of


@dataclass(frozen=True)
class Job(OnData[Fit]):
    """One fit. `params` holds every setting of the method, so that a default and its value share a key."""

    method: str
    params: dict[str, Any]
    seed: int = 0
    estimate: Annotated[float, Field(exclude=True)] = field(default=0.0, compare=False)

    @property
    def seconds(self) -> float:
        return self.estimate

    @property
    def on_model(self) -> "Job":
        """The job that learns the model: this one, unless an earlier model was kept."""
        return replace(self, data=self.data.model or self.data)

    def completed(self) -> "Job":
        """A job stored by an earlier release, with the settings added since at their former values."""
        return replace(self, params=added_settings(self.method) | self.params)

    @property
    def version(self) -> object:
        return RELEASE, METHODS[self.method].version

    @property
    def parameters(self) -> Any:
        return METHODS[self.method].parameters(**self.params)

    def cost(self, shape: Shape) -> float:
        return METHODS[self.method].cost(shape, self.parameters)

    def run(self, work: Work) -> Fit:
        dataset, prepared = work.obtain(self.source), work.obtain(self.data)
        stage = work.stage(self.data)
        if self.data.model:
            model = self.on_model
            return placed_fit(work.obtain(model), work.result(model), dataset, prepared, stage, work.on_step)
        fit = METHODS[self.method].run(
            dataset, prepared, self.parameters, seed=self.seed, on_step=work.on_step, stage=stage
        )
        return fit if fit.default_axes else replace(fit, flat=flat_view(fit, prepared.values, stage))

    def result(self, fit: Fit, dataset: Dataset, prepared: Prepared) -> Result:
        return Result.of(fit, METHODS[self.method], self.parameters, self.seed, dataset, prepared)


def added_settings(method: str) -> dict[str, Any]:
    settings = METHODS[method].settings
    return {name: each.formerly for name, each in settings.items() if each.formerly is not None}


@dataclass(frozen=True)
class OnJob(Task[T]):
    """A task that goes on from a job's result."""

    job: Job

    @property
    def source(self) -> Source:
        return self.job.source

    @property
    def version(self) -> object:
        return self.job.version

    @property
    def seconds(self) -> float:
        return min(self.job.seconds + 0.05, 1.0)  # the job itself is usually done by then
