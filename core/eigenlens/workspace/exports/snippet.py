"""The few lines of Python that reproduce a view. Every value goes through `repr`, so names stay data."""

from dataclasses import fields
from typing import Any

from eigenlens.workspace.shown import Shown
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks.fitting import EXAMPLE


def python_code(shown: Shown, store: Store) -> str:
    source = shown.view.source

    def paths(upload: str) -> str | list[str]:
        names = sorted(path.name for path in store.upload_folder(upload).glob("*"))
        return names[0] if len(names) == 1 else names

    lines = ["import eigenlens as el"]
    if source.is_example:
        lines.append("from eigenlens.data.examples import EXAMPLES")
    origin = (
        f"EXAMPLES[{source.upload.removeprefix(EXAMPLE)!r}].load()"
        if source.is_example
        else repr(paths(source.upload))
    )
    reading = _changed(source.reading) | (
        {"annotations": paths(source.annotations)} if source.annotations else {}
    )
    lines += ["", f"data = el.load({origin}{_keywords(reading)})"]
    preparation = _changed(shown.view.preparation)
    if preparation:
        lines.append(f"prepare = {preparation!r}")
    lines.append("results = [")
    for job, result in zip(shown.jobs, shown.results, strict=True):
        settings = job.params | ({"seed": job.seed} if result.method.seeded else {})
        lines.append(
            f"    el.fit(data, {job.method!r}{_keywords(settings)}{', **prepare' * bool(preparation)}),"
        )
    return "\n".join([*lines, "]", "print(el.compare(results))", ""])


def _changed(choices: Any) -> dict[str, Any]:
    return {
        each.name: getattr(choices, each.name)
        for each in fields(choices)
        if getattr(choices, each.name) != each.default
    }


def _keywords(values: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items())
