"""The lines of Python that reproduce a scene. Every value goes through `repr`, so names stay data."""

from dataclasses import fields
from typing import Any

from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation.applicable import applicable
from eigenlens.methods import METHODS
from eigenlens.workspace.projects.project import PASTED
from eigenlens.workspace.scenes.fetching import Fetcher
from eigenlens.workspace.scenes.pictures import Picture
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import EXAMPLE, Prepare, Source

EARLIER = "earlier"
"""The folder to put a kept model's file in, where it has the name of the new one."""


def python_code(scene: Scene, store: Store) -> str:
    context, script = scene.context, _Script(scene.context.fetcher, store)
    data, pictures = context.data, [each for each in scene.measured if each.fitted.result]
    script.load("data", data.source)
    if context.label in data.own_labels:
        script.add_label(context.label, context.dataset.annotations[context.label].dropna().to_dict())
    if data.model:
        clash = store.upload_name(data.model.of.upload) == store.upload_name(data.source.upload)
        script.load("earlier", data.model.of, f"{EARLIER}/" if clash else "")
    script.fit("earlier" if data.model else "data", data.model or data.prepare, pictures)
    if data.model:
        script.place(data.prepare)
    axes = [
        result.shown_axes(each.axes) if each.axes else None
        for each, result in zip(pictures, scene.results, strict=True)
    ]
    options: dict[str, Any] = {"axes": axes} if any(axes) else {}
    if context.label:
        options["label"] = context.label
    if data.model:
        options["held_out"] = False
    unlabelled = "" if context.label else '.drop(columns="label_agreement")'
    script.lines += [
        f'quality = el.compare(results, on="picture"{_keywords(options)}){unlabelled}',
        "print(quality)",
    ]
    return script.text()


class _Script:
    def __init__(self, fetcher: Fetcher, store: Store) -> None:
        self.fetcher, self.store = fetcher, store
        self.imports, self.lines = {"import eigenlens as el"}, list[str]()

    def load(self, name: str, source: Source, folder: str = "") -> None:
        if folder:
            self.lines.append(
                f"# The file that the models were fitted on has the same name. Put it in {folder}"
            )
        tables = [table for table in source.tables if table not in self._dataset(source).unjoined]
        reading = _changed(source.reading)
        naming = reading.pop("name_features_by", None) if tables else None  # the names may be in a table
        joining = _keywords({key: reading[key] for key in ("recognise", "day_first") if key in reading})
        self.lines.append(f"{name} = el.load({self._origin(source, folder)}{_keywords(reading)})")
        self.lines += [
            f"{name} = el.load({name}, annotations={self._paths(each)!r}{joining})" for each in tables
        ]
        if naming:
            self.lines.append(f"{name} = el.load({name}, name_features_by={naming!r})")

    def fit(self, name: str, data: Prepare, pictures: list[Picture]) -> None:
        if choices := self._choices(data):
            self.lines.append(f"prepare = {choices!r}")
        self.lines.append("results = [")
        for job in filter(None, (picture.fitted.job for picture in pictures)):
            settings = job.params | ({"seed": job.seed} if METHODS[job.method].seeded else {})
            prepared = ", **prepare" if choices else ""
            self.lines.append(f"    el.fit({name}, {job.method!r}{_keywords(settings)}{prepared}),")
        self.lines.append("]")

    def place(self, data: Prepare) -> None:
        rows = {
            name: each
            for name, each in self._choices(data).items()
            if name in ("keep_labels", "exclude_rows", "missing")
        }
        self.imports.add("from eigenlens.methods.frozen import on_model")
        self.lines.append(f"results = [on_model(result, data{_keywords(rows)}) for result in results]")

    def _dataset(self, source: Source) -> Dataset:
        dataset = self.fetcher.fetch(source)
        assert dataset, "a scene has its data at hand"
        return dataset

    def _choices(self, data: Prepare) -> dict[str, Any]:
        return _changed(applicable(data.preparation, self._dataset(data.of))[0])

    def _origin(self, source: Source, folder: str) -> str:
        if source.is_example:
            self.imports.add("from eigenlens.data.examples import EXAMPLES")
            return f"EXAMPLES[{source.upload.removeprefix(EXAMPLE)!r}].load()"
        if self._paths(source.upload) != PASTED:
            return repr(self._paths(source.upload, folder))
        self.imports |= {"from pathlib import Path", "from tempfile import mkdtemp"}
        (cells,) = self.store.upload_paths(source.upload)
        self.lines += [f"cells = Path(mkdtemp(), {PASTED!r})", f"cells.write_bytes({cells.read_bytes()!r})"]
        return "cells"

    def _paths(self, upload: str, folder: str = "") -> str | list[str]:
        names = [folder + path.name for path in self.store.upload_paths(upload)]
        return names[0] if len(names) == 1 else names

    def add_label(self, label: str, names: dict[str, str]) -> None:
        self.lines.append(f"data.annotations[{label!r}] = data.row_ids.map({names!r})")

    def text(self) -> str:
        imports = sorted(self.imports, key=lambda line: ("eigenlens" in line, line.startswith("from"), line))
        return "\n".join([*imports, "", *self.lines, ""])


def _changed(choices: Any) -> dict[str, Any]:
    return {
        each.name: getattr(choices, each.name)
        for each in fields(choices)
        if getattr(choices, each.name) != each.default
    }


def _keywords(values: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items())
