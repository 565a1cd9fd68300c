"""Steps that several commands take."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click

if TYPE_CHECKING:
    from eigenlens.data.dataset import Dataset
    from eigenlens.workspace.storage.cache import Cache


def loaded(files: Sequence[Path], options: dict[str, Any]) -> tuple["Dataset", dict[str, Any]]:
    """The data set, and the given options that are not about reading it."""
    from eigenlens.api import READING_KEYWORDS
    from eigenlens.data.load import load

    given = {name: value for name, value in options.items() if value is not None}
    dataset = load(list(files), **{name: value for name, value in given.items() if name in READING_KEYWORDS})
    return dataset, {name: value for name, value in given.items() if name not in READING_KEYWORDS}


def tell(notes: Sequence[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(note, err=True)


def address(base: str | None, **query: str) -> str:
    """On the server that uses this store."""
    from eigenlens.environment import environment

    return f"{(base or environment().public_url or 'http://127.0.0.1:8501').rstrip('/')}/?{urlencode(query)}"


def claim_address(base: str | None, cache: "Cache", project: str) -> str:
    """A browser that opens it becomes an owner of the project."""
    from eigenlens.workspace.projects.tab import claim_token

    return address(base, p=project, claim=claim_token(cache.store, project))


def own_cache() -> "Cache":
    from eigenlens.environment import environment
    from eigenlens.workspace.format_1.migration import open_store
    from eigenlens.workspace.tasks.kept import open_cache

    return open_cache(open_store(environment().home))
