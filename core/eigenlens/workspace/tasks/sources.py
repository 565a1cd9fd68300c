"""Finding and changing every Source inside a task or a project, however deep it lies."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from eigenlens.workspace.tasks.fitting import Source

T = TypeVar("T")


def map_sources(value: T, change: Callable[[Source], Source]) -> T:
    return _mapped(value, change)


def _mapped(value: Any, change: Callable[[Source], Source]) -> Any:
    if isinstance(value, Source):
        return change(value)
    if isinstance(value, tuple) and value and is_dataclass(value[0]):
        return tuple(_mapped(item, change) for item in value)
    if not is_dataclass(value) or isinstance(value, type):
        return value
    parts = {each.name: getattr(value, each.name) for each in fields(value)}
    changed = {name: new for name, old in parts.items() if (new := _mapped(old, change)) is not old}
    return replace(value, **changed) if changed else value


def with_results(value: T, results: str | None) -> T:
    return map_sources(value, lambda source: replace(source, results=results))


def sources_in(value: object) -> list[Source]:
    found: list[Source] = []

    def note(source: Source) -> Source:
        found.append(source)
        return source

    map_sources(value, note)
    return found


def uploads_in(value: object) -> set[str]:
    """Examples count too, by their names."""
    return {upload for source in sources_in(value) for upload in (source.upload, *source.tables)}
