"""The lines of Python that reproduce a scene. Every value goes through `repr`, so names stay data."""

from dataclasses import fields
from typing import Any

from eigenlens.data.preparation import Preparation
from eigenlens.data.preparation.applicable import applicable
from eigenlens.workspace.projects.project import PASTED
from eigenlens.workspace.scenes.scene import Scene
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import EXAMPLE, Prepare, Source


def python_code(scene: Scene, store: Store) -> str:
    context, script = scene.context, _Script(store)
    fitted_on = context.data.model or context.data.prepare
    script.load("data", fitted_on.of, _joined_tables(scene, fitted_on))
    dataset = context.fetcher.fetch(fitted_on.of)
    preparation = _changed(applicable(fitted_on.preparation, dataset)[0] if dataset else Preparation())
    if context.label in context.data.own_labels and not context.data.model:
        script.add_label(context.label, context.dataset.annotations[context.label].dropna().to_dict())
    if preparation:
        script.lines.append(f"prepare = {preparation!r}")
    script.lines.append("results = [")
    pictures = [each for each in scene.measured if each.fitted.result]
    for picture in pictures:
        job, result = picture.fitted.job, picture.fitted.result
        assert job and result
        settings = job.params | ({"seed": job.seed} if result.method.seeded else {})
        script.lines.append(
            f"    el.fit(data, {job.method!r}{_keywords(settings)}{', **prepare' if preparation else ''}),"
        )
    script.lines.append("]")
    if context.data.model:
        script.load("new", context.data.source, _joined_tables(scene, context.data.prepare))
        script.lines.append("print(*(el.place(result, new) for result in results), sep='\\n')")
        return script.text()
    axes = [
        result.shown_axes(each.axes) if each.axes else None
        for each, result in zip(pictures, scene.results, strict=True)
    ]
    options = ({"axes": axes} if any(axes) else {}) | ({"label": context.label} if context.label else {})
    unlabelled = "" if context.label else '.drop(columns="label_agreement")'
    script.lines += [
        f'quality = el.compare(results, on="picture"{_keywords(options)}){unlabelled}',
        "print(quality)",
    ]
    return script.text()


def _joined_tables(scene: Scene, data: Prepare) -> list[str]:
    """The tables that are joined to these data, without those that match no row."""
    dataset = scene.context.fetcher.fetch(data.of)
    return [table for table in data.of.tables if not (dataset and table in dataset.unjoined)]


class _Script:
    def __init__(self, store: Store) -> None:
        self.store, self.imports, self.lines = store, {"import eigenlens as el"}, list[str]()

    def load(self, name: str, source: Source, tables: list[str]) -> None:
        reading = _changed(source.reading)
        naming = reading.pop("name_features_by", None) if tables else None  # the names may be in a table
        joining = _keywords({key: reading[key] for key in ("recognise", "day_first") if key in reading})
        self.lines.append(f"{name} = el.load({self._origin(source)}{_keywords(reading)})")
        self.lines += [
            f"{name} = el.load({name}, annotations={self._paths(each)!r}{joining})" for each in tables
        ]
        if naming:
            self.lines.append(f"{name} = el.load({name}, name_features_by={naming!r})")

    def _origin(self, source: Source) -> str:
        if source.is_example:
            self.imports.add("from eigenlens.data.examples import EXAMPLES")
            return f"EXAMPLES[{source.upload.removeprefix(EXAMPLE)!r}].load()"
        if self._paths(source.upload) != PASTED:
            return repr(self._paths(source.upload))
        self.imports |= {"from pathlib import Path", "from tempfile import mkdtemp"}
        (cells,) = self.store.upload_paths(source.upload)
        self.lines += [f"cells = Path(mkdtemp(), {PASTED!r})", f"cells.write_bytes({cells.read_bytes()!r})"]
        return "cells"

    def _paths(self, upload: str) -> str | list[str]:
        names = [path.name for path in self.store.upload_paths(upload)]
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
